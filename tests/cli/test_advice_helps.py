"""Each piece of advice is laid over its scenario as the `fix`, and the same seed runs again.

Advice helps if the file is then taken without a new warning, the run still finishes, and the figure of the
finding's kind is lower: the whole run's for a harm, and for a measure the sum of those that `expect` names.

$KLAMM_ADVICE_SEEDS names the seeds of the random scenarios, as in 1000-1999. A failure prints the scenario.
"""

import collections
import json
import os
import re
import subprocess
import sys

from risky_scenarios import RiskyScenario
from support import KLAMM, ROOT, KlammTest

NO_CURE = ("No cure is known.", "No setting is known to cure this. ")
# Here the complaint is of too little.
TOO_LOW = {"shared-group", "never-reassigned"}


def run(text, *flags):
    done = subprocess.run([KLAMM, "run", "-", "--json", "-", *flags], input=text, capture_output=True, encoding="utf-8")
    return json.loads(done.stdout) if done.returncode in (0, 1) else None, done.stderr.splitlines()


def with_fix(text, fix):
    if text.startswith("{"):
        return json.dumps(json.loads(text) | {"fix": fix})
    return re.sub(r"(?m)^fix:.*\n(?: .*\n)*", "", text) + f"fix: {json.dumps(fix)}\n"


def figure(result, kind):
    named = [each["actual"] for each in result["expectations"] if each["name"].split(".")[-1] == kind]
    if named and (kind == "processed" or (kind in result["measures"] and kind != "exits")):
        return sum(named)
    return (result["counts"] | result["invariants"] | result["measures"])[kind]


def flaw(finding, before, after):
    """What is wrong with the advice, given two runs as `run` returns them; None if it helps."""
    (old, old_warnings), (new, new_warnings) = before, after
    if new is None or len(new_warnings) > len(old_warnings):
        return f"the file is not taken as it is: {new_warnings}"
    # A step that waits for the harm may now wait in vain.
    if any(": the step {" not in problem for problem in new["problems"]) and not old["problems"]:
        return f"the run has a new problem: {new['problems']}"
    was, now = figure(old, finding["kind"]), figure(new, finding["kind"])
    return None if (now > was if finding["mechanism"] in TOO_LOW else now < was) else f"it goes from {was} to {now}"


class AdviceHelps(KlammTest):
    def check(self, scenarios):
        """Returns the share of the findings that have a cure."""
        tally = collections.Counter()
        for name, text in scenarios:
            before = run(text)
            self.assertIsNotNone(before[0], f"{name}: {before[1]}\n{text}")
            reruns = {}
            for finding in before[0]["findings"]:
                tally["findings"] += 1
                with self.subTest(name, kind=finding["kind"], mechanism=finding["mechanism"]):
                    self.assertEqual(finding["fix"] is None, finding["advice"].startswith(NO_CURE), finding["advice"])
                    if finding["fix"] is None:
                        continue
                    tally["with a cure"] += 1
                    fixed = with_fix(text, finding["fix"])
                    if fixed not in reruns:
                        reruns[fixed] = run(fixed, "--fixed")
                    wrong = flaw(finding, before, reruns[fixed])
                    self.assertIsNone(wrong, f"\n{finding['cause']}\n{finding['advice']}\n{fixed}")
                    tally["helped"] += 1
        print(dict(tally), file=sys.stderr)
        return tally["with a cure"] / tally["findings"]

    def check_folder(self, folder):
        return self.check((path.stem, path.read_text()) for path in sorted((ROOT / folder).glob("*.yaml")))

    def test_in_the_library(self):
        self.assertGreater(self.check_folder("scenarios/library"), 0.85)

    def test_in_the_cases(self):
        self.assertEqual(self.check_folder("tests/cli/advice"), 1)

    def test_in_random_scenarios(self):
        first, last = map(int, os.environ.get("KLAMM_ADVICE_SEEDS", "1-100").split("-"))
        drawn = ((f"seed {seed}", json.dumps(RiskyScenario(seed).scenario())) for seed in range(first, last + 1))
        self.assertGreater(self.check(drawn), 0.8)

    def test_advice_that_does_not_help_is_caught(self):
        text = (ROOT / "scenarios/library/acks-one.yaml").read_text()
        before = run(text)
        finding = before[0]["findings"][0]
        for config, words in [({"retries": 9}, "it goes from"), ({"message.max.bytes": 9}, "not taken")]:
            fixed = with_fix(text, {"producers": {"shop": {"config": config}}})
            self.assertIn(words, flaw(finding, before, run(fixed, "--fixed")))
