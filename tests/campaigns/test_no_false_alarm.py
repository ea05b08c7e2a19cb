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


class NoFalseAlarm(KlammTest):
    def sweep(self, safe):
        for number in range(FIRST, LAST + 1):
            text = json.dumps(ValidScenario(number, safe).scenario())
            with self.subTest(number=number, scenario=text):
                self.klamm("fuzz", self.write("drawn.yaml", text), "--seeds", str(SEEDS), "--no-shrink")

    def test_with_safe_settings(self):
        self.sweep(safe=True)

    def test_with_settings_and_faults_that_waive_promises(self):
        self.sweep(safe=False)

    def test_with_careless_applications(self):
        for number in range(FIRST * SEEDS, (LAST + 1) * SEEDS):
            text = json.dumps(RiskyScenario(number).scenario())
            with self.subTest(number=number, scenario=text):
                done = subprocess.run([KLAMM, "run", "-", "--json", "-"], input=text, capture_output=True, text=True)
                self.assertEqual(json.loads(done.stdout)["counts"]["violations"], 0)
