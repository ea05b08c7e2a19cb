"""The kernel that a real program meets: processes, sockets, timers, files, and nothing of the real machine."""

import json
import os
import re
import shlex
import shutil
import subprocess
import unittest

from guest_support import ScriptTest
from support import KLAMM


class Processes(ScriptTest):
    def shell_output(self, script, rest=""):
        self.write("app.sh", script)
        self.play(self.write("s.yaml", f"cluster: {{brokers: 1}}\nprograms:\n  app: {{run: [bash, app.sh]}}\n{rest}"))
        return self.printed()

    def test_a_shell_has_pipes_jobs_and_redirections(self):
        script = """
            yes | head -2 | tr y n | paste -s
            exec 3>&1
            (sleep 60; echo late >&3; exit 7) & wait $!
            echo "$? $(date +%T)"
            sleep 1d & kill $!; wait $!; echo $?
            cat <(echo inner) - <<< here
            printf '#!/bin/sh\\necho "$1" $(env -i date +%%Y)' > made; chmod +x made; ./made script
            cp /bin/echo copy; ./copy binary
            mkdir -p a/b; ln -s a/b link; echo deep > link/f; mv a c; cat c/b/f; rm -r c; ls
        """
        self.assertEqual(
            self.shell_output(script),
            ["n\tn", "late", "7 00:01:00", "143", "inner", "here", "script 2025", "binary", "deep", "copy  link  made"],
        )

    def test_a_stop_reaches_the_program_behind_a_wrapper_that_dies_of_it(self):
        script = """sh -c 'trap "sleep 2; date +%T; exit" TERM; while :; do sleep 1; done'; echo never"""
        self.assertEqual(self.shell_output(script, "steps: [{at: 4500ms, stop: app}]"), ["00:00:07"])

    def test_processes_share_memory_semaphores_and_locks(self):
        script = """
            import fcntl, multiprocessing, time
            total = multiprocessing.Value("i")
            def add():
                for _ in range(20):
                    with total.get_lock():
                        before = total.value
                        time.sleep(0.01)
                        total.value = before + 1
                with open("lock", "w") as file:
                    fcntl.lockf(file, fcntl.LOCK_EX)
                    time.sleep(10)
            workers = [multiprocessing.get_context("fork").Process(target=add) for _ in range(3)]
            for worker in workers: worker.start()
            for worker in workers: worker.join()
            print(total.value, time.strftime("%T"))
        """
        self.assertEqual(self.output_of(script), ["60 00:00:30"])

    def test_a_static_program_has_timerfds_signalfds_and_its_own_clocks(self):
        self.write(
            "static.c",
            """
            #include <poll.h>
            #include <signal.h>
            #include <stdio.h>
            #include <sys/signalfd.h>
            #include <sys/timerfd.h>
            #include <time.h>
            #include <unistd.h>
            #include <x86intrin.h>
            int main(void) {
              sigset_t term;
              sigemptyset(&term);
              sigaddset(&term, SIGTERM);
              sigprocmask(SIG_BLOCK, &term, 0);
              struct pollfd both[] = {{timerfd_create(CLOCK_MONOTONIC, 0), POLLIN, 0},
                                      {signalfd(-1, &term, 0), POLLIN, 0}};
              timerfd_settime(both[0].fd, 0, &(struct itimerspec){{2, 0}, {1, 0}}, 0);
              const unsigned long long began = __rdtsc();
              sleep(6);
              unsigned long ticks;
              while (poll(both, 2, -1) > 0 && !both[1].revents && read(both[0].fd, &ticks, sizeof ticks) > 0)
                printf("%lu at %ld\\n", ticks, time(0) % 60);
              struct signalfd_siginfo info;
              if (read(both[1].fd, &info, sizeof info) < 0) return 1;
              printf("signal %u after %llu s, %ld s of CPU\\n", info.ssi_signo, (__rdtsc() - began) / 1000000000,
                     clock() / CLOCKS_PER_SEC);
            }
            """,
        )
        for linking in ["-static", "-static-pie"]:
            with self.subTest(linking):
                self.compile("static", linking)
                self.play(self.write("s.yaml", "programs: {app: {run: [./static]}}\nsteps: [{at: 8500ms, stop: app}]"))
                self.assertEqual(self.printed(), ["3 at 6", "1 at 7", "signal 15 after 8 s, 0 s of CPU"])


