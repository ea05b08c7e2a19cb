"""A run does not end while a program may still fail."""

import json

from guest_support import GuestTest

SHOP = """
cluster: {brokers: 1, config: {offsets.topic.num.partitions: 1}}
topics: {orders: {}}
producers: {shop: {topic: orders, count: 3}}
"""
SLOW_TO_STOP = "import signal, sys, time; signal.signal(15, lambda *_: (time.sleep(30), sys.exit(1))); "
LISTENS = "import socket, time; port = socket.create_server(('', 80)); "
KCAT = "kcat, -b, $KAFKA_BOOTSTRAP_SERVERS, -o, beginning"


def python(script):
    return f"run: [python3, -c, {json.dumps(script)}]"


class Ending(GuestTest):
    def outcome(self, program, rest="", status=0):
        return self.play(self.write("s.yaml", f"{SHOP}programs: {{app: {{{program}}}}}\n{rest}"), status=status)

    def test_a_stopped_program_is_awaited(self):
        program = python(SLOW_TO_STOP + LISTENS + "time.sleep(9999)")
        for rest in [
            "steps: [{at: 5s, stop: app}]",
            "steps: [{at: 5s, stop: app}]\nuntil: 6s",
            "steps: [{at: 4s, pause: app}, {at: 5s, stop: app}]",
            "steps: [{at: 5s, rolling_restart: app}]\nuntil: 6s",
        ]:
            with self.subTest(rest):
                self.assertEqual(self.outcome(program, rest + "\nexpect: {exits: 0}", 1)["measures"]["exits"], 1)

    def test_one_that_never_obeys_fails_the_run(self):
        program = python("import signal; signal.signal(15, signal.SIG_IGN); " + LISTENS + "time.sleep(10**6)")
        for rest in ["", "until: 6s"]:
            (problem,) = self.outcome(program, "steps: [{at: 5s, stop: app}]\n" + rest, 1)["problems"]
            self.assertRegex(problem, "app has not exited .* after SIGTERM")

    def test_one_that_is_no_service_gets_ten_minutes(self):
        program = python("import sys, time; time.sleep(590); sys.exit('wrong total')")
        for keys, rest in [
            ("", ""),
            (", start: 10s", ""),
            (", start: 10s", "until: 5s"),
            (", start: 10s, group: g, topics: [orders]", ""),
            ("", "steps: [{at: 1s, pause: app}]"),
            ("", "steps: [{at: 1s, kill: app, for: 1m}]\nuntil: 5s"),
        ]:
            with self.subTest(keys + rest):
                self.assertIn("wrong total", self.outcome(program + keys, rest, 1)["problems"][0])

    def test_a_service_is_not_awaited(self):
        for program in [python(LISTENS + "time.sleep(9999)"), f"run: [{KCAT}, -G, undeclared, orders]"]:
            with self.subTest(program):
                result = self.outcome(program + ", start: 10s")
                self.assertLess(result["sim_seconds"], 60)
                self.assertNotIn("exited", result["headline"])
        self.assertEqual(len([line for line in self.printed() if "shop-" in line]), 3)

    def test_the_first_line_names_one_that_never_exits_or_never_starts(self):
        result = self.outcome(f"run: [{KCAT}, -C, -t, orders]")
        self.assertIn("; app has not exited in 10 min", result["headline"])
        self.assertIn(int(result["sim_seconds"]), range(600, 610))
        self.assertIn("; app was never started", self.outcome(python("pass") + ", start: manual")["headline"])

    def test_a_program_that_gives_up_is_told_what_its_records_met(self):
        sender = "run: [kcat, -P, -b, $KAFKA_BOOTSTRAP_SERVERS, -t, orders, -X, message.timeout.ms=3000]"
        refusal = "steps: [{intercept: {api: Produce, times: always, do: {error: NOT_ENOUGH_REPLICAS}}, for: 30s}]"
        dropped = self.outcome(sender + ", input: {count: 2}", refusal, status=1)["findings"][0]
        self.assertIn("an attempt had met NOT_ENOUGH_REPLICAS", dropped["cause"])
        self.assertIn("message.timeout.ms", dropped["advice"])

    def test_the_first_line_names_the_counts_that_only_a_program_knows(self):
        result = self.outcome("run: [kcat, -P, -b, $KAFKA_BOOTSTRAP_SERVERS, -t, orders], input: {count: 2}")
        self.assertIn("; not known: failed, unnoticed, ghosts", result["headline"])
