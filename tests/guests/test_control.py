"""What a real program sees inside the simulation, and what becomes of one that Klamm cannot control."""

import contextlib
import itertools
import json
import os
import pathlib
import signal
import socket
import subprocess
import time

from guest_support import ScriptTest
from support import KLAMM


class Surroundings(ScriptTest):
    def test_clocks_sleeps_and_timed_waits_are_simulated(self):
        script = """
            import asyncio, select, signal, threading, time
            signal.signal(signal.SIGALRM, lambda *_: None)
            for wait in [lambda: time.sleep(86400), lambda: threading.Event().wait(3600),
                         lambda: select.select([], [], [], 60), lambda: select.poll().poll(60_000),
                         lambda: asyncio.run(asyncio.sleep(60)), lambda: (signal.alarm(60), signal.pause())]:
                wait()
                print(time.strftime("%F %T"))
        """
        times = ["00:00:00", "01:00:00", "01:01:00", "01:02:00", "01:03:00", "01:04:00"]
        self.assertEqual(self.output_of(script, "until: 2d"), [f"2025-01-02 {time}" for time in times])

    def test_randomness_and_the_order_of_threads_follow_the_seed(self):
        script = """
            import os, random, threading, time, uuid
            device = open("/dev/urandom", "rb")
            print(random.random(), uuid.uuid4(), hash("a"), device.read(8).hex(), os.getpid(), sep="\\n")
            order = []
            def work(name):
                for _ in range(5):
                    time.sleep(0)
                    order.append(name)
            threads = [threading.Thread(target=work, args=[name]) for name in "abcd"]
            for thread in threads: thread.start()
            for thread in threads: thread.join()
            print("".join(order))
        """
        first, again, other = (self.output_of(script, "", "--seed", seed) for seed in "112")
        self.assertEqual(first, again)
        self.assertEqual([one == two for one, two in zip(first, other)], [False] * 6)
        self.assertEqual(sorted(first[-1]), sorted("abcd" * 5))

    def test_only_simulated_hosts_can_be_reached(self):
        real = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        real.setblocking(False)
        datagrams = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        datagrams.bind(("127.0.0.1", 0))
        datagrams.setblocking(False)
        local = self.enterContext(socket.socket(socket.AF_UNIX))
        local.bind(str(self.folder / "socket"))
        local.listen()
        script = f"""
            import socket
            for attempt in [lambda: socket.create_connection(("broker-1", 9092)),
                            lambda: socket.create_connection({real.getsockname()}),
                            lambda: socket.getaddrinfo("broker-9", 9092), lambda: socket.socket(socket.AF_INET6),
                            lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", {datagrams.getsockname()}),
                            lambda: socket.socket(socket.AF_UNIX).connect("{self.folder}/socket")]:
                try:
                    print(attempt() and socket.gethostname())
                except OSError as error:
                    print(error.strerror)
        """
        unsupported = "Address family not supported by protocol"
        self.assertEqual(
            self.output_of(script),
            ["app", "Connection refused", "Name or service not known", unsupported, "app", "No such file or directory"],
        )
        self.assertRaises(BlockingIOError, datagrams.recv, 1)
        self.assertRaises(BlockingIOError, real.accept)

    def test_programs_can_serve_each_other(self):
        self.write(
            "client.py", "import urllib.request\nprint(len(urllib.request.urlopen('http://app:8080/big').read()))"
        )
        script = """
            import http.server
            open("big", "w").write("x" * 1_000_000)
            http.server.HTTPServer(("", 8080), http.server.SimpleHTTPRequestHandler).handle_request()
        """
        self.assertEqual(self.output_of(script, "  client: {run: [python3, client.py], start: 1s}"), ["1000000"])

    def test_arguments_variables_and_input_reach_a_program_behind_a_wrapper(self):
        wrapper = self.write("in a folder/wrap", '#!/usr/bin/env sh\nexec python3 "$@"\n')
        (self.folder / wrapper).chmod(0o755)
        self.write(
            "in a folder/app.py",
            "import os, sys\nprint(sys.argv[1:], os.getenv('MODE'), os.getenv('SECRET'), list(sys.stdin))",
        )
        program = (
            "run: [./wrap, app.py, -b=$KAFKA_BOOTSTRAP_SERVERS, $HOME;ls], env: {MODE: 7}, input: {count: 2, size: 7}"
        )
        scenario = self.write(
            "in a folder/s.yaml", f"cluster: {{brokers: 1}}\nprograms: {{app: {{{program}}}}}\nexpect: {{dropped: 2}}"
        )
        self.play(scenario, env={**os.environ, "SECRET": "x"})
        self.assertEqual(self.printed(), [r"['-b=broker-1:9092', '$HOME;ls'] 7 None ['app-1  \n', 'app-2  \n']"])