class Sockets(ScriptTest):
    def test_unix_sockets_and_their_timeouts(self):
        script = """
            import os, socket, struct, time
            for name in ["path", "\\0abstract"]:
                server = socket.create_server(name, family=socket.AF_UNIX)
                if os.fork() == 0:
                    client = socket.socket(socket.AF_UNIX)
                    client.connect(name)
                    time.sleep(5)
                    client.sendall(bytes(1_000_000))
                    os._exit(0)
                peer, _ = server.accept()
                peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 3, 0))
                try:
                    peer.recv(1)
                except BlockingIOError:
                    print(time.strftime("%T"), len(peer.makefile("rb").read()))
            print(os.listdir())
        """
        self.assertEqual(self.output_of(script), ["00:00:03 1000000", "00:00:08 1000000", "['path']"])

    def test_a_descriptor_crosses_a_unix_socket(self):
        script = """
            import os, socket
            near, far = socket.socketpair()
            if os.fork() == 0:
                reading, writing = os.pipe()
                os.write(writing, b"through")
                near.send(b"first")
                socket.send_fds(near, [b"second"], [reading])
                os._exit(0)
            os.wait()
            print(socket.recv_fds(far, 5, 1)[:2])
            text, [descriptor], *_ = socket.recv_fds(far, 100, 1)
            print(text, os.read(descriptor, 100), os.read(descriptor, 100))
        """
        self.assertEqual(self.output_of(script), ["(b'first', [])", "b'second' b'through' b''"])

    def test_a_half_closed_connection_still_carries_the_answer(self):
        self.write(
            "server.py",
            "import socket\npeer, _ = socket.create_server(('', 7)).accept()\npeer.sendall(peer.makefile('rb').read())",
        )
        script = """
            import socket, time
            time.sleep(1)
            peer = socket.create_connection(("echo", 7))
            peer.sendall(bytes(300_000))
            peer.shutdown(socket.SHUT_WR)
            print(len(peer.makefile("rb").read()))
        """
        self.assertEqual(self.output_of(script, "  echo: {run: [python3, server.py]}"), ["300000"])

    def test_only_its_own_host_reaches_a_socket_on_loopback(self):
        script = """
            import socket, time
            server = socket.create_server(("127.0.0.1", 80))
            print([socket.socket().connect_ex((host, 80)) == 0 for host in ["localhost", "app"]])
            time.sleep(10**6)
        """
        result = self.play(self.scenario(script, "callers: {web: {get: 'http://app/', count: 1}}"), status=1)
        self.assertEqual(self.printed(), ["[True, False]"])
        self.assertIn("app listens on 127.0.0.1:80, which no other host can reach", " ".join(result["problems"]))

    def test_an_interception_takes_only_what_goes_to_a_broker(self):
        script = """
            import socket, time
            server = socket.create_server(("", 5432))
            time.sleep(1)
            socket.create_connection(("app", 5432)).send(b"P\\0\\0\\0\\0\\3like Metadata")
            print(server.accept()[0].recv(100)[6:])
        """
        steps = "steps: [{intercept: {api: Metadata, from: app, do: drop-request}, for: 5s, optional: true}]"
        self.assertEqual(self.output_of(script, steps), ["b'like Metadata'"])

    def test_keepalive_finds_a_peer_that_is_gone(self):
        script = """
            import socket, time
            peer = socket.create_connection(("broker-1", 9092))
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in [(socket.TCP_KEEPIDLE, 10), (socket.TCP_KEEPINTVL, 5), (socket.TCP_KEEPCNT, 3)]:
                peer.setsockopt(socket.IPPROTO_TCP, option, value)
            try:
                peer.recv(1)
            except OSError as error:
                print(time.strftime("%T"), error.strerror)
        """
        for lasts, words in {"1m": "00:00:35 Connection timed out", "12s": "00:00:25 Connection reset by peer"}.items():
            with self.subTest(lasts):
                self.assertEqual(
                    self.output_of(script, f"steps: [{{at: 12s, power_off: broker-1, for: {lasts}}}]"), [words]
                )


