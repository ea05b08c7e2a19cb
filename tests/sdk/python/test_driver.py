"""klamm-dask, installed with pip, against a real scheduler and two workers on loopback."""

import json
import os
import pathlib
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time

from support import KLAMM, ROOT, KlammTest

SCENARIO = """
cluster: {brokers: 2}
topics: {orders: {replicas: 2}}
producers: {shop: {topic: orders, count: 30, every: 100ms}}
faults: {kinds: [kill, isolate], max: 2}
"""
FLAGS = ["--seeds", "60", "--first-seed", "11", "--set", "shop:acks=1"]

# These run before klamm does. On the worker with $GATE, the second task waits, so that it is under way at the kill.
GATED_KLAMM = """
if [ -n "$GATE" ] && ! mkdir "$GATE/first" 2>/dev/null; then touch "$GATE/waiting"; exec sleep 600; fi
while [ -n "$FOLLOWS" ] && [ ! -e "$FOLLOWS/waiting" ]; do sleep 0.1; done
"""
COUNTING_KLAMM = """
echo >>"$TMPDIR/calls"
if [ "$(wc -l <"$TMPDIR/calls")" = 40 ]; then touch "$TMPDIR/late"; exec sleep 600; fi
"""


def without_timing(result):
    return {key: value for key, value in result.items() if key not in ("wall_seconds", "shards")}


class Driver(KlammTest):
    @classmethod
    def setUpClass(cls):
        folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        source = folder / "source"
        shutil.copytree(ROOT / "sdk/python", source / "sdk/python")
        shutil.copy(ROOT / "pyproject.toml", source)
        cls.site = folder / "site"
        offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", cls.site, source], check=True
        )

    def setUp(self):
        super().setUp()
        self.scenario = self.write("my files/orders.yaml", SCENARIO)
        self.environment = {**os.environ, "TMPDIR": str(self.folder)}

    def start(self, command, environment=None, **options):
        options.setdefault("stderr", subprocess.DEVNULL)
        environment = {**self.environment, **(environment or {})}
        process = subprocess.Popen(
            command, cwd=self.folder, env=environment, start_new_session=True, text=True, **options
        )
        self.enterContext(process)
        self.addCleanup(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        return process

    def start_driver(self, *arguments, klamm=KLAMM):
        command = [self.site / "bin/klamm-dask", "--klamm", klamm, "--json", "-", *arguments]
        return self.start(command, {"PYTHONPATH": str(self.site)}, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def finish(self, driver, status):
        output, errors = driver.communicate(timeout=600)
        self.assertEqual(driver.returncode, status, errors)
        return json.loads(output) if output else errors

    def wait_for(self, name):
        deadline = time.monotonic() + 300
        while not (self.folder / name).exists():
            self.assertLess(time.monotonic(), deadline, name)
            time.sleep(0.1)

    def start_cluster(self, *environments):
        dask = [sys.executable, "-m", "dask"]
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.start([*dask, "scheduler", *local, "--port", "0", "--scheduler-file", "scheduler.json"])
        command = [*dask, "worker", *local, "--scheduler-file", "scheduler.json", "--nthreads", "1", "--no-nanny"]
        workers = [self.start(command, environment) for environment in environments]
        self.wait_for("scheduler.json")
        while not (text := (self.folder / "scheduler.json").read_text()).endswith("}"):
            time.sleep(0.1)
        return json.loads(text)["address"], workers

    def stand_in(self, script):
        path = self.folder / self.write("stand-in", f'#!/bin/sh{script}exec {shlex.quote(str(KLAMM))} "$@"\n')
        path.chmod(0o755)
        return path

    def on_one_machine(self):
        result = json.loads(self.klamm("fuzz", self.scenario, *FLAGS, "--json", "-", status=1).stdout)
        shutil.rmtree(self.folder / "klamm-out")
        self.assertEqual(result["seeds_run"], 60)
        self.assertTrue(any(failure["shrunk"] and failure["seeds"] > 1 for failure in result["failures"]))
        return without_timing(result)

    def test_a_killed_worker_changes_nothing(self):
        expected = self.on_one_machine()
        address, (doomed, _) = self.start_cluster({"GATE": str(self.folder)}, {"FOLLOWS": str(self.folder)})
        driver = self.start_driver(
            self.scenario, *FLAGS, "--shards", "12", "--scheduler", address, klamm=self.stand_in(GATED_KLAMM)
        )
        self.wait_for("waiting")
        os.killpg(doomed.pid, signal.SIGKILL)
        result = self.finish(driver, 1)
        self.assertEqual([shard["index"] for shard in result["shards"]], list(range(1, 13)))
        self.assertEqual(without_timing(result), expected)
        self.klamm("run", result["failures"][0]["file"], status=1)

    def test_without_an_address_it_starts_a_local_cluster(self):
        expected = self.on_one_machine()
        result = self.finish(self.start_driver(self.scenario, *FLAGS, "--shards", "4", "--jobs", "2"), 1)
        self.assertEqual(without_timing(result), expected)

    def test_faults_that_cannot_fire_are_no_pass(self):
        name = self.write("late.yaml", SCENARIO.replace("max: 2}", "from: 1m}\nuntil: 5s"))
        result = self.finish(self.start_driver(name, "--seeds", "2", "--shards", "2", "--jobs", "1"), 1)
        self.assertEqual((result["passed"], result["seeds_run"], result["faults_played"]), (False, 2, {}))

    def test_ctrl_c_reports_the_shards_that_have_finished(self):
        klamm = self.stand_in(COUNTING_KLAMM)
        driver = self.start_driver("acks-one", "--seeds", "200", "--shards", "200", "--jobs", "1", klamm=klamm)
        self.wait_for("late")
        os.killpg(driver.pid, signal.SIGINT)
        result = self.finish(driver, 128 + signal.SIGINT)
        self.assertEqual((result["interrupted"], result["passed"]), (True, False))
        self.assertEqual(result["seeds_run"], len(result["shards"]))
        self.assertIn(result["seeds_run"], range(1, 200))

    def test_bad_input_is_refused_before_any_cluster_starts(self):
        self.write("bad.yaml", "topic: {}\n")
        self.assertIn("bad.yaml:1:1", self.finish(self.start_driver("bad.yaml"), 2))
        self.assertIn("no program", self.finish(self.start_driver(self.scenario, klamm="./missing"), 2))
        self.assertNotIn("klamm-out", self.files())