class Faults(ScriptTest):
    def test_the_folder_is_fresh_and_survives_all_but_a_wipe(self):
        script = """
            import os, signal, sys, time
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(print("asked to stop")))
            print(len(os.listdir()), os.getcwd())
            open(str(time.time()), "w")
            os.sync()
            time.sleep(60)
        """
        steps = "".join(f"  - {{after: 2s, {verb}: app, for: 1s}}\n" for verb in ["kill", "stop", "power_off", "wipe"])
        temporary = self.folder / "tmp"
        temporary.mkdir()
        self.play(self.scenario(script, "steps:\n" + steps), env={**os.environ, "TMPDIR": str(temporary)})
        self.assertEqual(self.printed(), ["0 ~", "1 ~", "asked to stop", "2 ~", "3 ~", "0 ~"])
        self.assertEqual(list(temporary.iterdir()), [])

    def test_a_pause_freezes_it_and_a_skew_moves_its_calendar(self):
        script = """
            import time
            for _ in range(4):
                time.sleep(2)
                print(time.strftime("%T"))
        """
        steps = "steps: [{at: 3s, pause: app, for: 10s}, {at: 14s, skew_clock: {host: app, by: 1h}}]"
        self.assertEqual(self.output_of(script, steps), ["00:00:02", "00:00:13", "01:00:15", "01:00:17"])

    def test_a_skip_is_waited_out(self):
        script = """
            import time
            for tick in range(600): time.sleep(1)
            print(time.strftime("%T"))
        """
        self.assertEqual(self.output_of(script, "steps: [{skip: 11m}]"), ["00:10:00"])

    def test_disk_faults_reach_its_files(self):
        script = """
            import os, time
            file = os.open("state", os.O_CREAT | os.O_WRONLY)
            for _ in range(4):
                time.sleep(10)
                try:
                    os.write(file, b"x")
                    print(time.strftime("%T"))
                except OSError as error:
                    print(error.strerror)
        """
        steps = """steps:
          - {at: 15s, fill_disk: app, for: 10s}
          - {at: 26s, fail_disk: app, for: 10s}
          - {at: 37s, slow_disk: {host: app, latency: 2s}, for: 4s}"""
        self.assertEqual(
            self.output_of(script, steps), ["00:00:10", "No space left on device", "Input/output error", "00:00:42"]
        )