class PowerLoss(ScriptTest):
    SCRIPT = """
        import mmap, os, time
        names = ["old", "synced", "overwritten", "mapped", "flushed", "renamed", "unsynced"]
        if os.path.exists("old"):
            print(*(open(name).read() or "empty" if os.path.exists(name) else "missing" for name in names))
            raise SystemExit
        def write(name, text, syncs, mode="w"):
            with open(name, mode) as file:
                print(text, file=file, end="", flush=True)
                if syncs: os.fsync(file.fileno())
        write("old", "new", False)
        time.sleep(35)
        for name in ["overwritten", "mapped", "flushed", "draft"]: write(name, "old", True)
        write("synced", "new", True)
        for name in ["flushed", "mapped"]:
            pages = mmap.mmap(os.open(name, os.O_RDWR), 0)
            pages[:] = b"new"
            if name == "flushed": pages.flush()
        write("overwritten", "new", False, "r+")
        os.rename("draft", "renamed")
        write("unsynced", "new", False)
        time.sleep(60)
    """

    def survivors(self, verb, seed):
        return self.output_of(self.SCRIPT, f"steps: [{{at: 40s, {verb}: app, for: 1s}}]", "--seed", str(seed))[
            0
        ].split()

    def test_a_kill_keeps_everything(self):
        self.assertEqual(self.survivors("kill", 1), ["new", "new", "new", "new", "new", "old", "new"])

    def test_a_power_loss_keeps_what_was_synced_and_some_of_the_rest(self):
        outcomes = [set(each) for each in zip(*(self.survivors("power_off", seed) for seed in range(1, 25)))]
        either = {"old", "new"}
        self.assertEqual(outcomes[:6], [{"new"}, {"new"}, either, either, {"new"}, {"old", "missing"}])
        self.assertLessEqual({"missing", "empty"}, outcomes[6])


class Machine(ScriptTest):
    def test_every_machine_looks_the_same(self):
        script = """
            import getpass, os, pwd, resource, socket
            user = pwd.getpwuid(os.getuid()).pw_name
            print(os.cpu_count(), os.sysconf("SC_PHYS_PAGES") >> 18, user, getpass.getuser())
            print(os.path.exists("/proc/1"), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, __file__)
            print(socket.if_nameindex(), os.environ["KLAMM_FOLDER"])
            open("made", "w").close()
            names = os.path.dirname(__file__) + "/names"
            print(int(os.stat("made").st_mtime), int(os.stat(names).st_mtime), os.listdir(names))
        """
        for name in "bca":
            self.write(f"names/{name}", "")
        self.assertEqual(
            self.output_of(script),
            ["1 4 app app", "False 0 ./app.py", "[(1, 'lo'), (2, 'eth0')] .", "1735689600 1733011200 ['a', 'b', 'c']"],
        )

    def test_the_folder_and_its_other_files_leave_no_mark(self):
        script = """
            import asyncio, concurrent.futures, os
            class Thing:
                def __init__(self, number): self.number = number
            print([thing.number for thing in {Thing(number) for number in range(50)}], len(__file__))
            with concurrent.futures.ThreadPoolExecutor(4) as pool:
                for number in range(20): pool.submit(print, number)
            print(open(os.path.dirname(__file__) + "/../shared").read())
        """
        hashes = set()
        for count, folder in enumerate(["a/b", "a/much/longer name", "c/d"]):
            (self.folder / folder).mkdir(parents=True)
            self.scenario(script)
            for name in ["s.yaml", "app.py"]:
                self.write(f"{folder}/{name}", (self.folder / name).read_text())
            self.write(f"{folder}/../shared", "above")
            for number in range(count * 7):
                self.write(f"{folder}/unrelated_{number}.py", "")
            hashes.add(self.play(f"{folder}/s.yaml")["trace_hash"])
        self.assertEqual(len(hashes), 1)
        self.assertEqual(self.printed()[-1], "above")

    def play_with_refused(self, refused, scenario, status=0):
        """As in a container, whose seccomp profile answers some calls with EPERM."""
        self.write(
            "confine.c",
            """
            #include <linux/filter.h>
            #include <linux/seccomp.h>
            #include <sys/prctl.h>
            #include <sys/syscall.h>
            #include <unistd.h>
            #define REFUSE(call) \\
              BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1),
            int main(int count, char** words) {
              struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_ABS, 0), REFUSED BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
              struct sock_fprog filter = {sizeof code / sizeof *code, code};
              if (count < 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, 2, &filter)) return 99;
              return execv(words[1], words + 1);
            }
            """,
        )
        self.compile("confine", "-DREFUSED=" + " ".join(f"REFUSE({call})" for call in refused))
        command = ["./confine", KLAMM, "run", scenario, "--allow-exec", "--json", "-"]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, status, run.stderr)
        return json.loads(run.stdout)

    def test_a_container_gives_the_same_trace_or_is_told_what_it_lacks(self):
        scenario = self.scenario("import subprocess\nprint(object(), subprocess.check_output('date'))")
        refused = ["personality", "ptrace", "unshare", "mount", "process_vm_readv", "userfaultfd", "kcmp"]
        self.assertEqual(self.play_with_refused(refused, scenario)["trace_hash"], self.play(scenario)["trace_hash"])
        self.assertIn("Syscall User Dispatch", self.play_with_refused(["prctl"], scenario, status=1)["problems"][0])


