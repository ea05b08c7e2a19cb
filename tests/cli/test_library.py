"""Each built-in scenario shows its harm, and its cure with --fixed, on seeds 1 to 20."""

import json
import subprocess

from support import KLAMM, ROOT, KlammTest

NAMES = sorted(path.stem for path in (ROOT / "scenarios/library").glob("*.yaml"))
SEEDS = range(1, 21)


class Library(KlammTest):
    def check(self, *flags):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                command = [KLAMM, "run", *NAMES, *flags, "--seed", str(seed), "--json", "-"]
                done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")
                self.assertEqual(done.stderr, "")  # no warning, no defect, and no scenario without a fix
                results = json.loads(done.stdout)
                self.assertEqual([result["scenario"] for result in results], NAMES)
                self.assertEqual([result["replay"] for result in results if not result["passed"]], [])

    def test_harm(self):
        self.check()

    def test_each_report_gives_a_cause_and_advice_on_one_screen(self):
        for name in NAMES:
            with self.subTest(name):
                report = subprocess.run([KLAMM, "run", name], capture_output=True, encoding="utf-8").stdout
                self.assertRegex(report, r"(?s)^Harm shown, as expected: .*\n  Cause .*\n  Advice .*\nReplay ")
                self.assertLessEqual(len(report.splitlines()), 32)

    def test_a_swallowed_error_is_dated_when_it_happened(self):
        result = self.result("position-is-not-commit")
        [line] = [line for line in result["story"] if "fails on shop-23, and goes on" in line["text"]]
        self.assertIn(f"failed on shop-23 at {round(line['at'], 3):g} s and", result["findings"][0]["cause"])
        self.assertLess(line["at"], 10)

    def test_cure(self):
        self.check("--fixed")
