"""A Kafka with no bug switched on breaks none of its promises, whatever the scenario and the faults.

$KLAMM_SWEEP is FIRST-LAST:SEEDS: which scenarios to draw, and how many seeds of each. A failure prints the scenario.
"""

import json
import os
import re
import subprocess

from risky_scenarios import RiskyScenario
from support import KLAMM, KlammTest
from valid_scenarios import ValidScenario

FIRST, LAST, SEEDS = map(int, re.split("[-:]", os.environ.get("KLAMM_SWEEP", "1-40:5")))


def report(scenario, command, *flags):
    done = subprocess.run([KLAMM, command, "-", "--json", "-", *flags], input=scenario, capture_output=True, text=True)
    return json.loads(done.stdout)


def is_kafkas_own_loss(failure):
    """The releases that have these two bugs lose acked records under safe settings, and Klamm is right to say so."""
    named = failure["cause"].endswith(("(KIP-966)", "(KAFKA-15591)"))
    return failure["kind"] == "lost" and named and not failure["promise"]


class NoFalseAlarm(KlammTest):
    def sweep(self, safe):
        for number in range(FIRST, LAST + 1):
            text = json.dumps(ValidScenario(number, safe).scenario())
            with self.subTest(number=number, scenario=text):
                summary = report(text, "fuzz", "--seeds", str(SEEDS), "--no-shrink", "--out", self.folder)
                self.assertEqual(summary["seeds_run"], SEEDS)
                self.assertEqual([each for each in summary["failures"] if not is_kafkas_own_loss(each)], [])
                self.assertTrue(summary["passed"] or summary["failures"], summary["caveats"])

    def test_with_safe_settings(self):
        self.sweep(safe=True)

    def test_with_settings_and_faults_that_waive_promises(self):
        self.sweep(safe=False)

    def test_with_careless_applications(self):
        for number in range(FIRST * SEEDS, (LAST + 1) * SEEDS):
            text = json.dumps(RiskyScenario(number).scenario())
            with self.subTest(number=number, scenario=text):
                self.assertEqual(report(text, "run")["counts"]["violations"], 0)
