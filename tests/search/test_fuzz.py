"""What `klamm fuzz` promises of a long run: the same result however it is split, and no seed can stop it."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

from support import KLAMM, KlammTest

SAFE = """
cluster: {brokers: 2, config: {offsets.topic.num.partitions: 1}}
topics: {orders: {replicas: 2}}
producers: {shop: {topic: orders, count: 20, every: 100ms}}
consumers: {billing: {topics: [orders], config: {auto.offset.reset: earliest}}}
faults: {kinds: [kill, isolate], targets: brokers, max: 2}
expect: {dropped: any}
"""
UNSAFE = SAFE.replace("100ms}", "100ms, config: {acks: 1}}")
# Logged once in each run of a seed.
SEED_BEGINS = re.compile(rb"shop\b.*producer_started")


def without(result, *keys):
    return {key: value for key, value in result.items() if key not in ("wall_seconds", *keys)}


def resident_kib(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


class Splitting(KlammTest):
    def fuzz(self, *flags):
        done = subprocess.run(
            [KLAMM, "fuzz", self.write("orders.yaml", UNSAFE), "--seeds", "60", "--json", "-", *flags],
            cwd=self.folder,
            stdout=subprocess.PIPE,
        )
        self.assertIn(done.returncode, (0, 1))
        return json.loads(done.stdout)

    def test_jobs_and_shards_change_nothing(self):
        whole = self.fuzz("--jobs", "1")
        self.assertEqual(whole["seeds_run"], 60)
        self.assertTrue(any(failure["shrunk"] and failure["seeds"] > 1 for failure in whole["failures"]))
        self.assertEqual(without(self.fuzz("--jobs", "5")), without(whole))

        for shard in "123":
            self.assertEqual(self.fuzz("--shard", f"{shard}/3", "--out", shard)["seeds_run"], 20)
        merged = json.loads(self.klamm("merge", "3", "1", "2", "--json", "-", status=1).stdout)
        self.assertEqual(without(merged, "shards"), without(whole, "shards"))
        self.assertIn("again", self.refusal("merge", "1", "2", "1"))


class Mishaps(KlammTest):
    """The worker logs to a pipe, so it gets no further than the test has read. No test depends on speed."""

    def start(self, scenario, seeds):
        flags = [
            "--seeds",
            str(seeds),
            "--jobs",
            "1",
            "--log",
            "debug",
            "--json",
            "result.json",
            "--junit",
            "junit.xml",
        ]
        self.process = subprocess.Popen(
            [KLAMM, "fuzz", self.write("orders.yaml", scenario), *flags],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            # The tests may themselves run under nohup.
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        )
        self.enterContext(self.process)
        self.addCleanup(self.process.kill)

    def let_seeds_begin(self, count):
        for line in self.process.stderr:
            count -= b"producer_started" in line and bool(SEED_BEGINS.search(line))
            if count == 0:
                return
        self.fail("the run ended early")

    def worker(self):
        pid = self.process.pid
        (child,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return int(child)

    def finish(self, status):
        report, _ = self.process.communicate(timeout=600)
        self.assertEqual(self.process.returncode, status, report)
        return json.loads((self.folder / "result.json").read_text()), report.decode()

    def test_a_crash_and_a_hang_are_reported_with_their_seeds_and_the_rest_go_on(self):
        self.start(SAFE, 60)
        # SIGPROF is what the limit on a seed's CPU time sends.
        for how in (signal.SIGSEGV, signal.SIGPROF):
            self.let_seeds_begin(20)
            os.kill(self.worker(), how)
        result, report = self.finish(3)
        self.assertEqual((result["seeds_run"], result["seeds_failed"]), (60, 2))
        crash, hang = result["failures"]
        self.assertEqual((crash["kind"], hang["kind"]), ("crash", "hang"))
        self.assertIn(crash["seed"], range(20, 30))
        self.assertIn(hang["seed"], range(39, 50))
        for failure in (crash, hang):
            self.assertIn(f"klamm run orders.yaml --seed {failure['seed']}", report)
            self.assertIn(f"seed: {failure['seed']}\n", (self.folder / failure["file"]).read_text())

    def test_ctrl_c_keeps_and_reports_what_was_found(self):
        self.start(UNSAFE, 10**9)
        self.let_seeds_begin(61)
        os.killpg(self.process.pid, signal.SIGINT)
        result, report = self.finish(128 + signal.SIGINT)
        self.assertTrue(result["interrupted"])
        self.assertIn("interrupted", report)
        self.assertGreaterEqual(result["seeds_run"], 60)
        self.klamm("run", result["failures"][0]["file"], status=1)

    def test_an_interrupted_search_does_not_pass(self):
        for how in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(how):
                self.start(SAFE, 10**9)
                self.let_seeds_begin(3)
                os.killpg(self.process.pid, how)
                result, report = self.finish(128 + how)
                self.assertEqual((result["passed"], result["interrupted"], result["failures"]), (False, True, []))
                self.assertRegex(report, "^Failed: .*; interrupted")
                self.assertIn('failures="1"', (self.folder / "junit.xml").read_text())

    def test_memory_stays_flat(self):
        self.start(UNSAFE, 10**9)
        self.let_seeds_begin(200)
        pids = (self.process.pid, self.worker())
        early = [resident_kib(pid) for pid in pids]
        self.let_seeds_begin(1000)
        for pid, before in zip(pids, early, strict=True):
            self.assertLess(resident_kib(pid) - before, 1000, "it grows by 1 KiB or more a seed")
