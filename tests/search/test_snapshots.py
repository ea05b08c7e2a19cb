"""Seeds with real programs share a start-up, and are played and shrunk from a snapshot of it."""

import json
import os
import pathlib
import re
import signal
import subprocess
import sys
import time

from support import KLAMM, KlammTest

# It is nearly always between its two files, and credits a line again if it dies there.
LEDGER = """
import os, sys, time
print("begins with", os.urandom(4).hex())
def credit():
    with open("credits", "a") as file:
        file.write("1")
if os.path.exists("pending"):
    credit()
for line in sys.stdin:
    credit()
    open("pending", "w").close()
    time.sleep(0.19)
    os.remove("pending")
    print("draws", os.urandom(4).hex())
"""


def python(*arguments):
    return json.dumps([os.path.realpath(sys.executable), "-IS", *arguments])


def processes_with(variable):
    found = []
    for path in pathlib.Path("/proc").glob("[0-9]*/environ"):
        try:
            if variable.encode() in path.read_bytes():
                found.append(path.parent.name)
        except OSError:
            continue
    return found


def children_of(process):
    return [int(child) for child in pathlib.Path(f"/proc/{process}/task/{process}/children").read_text().split()]


def kill_a_copy(klamm):
    """A copy leads the group of its programs. It is stopped first, to be sure that it has not just ended."""
    try:
        children = [child for worker in children_of(klamm) for child in children_of(worker)]
        groups = [os.getpgid(child) for child in children]
        for child in children:
            if groups.count(child) < 2 or pathlib.Path(f"/proc/{child}/exe").resolve() != KLAMM:
                continue
            os.kill(child, signal.SIGSTOP)
            while (state := pathlib.Path(f"/proc/{child}/stat").read_text().rpartition(") ")[2][0]) not in "TZ":
                time.sleep(0.001)
            os.kill(child, signal.SIGKILL)
            return state == "T"
    except OSError:
        pass
    return False