class Misbehaviour(ScriptTest):
    def test_each_kind_is_named_with_its_seed(self):
        cases = {
            "import ctypes; ctypes.string_at(1)": "app crashes with SIGSEGV",
            "import os; os.abort()": "app crashes with SIGABRT",
            "import missing": 'before it has reached for a broker, with status 1, after "ModuleNotFoundError',
            "while True: pass": "app spins",
            "import os\nwhile True: os.write(1, bytes(4_000_000))": "app prints past the limit",
            f"open('{self.folder}/fifo')": "app blocks in open()",
        }
        os.mkfifo(self.folder / "fifo")
        for script, words in cases.items():
            with self.subTest(script):
                problem = self.problem_of(script, "watchdog: 1s")
                self.assertIn(words, problem)
                self.assertRegex(problem, r"^s.yaml:3:3: at 0.\d+ s of seed 7")

    def test_an_exit_with_an_error_fails_unless_it_is_expected(self):
        script = """
            import os, socket
            host, port = os.environ["KAFKA_BOOTSTRAP_SERVERS"].split(":")
            socket.create_connection((host, int(port)))
            raise KeyError("x")
        """
        self.assertIn('app exits with status 1, after "KeyError', self.problem_of(script))
        self.play(self.scenario(script, "expect: {exits: 1}"))

    def test_a_deadlock_is_no_pass(self):
        script = "import threading; lock = threading.Lock(); lock.acquire(); lock.acquire()"
        self.assertIn("app has not exited in 10 min", self.problem_of(script))

    def test_one_that_ignores_sigterm_is_named(self):
        script = "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(10**6)"
        result = self.play(self.scenario(script, "steps: [{at: 1s, stop: app, for: 1s}]"), status=1)
        self.assertIn("app has not exited 10 min after SIGTERM", result["problems"][0])

    def test_ids_in_colour_count(self):
        kcat = r'run: [kcat, -b, $KAFKA_BOOTSTRAP_SERVERS, -o, beginning, -f, "\e[32m%s\e[0m\n", -G, g, t], group: g'
        text = f"topics: {{t: {{}}}}\nproducers: {{p: {{topic: t, count: 5}}}}\nprograms: {{app: {{{kcat}}}}}"
        self.assertEqual(self.play(self.write("s.yaml", text))["counts"]["processed"], 5)
        self.assertIn("\x1b[32mp-1", self.printed()[0])

    def test_fuzz_blames_the_program(self):
        scenario = self.scenario("import os, random\nif random.random() < 0.3: os.abort()")
        summary = json.loads(
            self.klamm("fuzz", scenario, "--allow-exec", "--seeds", "10", "--json", "-", status=1).stdout
        )
        self.assertEqual([failure["kind"] for failure in summary["failures"]], ["program"])
        self.assertLess(summary["seeds_failed"], 10)
        self.assertIn("SIGABRT", self.play(summary["failures"][0]["file"], status=1)["problems"][0])

    def test_check_determinism_shows_the_first_difference(self):
        self.play(self.scenario("import time; print(time.time())"), "--check-determinism")
        leak = "import os\nprint('same')\nprint('real time', os.stat(__file__).st_ctime_ns)\nos.utime(__file__)"
        problem = self.play(self.scenario(leak), "--check-determinism", status=1)["problems"][0]
        self.assertRegex(
            problem, r"two runs of seed 1 differ, first at event \d+: .*real time \d+.* and the second .*real time \d+"
        )

    def test_a_group_that_cannot_be_judged_fails_the_run(self):
        self.assertIn("app never began to read", self.problem_of("pass", "group: g"))
        kcat = "run: [kcat, -b, $KAFKA_BOOTSTRAP_SERVERS, -X, auto.offset.reset=earliest, -G, other, t], group: g"
        scenario = self.write(
            "s.yaml", f"topics: {{t: {{}}}}\nproducers: {{p: {{topic: t}}}}\nprograms: {{app: {{{kcat}}}}}"
        )
        self.assertIn("joins the group 'other', but its 'group' says 'g'", self.play(scenario, status=1)["problems"][0])

    def test_a_group_that_the_file_does_not_name_is_said_to_be_unjudged(self):
        kcat = "run: [kcat, -b, $KAFKA_BOOTSTRAP_SERVERS, -G, g, t]"
        scenario = self.write("s.yaml", f"topics: {{t: {{}}}}\nprograms: {{app: {{{kcat}}}}}\nuntil: 10s")
        line = self.klamm("run", scenario, "--allow-exec").stdout.splitlines()[0]
        self.assertIn("what app read is not judged", line)

    def test_what_only_the_program_knows_is_not_counted(self):
        result = self.play(self.scenario("input()", "expect: {dropped: 1, failed: 0}", "input: {count: 1}"), status=1)
        self.assertEqual([result["counts"][name] for name in ("sent", "dropped", "failed")], [1, 1, None])
        self.assertIn("'failed' cannot be known", result["problems"][0])

    def test_no_process_outlives_klamm(self):
        os.mkfifo(self.folder / "fifo")
        script = f"""
            import os, time
            if os.fork() == 0:
                os.setsid()
                time.sleep(10**6)
            time.sleep(1)
            open("{self.folder}/started", "w")
            open("{self.folder}/fifo")
        """
        scenario = self.scenario(script, keys=f"watchdog: 1m, env: {{MARK: {self.folder}}}")
        temporary = self.folder / "tmp"
        temporary.mkdir()
        for command, ending in itertools.product([["run"], ["fuzz", "--jobs=1"]], [signal.SIGKILL, signal.SIGINT]):
            with self.subTest(command=command, ending=ending):
                (self.folder / "started").unlink(missing_ok=True)
                arguments = [KLAMM, *command, scenario, "--allow-exec"]
                environment = {**os.environ, "TMPDIR": str(temporary)}
                with subprocess.Popen(arguments, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL) as klamm:
                    try:
                        self.wait_until((self.folder / "started").exists)
                        self.assertEqual(len(processes_with(f"MARK={self.folder}")), 2)
                    finally:
                        klamm.send_signal(ending)
                self.wait_until(lambda: not processes_with(f"MARK={self.folder}"))
                self.assertEqual(list(temporary.iterdir()), [])

    def wait_until(self, condition):
        give_up = time.monotonic() + 100
        while not condition():
            self.assertLess(time.monotonic(), give_up)
            time.sleep(0.05)


