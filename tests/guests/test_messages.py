"""What reports say of a program that fails, and what they keep to themselves."""

import json
import signal
import subprocess
import time
from pathlib import Path

from guest_support import GuestTest
from support import KLAMM

CLUSTER = "cluster: {brokers: 1}\n"
REPORTS = ("--json", "r.json", "--junit", "r.xml", "--html", "r.html")
LEAKY = """
programs:
  p:
    run: [sh, -c, 'echo "no login with $STRIPE_KEY, $1, tok777x or s3cr3tpw in mode $SORT_KEY" >&2; exit 1',
          --password, flag5ecret]
    env: {STRIPE_KEY: sk_live_abc, URL: 'redis://:s3cr3tpw@db/0', SORT_KEY: id}
callers: {web: {get: 'http://p/?sig=qsecret99', headers: {Authorization: Bearer tok777x}, count: 1}}
checks: {c: {run: [sh, -c, 'echo cannot reach pg://u:other9pw@db qsecret99 password=hunter2; exit 1']}}
"""
SECRETS = "sk_live_abc|s3cr3tpw|tok777x|flag5ecret|qsecret99|other9pw|hunter2"


class Messages(GuestTest):
    def program(self, run, keys="", rest=""):
        return self.write("s.yaml", f"{CLUSTER}programs: {{p: {{run: {json.dumps(run)}, {keys}}}}}\n{rest}")

    def headline(self, run, keys="", rest=""):
        return self.play(self.program(run, keys, rest), status=1)["headline"]

    def refused(self, run):
        return self.refusal("run", self.program(run), "--allow-exec")

    def assert_no_secret_in(self, *files):
        for name in files:
            self.assertNotRegex((self.folder / name).read_text(), SECRETS, name)

    def test_no_report_of_a_run_has_a_secret(self):
        text = self.klamm("run", self.write("s.yaml", CLUSTER + LEAKY), "--allow-exec", *REPORTS, status=1).stdout
        self.assertIn('after "no login with ***, ***, *** or *** in mode id"', text)
        self.assertIn("cannot reach pg://***@db *** password=***", text)
        self.assertNotRegex(text, SECRETS)
        self.assert_no_secret_in("r.json", "r.xml", "r.html")

    def test_only_the_plans_that_replay_keep_secrets(self):
        scenario = self.write("s.yaml", CLUSTER + LEAKY)
        done = self.klamm("fuzz", scenario, "--allow-exec", "--seeds", "1", "--no-shrink", *REPORTS, status=1)
        self.klamm("merge", "r.json", "--out", "merged", "--html", "merged.html", status=1)
        self.assertNotRegex(done.stdout, SECRETS)
        self.assert_no_secret_in("r.xml", "r.html", "merged.html")
        self.assertIn("STRIPE_KEY", (self.folder / "merged.html").read_text())
        self.assertIn("sk_live_abc", next((self.folder / "merged").glob("*.yaml")).read_text())

    def test_a_command_in_one_word_is_to_be_split(self):
        refusal = self.refused(["psql postgres://u:s3cr3tpw@db/app"])
        self.assertIn("split its words, as in run: [psql, ...]", refusal)
        self.assertNotRegex(refusal, SECRETS)

    def test_last_words_name_the_error(self):
        cases = {
            "TypeError: no url": "throw new Error(x)\n^\n\nTypeError: no url\n    at f (a.js)\n\nNode.js v20",
            "panic: no url": "panic: no url\n\ngoroutine 1 [running]:\nmain.onError(0x1, 0x2)\n\ta.go:3\nmain.main()",
            "Caused by: a.IOException": "Exception in thread main\n\tat a\nCaused by: a.IOException\n\t... 3 more",
            "a.Gone: b": "KeyError: 1\nanother exception occurred:\nTraceback (most recent call last):\n  f\na.Gone: b",
        }
        for words, output in cases.items():
            self.write("out.txt", output + "\n")
            self.assertIn(f'after "{words}"', self.headline(["sh", "-c", "cat $0 >&2; exit 1", "out.txt"]))
        self.assertIn('after "bye"', self.headline(["sh", "-c", "echo an error; sleep 2; echo bye; exit 1"]))

    def test_a_failed_start_names_what_it_may_have_missed(self):
        self.write("lo.py", "")
        self.assertIn(f"there is no 'srv.sh' in {self.folder}", self.headline(["sh", "srv.sh"]))
        self.assertIn("there is no 'bin/srv' in", self.headline(["sh", "bin/srv"], "restart: always"))
        self.assertIn("env: {PYTHONPATH: $KLAMM_FOLDER}", self.headline(["python3", "-m", "lo"]))
        self.assertNotIn(str(self.folder), self.headline(["false", "lo.py", "10.0.0.1", "com.example.Main"]))

    def test_that_a_service_never_listened_comes_first(self):
        callers = "callers: {web: {get: 'http://p:8080/', count: 1}}"
        self.assertIn("p never listened on port 8080", self.headline(["sleep", "9999"], rest=callers))

    def test_a_script_with_crlf_needs_lf(self):
        (self.folder / "a.sh").write_bytes(b"#!/bin/sh\r\n")
        (self.folder / "a.sh").chmod(0o755)
        refusal = self.refused(["./a.sh"])
        self.assertIn("LF line endings", refusal)
        self.assertNotIn("klamm serve", refusal)

    def test_a_break_names_the_instances(self):
        scenario = self.program(["true"], "instances: 2")
        self.assertIn("name p-1 or p-2", self.refusal("run", scenario, "--allow-exec", "--break", "p@1s"))

    def test_failed_calls_are_no_failed_sends(self):
        callers = "callers: {web: {get: 'http://p:8000/missing', count: 2}}"
        scenario = self.program(["python3", "-m", "http.server"], rest=callers)
        done = self.klamm("fuzz", scenario, "--allow-exec", "--seeds", "1", "--no-shrink", status=1)
        self.assertIn("2 failed calls in 1 seed", done.stdout)

    def test_an_interrupt_that_arrives_twice_still_reports(self):
        command = [KLAMM, "fuzz", self.program(["sleep", "1"]), "--allow-exec", "--jobs", "1", "--time", "30s"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True) as fuzz:
            children = Path(f"/proc/{fuzz.pid}/task/{fuzz.pid}/children")
            while fuzz.poll() is None and not children.read_text():
                time.sleep(0.01)
            for _ in range(2):
                fuzz.send_signal(signal.SIGINT)
                time.sleep(0.001)
            self.assertIn("interrupted", fuzz.communicate(timeout=30)[0])