class Debugging(ScriptTest):
    def test_slips_are_named(self):
        scenario = self.scenario("pass")
        for point, words in {"app": "HOST@TIME", "ap@1s": "no host 'ap'", "broker-1@0s": "no program runs"}.items():
            with self.subTest(point):
                self.assertIn(words, self.refusal("run", scenario, "--allow-exec", "--break", point))

    @unittest.skipUnless(shutil.which("gdb"), "needs gdb")
    def test_gdb_sees_every_thread_and_stops_at_a_breakpoint(self):
        self.write(
            "app.c",
            """
            #include <pthread.h>
            #include <stdio.h>
            #include <unistd.h>
            void bill(int order) { printf("%d\\n", order); }
            void* idle(void* nothing) { sleep(100); return nothing; }
            int main(void) {
              pthread_t thread;
              pthread_create(&thread, 0, idle, 0);
              for (int order = 0; order < 10; ++order, sleep(1)) bill(order);
            }
            """,
        )
        scenario = self.write("s.yaml", "programs: {app: {run: [./app]}}")
        for linking in ["-pie", "-static"]:
            with self.subTest(linking):
                self.compile("app", "-g", linking)
                command = [KLAMM, "run", scenario, "--allow-exec", "--break", "app@4500ms", "--json", "-"]
                pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
                with subprocess.Popen(command, cwd=self.folder, text=True, **pipes) as klamm:
                    klamm.stderr.readline()
                    attach = shlex.split(klamm.stderr.readline(), comments=True)
                    go_on = f"shell echo > /proc/{os.getpid()}/fd/{klamm.stdin.fileno()}"
                    orders = ["thread apply all bt", "break bill", go_on, "continue", "detach"]
                    arguments = [*attach, "-batch", *(word for order in orders for word in ("-ex", order))]
                    seen = subprocess.run(arguments, capture_output=True, text=True, timeout=60, check=False)
                    result, _ = klamm.communicate(timeout=60)
                self.assertRegex(seen.stdout, r"in idle \(", seen.stderr)
                self.assertRegex(seen.stdout, r"in main \(")
                self.assertIn("bill (order=5)", seen.stdout)
                self.assertEqual(re.search(r'"trace_hash": "(\w+)"', result)[1], self.play(scenario)["trace_hash"])