def processes_with(variable):
    found = []
    for environment in pathlib.Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if variable.encode() in environment.read_bytes().split(b"\0"):
                found.append(environment.parent.name)
    return found


class Refusals(ScriptTest):
    def test_nothing_starts_without_allow_exec(self):
        scenario = self.scenario(f"open('{self.folder}/started', 'w')")
        for command in ["run", "fuzz"]:
            self.assertRegex(self.refusal(command, scenario), r"^s.yaml:3:3: .*--allow-exec")
        self.assertNotIn("started", self.files())
        self.assertIn("--allow-exec", self.play(scenario)["replay"])
        self.assertIn("started", self.files())

    def test_what_cannot_be_controlled_is_sent_to_serve(self):
        self.write("musl.c", "int main(void) { return 0; }\n")
        self.compile("musl", "-Wl,--dynamic-linker=/lib/ld-musl-x86_64.so.1")
        (self.folder / self.write("script", f"#!{self.folder}/musl\n")).chmod(0o755)
        for name, words in {"musl": "another C library", "script": "its interpreter"}.items():
            with self.subTest(name):
                scenario = self.write("s.yaml", f"programs: {{app: {{run: [./{name}]}}}}")
                self.assertRegex(self.refusal("run", scenario, "--allow-exec"), f"{words}.*'klamm serve'")
        self.assertRegex(self.problem_of(f"import os; os.execv('{self.folder}/musl', ['m'])"), "glibc.*'klamm serve'")

    def test_slips_are_named(self):
        self.write("plain.txt", "")
        for program, words in {
            "{run: python3 app.py}": "no shell runs",
            "{run: []}": "name the program",
            "{run: [no-such-program]}": "neither in $PATH nor in",
            "{run: [./plain.txt]}": "is not executable",
            "{run: [cat], output: t}": "only with 'group'",
            "{run: [cat], env: {LD_PRELOAD: x}}": "not supported",
            "{run: [cat], input: {cuont: 1}}": "'count'",
        }.items():
            with self.subTest(program):
                self.assertIn(
                    words, self.refusal("run", self.write("s.yaml", f"programs: {{app: {program}}}"), "--allow-exec")
                )
