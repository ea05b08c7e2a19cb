"""The command line as a user meets it: arguments, files, messages and exit statuses."""

import json
import signal
import subprocess
import xml.etree.ElementTree

from support import KLAMM, ROOT, KlammTest

SMALL = """\
cluster: {brokers: 1}
topics: {orders: {}}
producers:
  shop: {topic: orders, count: 5}
"""


class Running(KlammTest):
    def test_the_status_says_whether_the_expectations_hold(self):
        self.klamm("run", self.write("good.yaml", SMALL + "expect: {acked: 5}"))
        self.assertIn("acked", self.klamm("run", self.write("bad.yaml", SMALL + "expect: {acked: 6}"), status=1).stdout)

    def test_a_step_that_never_fires_fails_the_run_at_its_place(self):
        name = self.write("s.yaml", SMALL + "steps:\n  - {when: shop.acked > 5, kill: broker-1}")
        self.assertIn("s.yaml:6:5", self.klamm("run", name, status=1).stdout)

    def test_the_seed_is_the_flags_else_the_files_else_one(self):
        self.write("plain.yaml", SMALL)
        self.write("seeded.yaml", SMALL + "seed: 7")
        self.assertEqual(self.result("plain.yaml")["seed"], 1)
        self.assertEqual(self.result("seeded.yaml")["seed"], 7)
        self.assertEqual(self.result("seeded.yaml", "--seed", str(2**64 - 1))["seed"], 2**64 - 1)

    def test_a_folder_runs_its_scenarios_in_order(self):
        self.write("all/b.yml", SMALL + "expect: {acked: 0}")
        self.write("all/a.yaml", SMALL)
        self.write("all/notes.txt", "not a scenario")
        results = self.result("all", status=1)
        self.assertEqual([(one["scenario"], one["passed"]) for one in results], [("a", True), ("b", False)])

    def test_reads_standard_input(self):
        self.assertEqual(json.loads(self.klamm("run", "-", "--json", "-", input=SMALL).stdout)["counts"]["acked"], 5)

    def test_logs_go_to_standard_error_and_change_nothing(self):
        name = self.write("s.yaml", SMALL)
        logged = self.klamm("run", name, "--log", "DEBUG", "--json", "-")
        self.assertIn("broker-1", logged.stderr)
        self.assertEqual(json.loads(logged.stdout)["trace_hash"], self.result(name)["trace_hash"])

    def test_the_replay_command_repeats_the_run_whatever_the_file_is_called(self):
        text = SMALL + "faults: {kinds: [pause], targets: brokers}\nfix: {producers: {shop: {count: 6}}}"
        for name in ["it's a $(touch x); file.yaml", "-dash.yaml", "new\nline \x1b[2J.yaml", "日本語.yaml"]:
            with self.subTest(name):
                flags = ["--seed", "3", "--fixed", "--kafka", "3.9", "--bug", "KIP-101", "--set", "shop:linger.ms=1 s"]
                first = json.loads(self.klamm("run", *flags, "--json", "-", "--", self.write(name, text)).stdout)
                again = json.loads(self.shell(first["replay"] + " --json -").stdout)
                self.assertEqual(again["trace_hash"], first["trace_hash"])
                self.assertEqual(again["counts"]["sent"], 6)
        self.assertNotIn("x", self.files())

    def test_a_scenarios_text_cannot_steer_the_terminal(self):
        for text, status in [(SMALL + r'name: "a\e[2Jb"' + "\n" + r'about: "\e]0;x\a"', 0), (r'"\e[2J": 1', 2)]:
            done = self.klamm("run", self.write("s.yaml", text), status=status)
            self.assertNotIn("\x1b", done.stdout + done.stderr)

    def test_no_output_holds_a_secret(self):
        name = self.write("s.yaml", SMALL.replace("count: 5", "config: {sasl.jaas.config: 'x password=\"hunter2\";'}"))
        done = self.klamm("run", name, "--set", "shop:ssl.key.password=hunter2", "--json", "r.json", "--junit", "r.xml")
        self.assertEqual(done.stderr.count("warning"), 2)
        for text in [done.stdout, done.stderr, *((self.folder / file).read_text() for file in ["r.json", "r.xml"])]:
            self.assertNotIn("hunter2", text)
        self.assertNotIn("hunter2", self.refusal("run", name, "--sett", "shop:ssl.key.password=hunter2"))
        self.assertNotIn("hunter2", self.refusal("run", name, "--set", "ssl.key.password=hunter2:x"))


