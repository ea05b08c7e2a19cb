"""Callers make HTTP calls, and hold a service to each 2xx answer."""

import json
import shutil

from guest_support import GuestTest
from support import ROOT

CLUSTER = """
cluster: {brokers: 1, config: {offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1}}
topics: {orders: {}, audit: {}}
settle: 40s
"""
WEB = (
    """callers: {web: {post: "http://shop/orders", body: '{"id": "{id}"}', topic: orders, count: %d, every: 100ms}}\n"""
)

# Answers call N with the Nth reply, a few bytes at a time. It hangs up only where nothing else would end the body.
REPLIER = """
import socket, sys, threading, time
def reply(peer):
    request = peer.recv(9999).decode()
    print(repr(request))
    answer = REPLIES[int(request.split()[1].split("-")[1]) - 1]
    for at in range(0, len(answer), 7):
        peer.sendall(answer[at : at + 7].encode())
        time.sleep(0.001)
    if not answer.startswith(("HTTP/1.0", "SSH")):
        peer.recv(1)
    peer.close()
server = socket.create_server(("", 8080))
while True:
    threading.Thread(target=reply, args=[server.accept()[0]]).start()
"""


class CallersTest(GuestTest):
    def shop(self, way, more="", count=10, keys="", cluster=CLUSTER, status=0):
        shutil.copy(ROOT / "tests/guests/small_shop.py", self.folder)
        programs = f"programs:\n  shop: {{run: [python3, small_shop.py, {way}]{keys}}}\n"
        return self.play(self.write("s.yaml", cluster + WEB % count + programs + more), status=status)

    def assert_counts(self, result, **counts):
        self.assertEqual({name: result["counts"][name] for name in counts}, counts)

    def finding(self, result, kind):
        (finding,) = (each for each in result["findings"] if each["kind"] == kind)
        return finding


class Promises(CallersTest):
    def test_a_call_counts_once_however_many_topics_and_instances_it_meets(self):
        more = "expect: {web.acked: 10, orders.acked: 10, audit.acked: 10, shop.acked: 20}"
        result = self.shop("waits", more, keys=", instances: 2")
        self.assert_counts(result, sent=10, acked=10, failed=0, lost=0, dropped=0, duplicated=0, ghosts=0)

    def test_an_answer_before_the_send_is_lost_with_the_process(self):
        result = self.shop("lingers", "steps: [{when: web.acked >= 5, kill: shop, for: 1s}]", status=1)
        self.assert_counts(result, sent=10, acked=5, failed=5, lost=5, unnoticed=5, dropped=0, violations=0)
        lost = self.finding(result, "lost")
        self.assertEqual((lost["mechanism"], lost["records"]), ("answered-unsent", [f"web-{n}" for n in range(1, 6)]))
        self.assertRegex(lost["cause"], "shop answered web-1 with 201 at .*never sent to orders; shop was killed at")
        self.assertIn("outbox", lost["advice"])
        quotes = [line["text"] for line in result["story"] if "quotes" in line]
        self.assertRegex(quotes[0], "web calls POST http://shop:80/orders for web-1, and after .* gets 201")
        self.assertEqual(quotes[1:3], ["shop prints: took web-1", "shop prints: took web-5"])

    def test_a_send_that_fails_is_a_loss_only_if_the_caller_was_told_otherwise(self):
        refusal = "steps: [{intercept: {api: Produce, times: 2, do: {error: INVALID_RECORD}}}]"
        result = self.shop("hurries", refusal, count=1, status=1)
        self.assert_counts(result, lost=1, dropped=1)
        self.assertIn("sent it to orders", self.finding(result, "lost")["cause"])
        self.assertIn("met INVALID_RECORD and was not stored", self.finding(result, "lost")["cause"])
        result = self.shop("waits", "steps: [{when: web.acked >= 5, isolate: broker-1}, {after: 1s, kill: shop}]")
        self.assert_counts(result, sent=10, acked=5, failed=5, lost=0, dropped=0)

    def test_an_aborted_transaction_keeps_nothing(self):
        cluster = CLUSTER.replace("}}\n", ", transaction.state.log.min.isr: 1}}\n", 1)
        lost = self.finding(self.shop("aborts", count=3, cluster=cluster, status=1), "lost")
        self.assertEqual((lost["mechanism"], lost["records"]), ("answered-unstored", ["web-2"]))
        self.assertIn("in a transaction that never committed", lost["cause"])

    def test_an_outbox_may_send_late_twice_and_in_bulk(self):
        result = self.shop(
            "outbox", "steps: [{when: web.acked >= 10, kill: shop, for: 1s}, {at: 30s, kill: shop, for: 1s}]"
        )
        self.assert_counts(result, sent=10, acked=10, lost=0, dropped=0)

    def test_what_kafka_loses_has_kafkas_cause_and_counts_once(self):
        more = "steps: [{when: web.acked >= 5, wipe: broker-1, for: 1s}]\n"
        more += "expect: {web.lost: 5, audit.lost: 5, orders.lost: 5}"
        result = self.shop("acks-one", more, count=5)
        self.assertEqual(self.finding(result, "lost")["mechanism"], "single-replica")
        self.assert_counts(result, lost=10)


