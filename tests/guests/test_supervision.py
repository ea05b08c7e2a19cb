"""Restarts, instances and host names of programs."""

import json

from guest_support import GuestTest

CLUSTER = "cluster: {brokers: 1, config: {offsets.topic.num.partitions: 1}}\n"
# Says when each of its processes starts, in seconds since time 0.
STAMP = "echo $(($(date +%s) - 1735689600)); "


def shell(script):
    return f"run: [sh, -c, {json.dumps(script)}]"


def python(script):
    return f"run: [python3, -S, -c, {json.dumps(script)}]"


class Supervised(GuestTest):
    def outcome(self, programs, rest="", status=0):
        return self.play(self.write("s.yaml", f"{CLUSTER}programs: {{{programs}}}\n{rest}"), status=status)

    def starts(self):
        return [int(line) for line in self.printed()]


class Restart(Supervised):
    def test_the_backoff_doubles_and_a_success_ends_it(self):
        job = shell(STAMP + "echo >> tries; test $(wc -l < tries) = 5")
        result = self.outcome(f"job: {{{job}, restart: on-failure}}")
        self.assertEqual(self.starts(), [0, 1, 3, 7, 15])
        self.assertEqual(result["measures"]["exits"], 4)

    def test_one_that_never_stays_up_fails_the_run_with_its_last_line(self):
        failing = "printf 'no licence\\n\\tat Main.main\\n' >&2; exit 3"
        for script, restart, words in [
            (failing, "on-failure", 'status 3, after "no licence"'),
            (":", "always", "status 0"),
        ]:
            with self.subTest(script):
                (problem,) = self.outcome(f"app: {{{shell(script)}, restart: {restart}}}", status=1)["problems"]
                self.assertIn("app never stays up", problem)
                self.assertIn(words, problem)

    def test_exits_under_a_fault_are_no_failure(self):
        peer = python("import socket, time; port = socket.create_server(('', 80)); time.sleep(10**6)")
        app = python("import socket, time; socket.create_connection(('peer', 80), 1); time.sleep(10**6)")
        programs = f"peer: {{{peer}}}, app: {{{app}, restart: always, start: 2s}}"
        result = self.outcome(programs, "steps: [{at: 1s, isolate: peer, for: 100s}]")
        self.assertGreater(result["measures"]["exits"], 5)

    def test_each_way_of_ending_has_its_own_return(self):
        service = f"app: {{{shell(STAMP + 'exec sleep 9999')}, restart: always}}"
        for step, starts in [
            ("kill: app", [0, 21]),
            ("kill: app, for: 15s", [0, 35]),
            ("power_off: app", [0, 50]),
            ("stop: app", [0]),
        ]:
            with self.subTest(step):
                self.outcome(service, f"steps: [{{at: 20s, {step}}}]\nuntil: 50s")
                self.assertEqual(self.starts(), starts)

    def test_a_step_holds_down_one_that_is_waiting_for_its_restart(self):
        app = shell(STAMP + "test -e ran && exec sleep 9999; : > ran; exit 1")
        self.outcome(f"app: {{{app}, restart: always}}", "steps: [{at: 500ms, kill: app, for: 10s}]\nuntil: 20s")
        self.assertEqual(self.starts(), [0, 10])

    def test_user_and_stop_signal(self):
        app = shell("id -u; trap 'echo interrupted; exit' INT; while :; do sleep 1; done")
        self.outcome(f"app: {{{app}, user: root, stop_signal: SIGINT}}", "steps: [{at: 2s, stop: app}]")
        self.assertEqual(self.printed(), ["0", "interrupted"])


class Instances(Supervised):
    def test_they_share_a_group_and_are_hit_one_by_one(self):
        kcat = "run: [kcat, -b, $KAFKA_BOOTSTRAP_SERVERS, -G, billing, -X, auto.offset.reset=earliest, -u, orders]"
        rest = (
            "topics: {orders: {partitions: 2}}\nproducers: {shop: {topic: orders, count: 40, every: 500ms, keys: 9}}\n"
            # Between two records: kcat does not print one that comes with the signal.
            "steps: [{at: 12250ms, stop: billing-1}]\n"
            'expect: {billing.processed: ">= 40", billing-1.processed: 1..39, billing-2.processed: 1..39}'
        )
        self.assertTrue(self.outcome(f"billing: {{{kcat}, group: billing, instances: 2}}", rest)["passed"])


class Names(Supervised):
    SERVER = python(
        "import socket\nport = socket.create_server(('', 80))\n"
        "while True: port.accept()[0].send(socket.gethostname().encode())"
    )

    def caller(self, *hosts):
        script = f"import socket\nfor host in {hosts}: print(socket.create_connection((host, 80)).recv(99).decode())"
        return f"app: {{{python(script)}, start: 1s}}"

    def test_a_stand_in_answers_to_its_names(self):
        stand_in = f"bank: {{{self.SERVER}, instances: 2, names: [api.bank.example]}}"
        self.outcome(f"{stand_in}, {self.caller('api.bank.example', 'bank', 'bank-2')}")
        self.assertEqual(self.printed(), ["bank-1", "bank-1", "bank-2"])

    def test_a_miss_is_named_with_its_cure(self):
        for host, words in [
            ("api.bank.example", "app asked for the unknown host 'api.bank.example' (list it under the 'names'"),
            ("localhost", "app connected to localhost:80, where nothing listens (bank is at bank:80)"),
        ]:
            with self.subTest(host):
                result = self.outcome(f"bank: {{{self.SERVER}}}, {self.caller(host)}", status=1)
                self.assertIn(words, result["problems"][0])

    def test_a_probe_fails_nothing(self):
        probe = python("import socket; socket.socket().connect_ex(('localhost', 9092))")
        self.assertIn("the brokers are at $KAFKA_BOOTSTRAP_SERVERS", self.outcome(f"app: {{{probe}}}")["headline"])
