"""The programs of examples/programs: each repeats exactly, and the fuzzer tells billing.py from its twin.

./dev soak sets KLAMM_REPEATS=100.
"""

import json
import os
import re
import subprocess
import sys

from guest_support import GuestTest
from support import ROOT

REPEATS = int(os.environ.get("KLAMM_REPEATS", "3"))
# The tests' own Python has the wheel from PyPI, and the system's has Debian's package.
WITH_WHEEL = {**os.environ, "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
WITH_DEBIAN = {**os.environ, "PATH": "/usr/bin:/bin"}


class Examples(GuestTest):
    def setUp(self):
        super().setUp()
        self.copy_examples()

    def hash_of(self, scenario, seed, environment):
        result = self.play(*scenario, "--seed", str(seed), env=environment)
        self.assertGreater(result["counts"]["processed"], 0)
        self.assertRegex(
            (self.folder / "trace.jsonl").read_text(), '"how":"killed"|"paused"|"isolate"|"stop_requested"'
        )
        return result["trace_hash"]

    def assert_repeats(self, *scenario, environment=WITH_WHEEL):
        hashes = {self.hash_of(scenario, 1, environment) for _ in range(REPEATS)}
        self.assertEqual(len(hashes), 1)
        self.assertEqual(len(hashes | {self.hash_of(scenario, seed, environment) for seed in (2, 3)}), 3)

    def test_kcat_repeats(self):
        self.assert_repeats("kcat.yaml")

    def test_the_c_program_repeats(self):
        self.assert_repeats("invoicer.yaml")

    def test_a_run_waits_for_a_programs_open_transaction(self):
        self.klamm("fuzz", "invoicer.yaml", "--allow-exec", "--seeds", "10")

    def test_python_repeats_with_the_wheel(self):
        self.assert_repeats("billing.yaml", "--fixed")

    def test_python_repeats_with_debians_library(self):
        self.assert_repeats("billing.yaml", "--fixed", environment=WITH_DEBIAN)

    def test_the_two_pythons_have_different_libraries(self):
        command = ["python3", "-c", "import confluent_kafka; print(confluent_kafka.libversion())"]
        self.assertNotEqual(*(subprocess.check_output(command, env=each) for each in (WITH_WHEEL, WITH_DEBIAN)))

    def test_fuzz_finds_and_shrinks_the_commit_bug(self):
        command = ["fuzz", "billing.yaml", "--allow-exec", "--seeds", "20", "--json", "-"]
        [failure] = json.loads(self.klamm(*command, status=1).stdout)["failures"]
        self.assertEqual((failure["kind"], failure["steps"]), ("skipped", 1))
        self.assertIn("kill: billing", (self.folder / failure["file"]).read_text())
        self.assertEqual(self.play(failure["file"], status=1)["counts"]["skipped"], failure["counts"]["skipped"])
        self.klamm(*command, "--fixed")

    def test_real_librdkafka_waits_out_its_five_minutes(self):
        result = self.play(ROOT / "tests/bench/five-minute-timeout.yaml")
        self.assertAlmostEqual(result["sim_seconds"], 303, delta=3)
        self.assertEqual(sum("Message timed out" in line for line in self.printed("stderr")), 10)

    def test_the_docs_commands_work(self):
        (self.folder / "examples").mkdir()
        (self.folder / "examples/programs").symlink_to(self.folder)
        page = (ROOT / "docs/programs.md").read_text()
        for script in re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S):
            self.shell(script)
        for text in re.findall(r"^```yaml\n(.*?)^```", page, re.M | re.S):
            self.play(self.write("from-docs.yaml", text))