class Answers(CallersTest):
    def replies(self, replies, keys="", port=8080, status=0):
        self.write("replier.py", f"REPLIES = {replies!r}{REPLIER}")
        web = f"get: 'http://api:{port}/{{id}}', headers: {{X-Id: '{{id}}'}}, count: {len(replies)}, timeout: 5s{keys}"
        text = f"{CLUSTER}programs: {{api: {{run: [python3, replier.py]}}}}\ncallers: {{web: {{{web}}}}}"
        return self.play(self.write("s.yaml", text), status=status)

    def test_every_framing_is_read_and_a_slow_answer_holds_up_no_other(self):
        replies = [
            "",
            "HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nok\r\n0\r\nTrailer: 1\r\n\r\n",
            "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\ncontent-length: 2\r\n\r\nok",
            "HTTP/1.0 202 Accepted\r\n\r\nok",
            "HTTP/1.1 204 No Content\r\n\r\n",
            "HTTP/1.1 302 Found\r\nContent-Length: 0\r\n\r\n",
            "SSH-2.0\r\n",
        ]
        result = self.replies(replies)
        self.assert_counts(result, sent=7, acked=4, failed=3, lost=0)
        self.assertLess(result["measures"]["max_ack_time"], 0.1)
        self.assertIn(r"GET /web-1 HTTP/1.1\r\nHost: api:8080\r\n", self.printed()[0])
        self.assertIn(r"\r\nX-Id: web-1\r\n\r\n", self.printed()[0])

    def test_a_service_that_never_says_yes_fails_the_run(self):
        reply = "HTTP/1.1 404 \r\nTransfer-Encoding: chunked\r\n\r\n3\r\nno \r\n5\r\nroute\r\n0\r\n\r\n"
        (problem,) = self.replies([reply], status=1)["problems"]
        self.assertIn(
            'no call of web got a 2xx answer; the last, GET http://api:8080/web-1, got 404 "no route"', problem
        )

    def test_a_service_that_never_listens_is_named_with_its_port(self):
        (problem,) = self.replies([""], port=80, status=1)["problems"]
        self.assertIn("web could make no call: api never listened on port 80 in 5 min; it listens on 8080", problem)


class Quotes(CallersTest):
    def test_the_reports_show_lines_and_calls_as_text_and_without_secrets(self):
        result = self.shop("pays", "  bank: {run: [python3, small_shop.py, bank]}", count=4, status=1)
        self.assertEqual(self.finding(result, "lost")["records"], ["web-3"])
        text = self.klamm("run", "s.yaml", "--allow-exec", "--html", "page.html", status=1).stdout
        text = " ".join(text.split())
        page = (self.folder / "page.html").read_text()
        self.assertRegex(text, r'shop calls GET http://bank/pay\?key=\*\*\*&order=web-3, .* 503 "the vault is shut"')
        self.assertIn("shop prints: ERROR <b>web-3</b> unpaid at https://***@bank Cookie: ***", text)
        self.assertIn("ERROR &lt;b&gt;web-3&lt;/b&gt; unpaid", page)
        self.assertNotIn("<b>web-3", page)
        self.assertNotIn("hunter2", text + page + json.dumps(result))

    def test_a_run_without_harm_quotes_nothing_and_a_failed_check_does(self):
        self.assertFalse([line for line in self.shop("waits", count=3)["story"] if "quotes" in line])
        result = self.shop("waits", "checks: {sum: {run: [sh, -c, 'echo web-2 is amiss; false']}}", count=3, status=1)
        self.assertIn(
            {"line": "shop prints: took web-2"}, [{each.get("quotes"): each["text"]} for each in result["story"]]
        )