class Snapshots(KlammTest):
    def ledger(self, faults, check="count <= 20", more="", env="{}"):
        self.write("ledger.py", LEDGER)
        self.write("count.py", f"count = len(open('credits').read())\nprint(count, 'credits')\nassert {check}")
        text = f"""
programs:
  ledger: {{run: {python("ledger.py")}, input: {{count: 20, every: 200ms}}, env: {env}}}
checks:
  count: {{run: {python("count.py")}, in: ledger}}
faults: {faults}
expect: {{dropped: any}}
{more}"""
        return self.write("ledger.yaml", text)

    def fuzz(self, scenario, *arguments, status=0):
        done = self.klamm("fuzz", scenario, "--allow-exec", "--json", "-", *arguments, status=status)
        return json.loads(done.stdout), done.stderr

    def test_a_family_starts_once_and_its_seeds_differ(self):
        scenario = self.ledger("{kinds: [pause], targets: [ledger]}")
        # The last seed of a family is also run from scratch, and fails if its trace differs.
        result, log = self.fuzz(scenario, "--first-seed=61", "--seeds=7", "--jobs=1", "--log=info")
        self.assertEqual(result["seeds_run"], 7)
        beginnings = re.findall(r"begins with (\w+)", log)
        self.assertEqual((len(beginnings), len(set(beginnings))), (2, 2))
        draws = re.findall(r"draws (\w+)", log)
        self.assertEqual(len(set(draws)), len(draws))
        self.assertGreaterEqual(len(draws), 7 * 10)

    def test_a_seed_has_the_trace_of_a_run_from_scratch(self):
        scenario = self.ledger("{kinds: [kill, pause, power_off], targets: [ledger]}", check="False")
        hashes = set()
        for seed in ["2", "3", "70"]:
            result, _ = self.fuzz(scenario, "--first-seed", seed, "--seeds=1", "--no-shrink", status=1)
            [failure] = result["failures"]
            self.assertEqual(
                self.result(scenario, "--allow-exec", "--seed", seed, status=1)["trace_hash"], failure["trace_hash"]
            )
            hashes.add(failure["trace_hash"])
        self.assertEqual(len(hashes), 3)
        self.assertEqual(self.result(failure["file"], "--allow-exec", status=1)["trace_hash"], failure["trace_hash"])
        self.assertIn("start_up: {seed: 65, at_least: 1200ms, at_most: 2s}", failure["plan"])

    def test_a_start_up_draws_nothing_that_its_own_seed_will(self):
        def member_ids(text):
            text += "topics: {t: {}}\nconsumers: {billing: {topics: [t]}}\nuntil: 9s"
            self.result(self.write("s.yaml", text), "--trace=trace")
            events = [json.loads(line) for line in (self.folder / "trace").read_text().splitlines()]
            return {event["member"] for event in events if event["event"] == "commit_accepted"}

        plain, in_start_up = member_ids(""), member_ids("start_up: {seed: 1, at_least: 5s}\n")
        self.assertTrue(plain and in_start_up)
        self.assertEqual(plain & in_start_up, set())

    def test_a_bug_is_found_and_shrunk_whatever_the_jobs(self):
        # With fewer records this check fails by itself.
        scenario = self.ledger("{kinds: [kill, slow, block], targets: [ledger]}", check="count == 20")
        results = [self.fuzz(scenario, "--seeds=12", f"--jobs={jobs}", status=1)[0] for jobs in (1, 2)]
        self.assertEqual(*({**result, "wall_seconds": 0} for result in results))
        [failure] = results[0]["failures"]
        self.assertEqual((failure["kind"], failure["mechanism"], failure["steps"]), ("check", "count", 1))
        self.assertIn("count: 20", failure["plan"])
        self.assertNotIn("no fault", failure["advice"])
        self.assertEqual(self.result(failure["file"], "--allow-exec", status=1)["trace_hash"], failure["trace_hash"])
        calm = re.sub(r"meanwhile:\n.*\n", "", failure["plan"])
        self.result(self.write("calm.yaml", calm), "--allow-exec")

    def test_a_failure_that_needs_no_fault_says_so(self):
        result, _ = self.fuzz(self.ledger("all", check="count > 25"), "--seeds=1", status=1)
        [failure] = result["failures"]
        self.assertEqual((failure["steps"], failure["advice"]), (0, "It fails with no fault at all."))
        self.assertIn("count: 20", failure["plan"])

    def test_faults_wait_for_from_and_the_files_own_steps_do_not(self):
        own_step = "steps: [{at: 100ms, isolate: broker-1, for: 1s}]"
        scenario = self.ledger("{kinds: [pause], targets: [ledger], from: 3s}", more=own_step)
        pauses = []
        for seed in range(1, 9):
            self.result(scenario, "--allow-exec", f"--seed={seed}", "--trace=trace.jsonl")
            events = [json.loads(line) for line in (self.folder / "trace.jsonl").read_text().splitlines()]
            origin = next(event["us"] for event in events if event["host"] == "ledger")
            self.assertEqual(next(event["us"] for event in events if event.get("fault") == "isolate") - origin, 100_000)
            pauses += [event["us"] - origin for event in events if event["event"] == "paused"][:1]
        self.assertGreater(len(set(pauses)), 1)
        self.assertTrue(all(3_000_000 <= pause <= 4_000_000 for pause in pauses), pauses)

    def test_a_search_whose_faults_come_too_late_does_not_pass(self):
        scenario = self.ledger("{kinds: [pause], from: 9s}", more="until: 5s")
        self.assertEqual(self.fuzz(scenario, "--seeds=2", "--jobs=1", status=1)[0]["drawn_faults_played"], 0)

    def test_a_copy_that_dies_costs_one_seed(self):
        scenario = self.ledger("{kinds: [pause], targets: [ledger]}")
        command = [KLAMM, "fuzz", scenario, "--allow-exec", "--seeds=60", "--jobs=1", "--json=-"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as klamm:
            while klamm.poll() is None and not kill_a_copy(klamm.pid):
                time.sleep(0.001)
            result = json.load(klamm.stdout)
        self.assertEqual((klamm.returncode, result["seeds_run"], result["seeds_failed"]), (3, 60, 1))
        self.assertEqual((result["failures"][0]["kind"], result["failures"][0]["mechanism"]), ("crash", "Killed"))

    def test_nothing_outlives_an_interrupt(self):
        temporary = self.folder / "tmp"
        temporary.mkdir()
        mark = f"mark-{self.folder.name}"
        scenario = self.ledger("{kinds: [pause], targets: [ledger]}", env=f"{{MARK: {mark}}}")
        command = [KLAMM, "fuzz", scenario, "--allow-exec", "--time=10m", "--jobs=2"]
        environment = {**os.environ, "TMPDIR": str(temporary), "MARK": mark}
        with subprocess.Popen(command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL) as klamm:
            give_up = time.monotonic() + 120
            # Klamm, two workers, their programs, and a copy of one of each.
            while len(processes_with(mark)) < 7 and time.monotonic() < give_up:
                time.sleep(0.01)
            klamm.send_signal(signal.SIGINT)
        self.assertLess(time.monotonic(), give_up)
        self.assertEqual(klamm.returncode, 128 + signal.SIGINT)
        self.assertEqual((processes_with(mark), list(temporary.iterdir())), ([], []))