class Outputs(KlammTest):
    def test_writes_each_file_that_is_asked_for(self):
        self.klamm("run", self.write("s.yaml", SMALL), "--json", "r.json", "--junit", "r.xml", "--trace", "t.jsonl")
        self.assertEqual(self.files(), ["r.json", "r.xml", "s.yaml", "t.jsonl"])
        result = json.loads((self.folder / "r.json").read_text())
        events = [json.loads(line) for line in (self.folder / "t.jsonl").read_text().splitlines()]
        self.assertEqual(len(events), result["events"])
        self.assertEqual(len(list(xml.etree.ElementTree.parse(self.folder / "r.xml").iter("testcase"))), 1)

    def test_bad_input_leaves_every_file_as_it_was(self):
        self.write("r.json", "old")
        self.write("good.yaml", SMALL)
        self.refusal("run", "good.yaml", self.write("bad.yaml", "clustr: {}"), "--json", "r.json")
        self.assertIn("cannot write", self.refusal("run", "good.yaml", "--json", "r.json", "--junit", "missing/r.xml"))
        self.assertIn("overwrite the scenario", self.refusal("run", "good.yaml", "--json", "./good.yaml"))
        self.assertIn("two outputs", self.refusal("run", "good.yaml", "--json", "r.json", "--trace", "./r.json"))
        self.assertIn("two outputs", self.refusal("run", "good.yaml", "--json", "-", "--junit", "-"))
        self.assertEqual(self.files(), ["bad.yaml", "good.yaml", "r.json"])
        self.assertEqual((self.folder / "r.json").read_text(), "old")

    def interrupted_run(self, signal_number):
        name = self.write("s.yaml", SMALL.replace("count: 5", "count: 3000000"))
        command = [KLAMM, "run", name, "--json", "r.json", "--trace", "t.jsonl", "--log", "debug"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, encoding="utf-8") as process:
            process.stderr.readline()  # the run has begun
            process.send_signal(signal_number)
            errors = process.stderr.read()
        return process.returncode, errors

    def test_an_interrupt_leaves_nothing_behind(self):
        self.interrupted_run(signal.SIGTERM)
        self.assertEqual(self.files(), ["s.yaml"])

    def test_a_crash_is_a_defect_with_a_replay_command(self):
        status, errors = self.interrupted_run(signal.SIGABRT)
        self.assertEqual(status, 3)
        self.assertIn("Replay: klamm run s.yaml --seed 1\n", errors)
        self.assertEqual(self.files(), ["s.yaml"])

    def test_a_full_disk_is_an_error(self):
        name = self.write("s.yaml", SMALL)
        self.assertIn("cannot write", self.refusal("run", name, "--trace", "/dev/full"))
        with open("/dev/full", "w") as full:
            self.assertIn("cannot write", self.klamm("run", name, stdout=full, status=2).stderr)


class Refusals(KlammTest):
    def test_a_bad_file_is_named_with_line_column_and_the_nearest_name(self):
        name = self.write("s.yaml", SMALL.replace("count: 5", "config: {ack: all}"))
        self.assertEqual(
            self.refusal("run", name), "s.yaml:4:34: unknown producer setting 'ack'; did you mean 'acks'?\n"
        )

    def test_bad_arguments_name_their_cause(self):
        self.write("orders.yaml", SMALL)
        (self.folder / "empty").mkdir()
        for arguments, cause in {
            "rnu": "did you mean 'run'?",
            "run": "name a scenario",
            "run order.yaml": "did you mean 'orders.yaml'?",
            "run network-pul": "did you mean 'network-pull'?",
            "run empty": "no .yaml",
            "run /dev/zero": "limit",
            "run orders.yaml --sed 1": "did you mean '--seed'?",
            "run orders.yaml --seed -1": "--seed",
            "run orders.yaml --seed 18446744073709551616": "limit",
            "run orders.yaml --seed 1 --seed 2": "--seed",
            "run orders.yaml --json --fixed": "--json",
            "run orders.yaml --kafka 2.10": "unknown Kafka release",
            "run orders.yaml --bug KIP-100": "did you mean 'KIP-101'?",
            "run orders.yaml --set shop:acks=2": "0, 1 or all",
            "run orders.yaml --log loud": "unknown level",
            "run orders.yaml orders.yaml --trace t": "one scenario",
            "fuzz orders.yaml --time 60": "no unit",
            "fuzz orders.yaml --shard 3/2": "--shard",
            "fuzz orders.yaml orders.yaml": "unexpected argument",
            "list orders.yaml": "unexpected argument",
            "show network-pul": "did you mean 'network-pull'?",
        }.items():
            with self.subTest(arguments):
                self.assertIn(cause, self.refusal(*arguments.split()))


class Browsing(KlammTest):
    def test_list_and_show_have_the_whole_library(self):
        files = {path.stem: path.read_text() for path in (ROOT / "scenarios/library").glob("*.yaml")}
        self.assertEqual([line.split()[0] for line in self.klamm("list").stdout.splitlines()], sorted(files))
        for name, text in files.items():
            self.assertEqual(self.klamm("show", name).stdout, text)

    def test_help_and_version(self):
        self.assertIn("fuzz", self.klamm("--help").stdout)
        self.assertIn("--fixed", self.klamm("run", "--help").stdout)
        self.assertRegex(self.klamm("--version").stdout, r"^klamm \d+\.\d+\.\d+\n$")
