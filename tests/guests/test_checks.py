"""Checks judge the end of a run, once the service has drained."""

import json

from guest_support import GuestTest

SHOP = """
cluster: {brokers: 1, config: {offsets.topic.num.partitions: 1}}
topics: {orders: {}}
"""
FEED = "producers: {feed: {topic: orders, count: 3, value: 'order {id}'}}\n"
KCAT = "kcat -b $KAFKA_BOOTSTRAP_SERVERS"


def shell(script):
    return f"run: [sh, -c, {json.dumps(script)}]"


class Checks(GuestTest):
    def outcome(self, text, *arguments, status=0):
        return self.play(self.write("s.yaml", SHOP + text), *arguments, status=status)

    def test_all_run_in_order_and_a_failure_is_quoted_in_every_report(self):
        failing = shell("seq 100; echo 30 is not 40 >&2; exit 3")
        text = f"checks: {{balance: {{{failing}}}, stock: {{{shell('echo $WORD')}, env: {{WORD: fine}}}}}}"
        result = self.outcome(text, "--junit", "junit.xml", status=1)
        last_lines = "\n".join([*map(str, range(62, 101)), "30 is not 40"])
        self.assertEqual(
            result["checks"],
            [
                {"name": "balance", "passed": False, "output": last_lines},
                {"name": "stock", "passed": True, "output": "fine"},
            ],
        )
        self.assertIn('the check balance exits with status 3, after "30 is not 40"', result["headline"])
        self.assertIn("| 100\n", (self.folder / "junit.xml").read_text())
        self.assertIn("Checked   stock", self.klamm("run", "s.yaml", "--allow-exec", status=1).stdout)

    def test_one_that_hangs_or_crashes_fails(self):
        text = f"checks: {{a: {{run: [sleep, 9999], timeout: 20s}}, b: {{{shell('kill -SEGV $$')}}}}}"
        result = self.outcome(text, status=1)
        self.assertEqual([check["passed"] for check in result["checks"]], [False, False])
        self.assertIn("the check a has not ended in 20 s of simulated time", result["headline"])

    def test_it_is_told_what_was_sent_and_what_was_acked(self):
        text = (
            "producers: {feed: {topic: orders, count: 3, every: 1s}}\n"
            "steps: [{intercept: {api: Produce, nth: 2, do: {error: MESSAGE_TOO_LARGE}}}]\nexpect: {dropped: 1}\n"
            f"checks: {{ids: {{{shell('echo $(cat $KLAMM_SENT) / $(cat $KLAMM_ACKED)')}}}}}"
        )
        self.assertEqual(self.outcome(text)["checks"][0]["output"], "feed-1 feed-2 feed-3 / feed-1 feed-3")

    def test_it_sees_a_programs_folder_once_that_has_come_back_and_caught_up(self):
        reader = shell(f"sleep 8; exec {KCAT} -q -u -G ledger -X auto.offset.reset=earliest orders >> ledger")
        text = (
            f"{FEED}programs: {{app: {{{reader}, restart: always}}}}\n"
            "steps: [{at: 1s, power_off: app}]\nchecks: {ledger: {run: [cat, ledger], in: app}}"
        )
        self.assertEqual(self.outcome(text)["checks"][0]["output"], "order feed-1\norder feed-2\norder feed-3")

    def test_a_relay_that_polls_has_its_time(self):
        self.write(
            "outbox.py",
            "import http.server, os, subprocess, threading, time\n"
            "outbox = []\n"
            "class Handler(http.server.BaseHTTPRequestHandler):\n"
            "    def do_POST(self):\n"
            "        outbox.append(self.rfile.read(int(self.headers['Content-Length'])))\n"
            "        self.send_response(204)\n"
            "        self.end_headers()\n"
            "threading.Thread(target=http.server.HTTPServer(('', 80), Handler).serve_forever).start()\n"
            "time.sleep(60)\n"
            "kcat = ['kcat', '-P', '-b', os.environ['KAFKA_BOOTSTRAP_SERVERS'], '-t', 'orders']\n"
            "subprocess.run(kcat, input=b'\\n'.join(outbox))\n"
            "time.sleep(9999)\n",
        )
        text = (
            "programs: {shop: {run: [python3, outbox.py]}}\n"
            "callers: {web: {post: 'http://shop/', body: '{id}', topic: orders, count: 3}}\n"
            f"checks: {{stored: {{{shell(KCAT + ' -C -q -e -t orders | diff - $KLAMM_ACKED')}}}}}\n"
            "expect: {web.acked: 3}"
        )
        self.assertLess(self.outcome(text)["sim_seconds"], 80)

    def test_a_missing_one_is_refused_before_anything_runs(self):
        self.write("s.yaml", "checks: {sum: {run: [./sum.py]}}")
        self.assertIn("cannot run './sum.py'", self.refusal("run", "s.yaml", "--allow-exec"))
