"""`klamm serve`, `step` and `replay`, through bare sockets. tests/serve has the real clients."""

import json
import os
import socket
import struct
import sys
import threading
import unittest

from serving import ORDERS, ServeTest, string
from support import KLAMM

NOT_LEADER_OR_FOLLOWER = 6
NOT_ENOUGH_REPLICAS = 19
INVALID_REQUIRED_ACKS = 21


def log_end(served):
    return served.result()["partitions"]["orders-0"]["end"]


class Judging(ServeTest):
    def test_what_the_wire_does_not_show_is_null(self):
        served = self.serve(ORDERS)
        self.assertEqual(self.connect(served.ports[0]).produce("a", "b"), 0)
        result = served.finish()
        self.assert_counts(result, acked=2, lost=0, duplicated=0, sent=None, dropped=None, processed=None, skipped=None)
        self.assertEqual([each["name"] for each in result["expectations"]], ["lost", "stuck", "violations"])
        self.assertIn("Not known dropped, skipped, unprocessed", served.text)
        self.assertEqual(served.process.returncode, 0)

    def test_naming_an_unknown_count_is_an_error(self):
        for name, cause in [("dropped", "POST /history"), ("max_lag", "does not show"), ("shpo.lost", "no client had")]:
            self.write("s.yaml", f"expect: {{{name}: 0}}")
            message = self.klamm("serve", "s.yaml", "--port", "0", "--", "true", status=2).stderr
            self.assertRegex(message, f"^s.yaml:1:10: '{name}' is not known: .*{cause}")

    def test_a_record_acked_by_a_lone_leader_is_lost(self):
        served = self.serve(
            ORDERS + "cluster: {config: {broker.session.timeout.ms: 1000, broker.heartbeat.interval.ms: 100}}"
        )
        served.step(reject="followers of orders-0")
        self.assertEqual(self.connect(served.ports[0]).produce("order-7", "order-8", acks=1), 0)
        served.step(wipe="broker-1")
        result = served.finish()
        self.assert_counts(result, acked=2, lost=2)
        self.assertEqual(result["findings"][0]["records"], ["order-7", "order-8"])
        self.assertIn("{reject: followers of orders-0} has been taken", served.text)
        self.assertEqual(served.process.returncode, 1)

    def retry_after_a_lost_response(self, **options):
        served = self.serve(ORDERS)
        served.step(intercept={"api": "Produce", "from": "shop", "do": "drop-response"})
        first = self.connect(served.ports[0])
        first.send("same", **options)
        self.eventually(lambda: served.result()["partitions"]["orders-0"]["high_watermark"] == 1)
        self.assert_counts(served.result(), acked=0)
        first.socket.close()
        second = self.connect(served.ports[0])
        self.assertTrue(second.is_served())
        self.assertEqual(second.produce("same", **options), 0)
        return served, second

    def test_a_retry_is_known_by_header_by_sequence_or_by_content(self):
        for options, duplicated in [({}, 1), ({"labelled": False}, 1), ({"labelled": False, "producer": (7, 0, 0)}, 0)]:
            with self.subTest(options):
                served, _ = self.retry_after_a_lost_response(**options)
                result = served.finish()
                self.assert_counts(result, acked=1, lost=0, duplicated=duplicated, violations=0)
                self.assertEqual([each["mechanism"] for each in result["findings"]], ["retry"] * duplicated)

    def test_equal_records_without_an_id_are_not_duplicates(self):
        served = self.serve(ORDERS)
        shop = self.connect(served.ports[0])
        self.assertEqual([shop.produce("x", "x", labelled=False), shop.produce("x", labelled=False)], [0, 0])
        self.assertEqual([shop.produce("y"), shop.produce("y")], [0, 0])
        self.assert_counts(served.finish(), acked=4, duplicated=1)

    def test_a_history_shows_what_never_left_the_client(self):
        served = self.serve(ORDERS + "expect: {dropped: 2, unnoticed: 1}")
        served.report("shop", "sent", ["o-1", "o-2", "o-3"])
        self.assertEqual(self.connect(served.ports[0]).produce("o-1", "o-4"), 0)
        served.report("shop", "sent", ["o-4"])
        served.report("shop", "failed", ["o-2"])
        self.assert_counts(served.result(), sent=4, acked=2, failed=1, dropped=1)
        result = served.finish()
        self.assertTrue(result["passed"], result)
        self.assertEqual(result["findings"][0]["records"], ["o-2", "o-3"])

    def test_a_client_whose_acks_kafka_refuses_gets_advice(self):
        served = self.serve(ORDERS)
        served.report("shop", "sent", ["a"])
        self.assertEqual(self.connect(served.ports[0]).produce("a", acks=2), INVALID_REQUIRED_ACKS)
        result = served.finish()
        self.assert_counts(result, acked=0, dropped=1)
        self.assertIn("shop acks=all", result["findings"][0]["advice"])

    def test_a_history_shows_skipped_and_repeated_work(self):
        served = self.serve(ORDERS + "cluster: {config: {offsets.topic.num.partitions: 1}}")
        self.assertEqual(self.connect(served.ports[0]).produce("a", "b", "c", "d"), 0)
        billing = [self.connect(port, "billing") for port in served.ports]
        billing[0].call(10, 0, string("invoices"))
        self.eventually(lambda: any(each.commit("invoices", 3) == 0 for each in billing))
        slip = served.request("POST", "/history", [{"client": "Billing", "event": "processed", "id": "a"}])[1]
        self.assertIn("did you mean 'billing'?", slip["error"])
        served.report("billing", "processed", ["a", "c", "a"])
        result = served.finish()
        self.assert_counts(result, processed=3, skipped=1, unprocessed=1, reprocessed=1, violations=0)
        self.assertEqual([each["records"] for each in result["findings"][:2]], [["b"], ["d"]])

    def test_a_wrong_history_is_refused_whole(self):
        served = self.serve(ORDERS)
        good = {"client": "shop", "event": "sent", "id": 1}
        for body, cause in [
            ("[{", "not valid JSON"),
            ("[" * 100000, "not valid JSON"),
            (good, "expected a list"),
            ([good, {**good, "event": "snet"}], "item 2: unknown event 'snet'; did you mean 'sent'?"),
            ([good, {**good, "id": None}], "item 2: 'id' needs"),
            ([good, {**good, "event": "processed"}], "item 2: no record"),
        ]:
            status, answer = served.request("POST", "/history", body)
            self.assertEqual(status, 400)
            self.assertIn(cause, answer["error"])
        self.assert_counts(served.result(), sent=None)


class Steps(ServeTest):
    def test_time_begins_with_the_first_produce(self):
        served = self.serve(
            ORDERS + "steps: [{at: 0s, intercept: {api: Produce, do: {error: NOT_ENOUGH_REPLICAS}}},"
            "{when: shop.acked >= 2, kill: leader of orders-0}]"
        )
        shop = self.connect(served.ports[0])
        self.assertEqual([shop.produce("a"), shop.produce("a"), shop.produce("b")], [NOT_ENOUGH_REPLICAS, 0, 0])
        self.assertTrue(shop.is_closed())
        result = served.finish()
        self.assertTrue(result["passed"], result)
        self.assertEqual(result["errors"], {"NOT_ENOUGH_REPLICAS": 1})

    def test_steps_that_come_to_nothing_fail_the_run(self):
        served = self.serve(ORDERS + "steps: [{kill: broker-1}]")
        served.step(intercept={"api": "Produce", "from": "shpo", "do": "drop-request"})
        problems = "\n".join(served.finish()["problems"])
        for cause in ["no client produced or joined a group", "matched no request", "no client had that client.id"]:
            self.assertIn(cause, problems)

    def test_a_dead_broker_refuses_connections_until_it_is_back(self):
        served = self.serve(ORDERS)
        for verb in ["kill", "reject"]:
            before = self.connect(served.ports[1])
            self.assertTrue(before.is_served())
            self.klamm("step", f"{verb}: broker-2", "--url", served.url)
            self.assertTrue(before.is_closed())
            self.assertRaises(ConnectionRefusedError, self.connect, served.ports[1])
            served.step(**{"start" if verb == "kill" else "heal": "broker-2"})
            with socket.socket() as probe:
                self.eventually(lambda: probe.connect_ex(("127.0.0.1", served.ports[1])) == 0)
        self.assertEqual(self.connect(served.ports[1]).produce("a"), NOT_LEADER_OR_FOLLOWER)

    def test_a_client_is_a_target_by_id_or_glob(self):
        served = self.serve(ORDERS)
        silenced, other = self.connect(served.ports[0], "shop-eu"), self.connect(served.ports[0], "till")
        self.assertTrue(silenced.is_served())
        served.step(isolate="shop-*")
        silenced.send("late")
        self.assertEqual(other.produce("early"), 0)
        self.assertEqual(log_end(served), 1)
        served.step(heal="all")
        silenced.response()
        self.assertEqual(log_end(served), 2)
        served.step(reject="till")
        self.assertTrue(other.is_closed())
        self.assertTrue(silenced.is_served())

    def test_wrong_steps_are_refused(self):
        served = self.serve(ORDERS)
        self.assertTrue(self.connect(served.ports[0]).is_served())
        for step, status, cause in [
            ("kill: shop", 2, "step:1:7: kill: 'shop' is no host of the scenario, and of a real client"),
            ("isolate: brokr-1", 2, "did you mean 'broker-1'?"),
            ("kill: leader of ordres-0", 2, "did you mean 'orders-0'?"),
            ("[]", 2, "expected one step"),
            ("kill: clients", 1, "only real clients"),
            ("isolate: group nobody", 1, "matches no host"),
        ]:
            self.assertIn(cause, self.klamm("step", step, env={"KLAMM_URL": served.url}, status=status).stderr)
        self.assertTrue(served.finish()["passed"])
        self.assertIn("KLAMM_URL", self.klamm("step", "heal: all", env={}, status=2).stderr)
        self.assertIn("--url: expected", self.refusal("step", "heal: all", "--url", "127.0.0.1"))

    def test_posted_steps_know_the_present_cluster(self):
        served = self.serve()
        served.step(add_broker="broker-4")
        self.eventually(lambda: self.connect(served.ports[0]).call(3, 0, bytes(4))[:4] == struct.pack(">i", 4))
        served.step(create_topic={"name": "orders", "assignment": [[4]]})
        metadata = self.connect(served.ports[0]).call(3, 0, bytes(4))
        port = struct.unpack_from(">i", metadata, metadata.rindex(b"127.0.0.1") + 9)[0]
        self.eventually(lambda: self.connect(port).produce("a") == 0)
        served.step(kill="leader of orders-0")
        self.assertRaises(ConnectionRefusedError, self.connect, port)

    def test_skip_moves_the_calendar(self):
        served = self.serve(ORDERS)
        self.assertEqual(self.connect(served.ports[0]).produce("a"), 0)
        served.step(skip="8d")
        served.step(when="log start of orders-0 == 1", heal="all")
        self.assert_counts(served.finish(), expired=1, lost=0)

    def test_reset_gives_a_fresh_cluster_on_the_same_ports(self):
        served = self.serve(ORDERS)
        shop = self.connect(served.ports[0])
        self.assertEqual(shop.produce("a"), 0)
        served.step(kill="broker-2")
        served.ask("POST", "/reset")
        self.assertTrue(shop.is_closed())
        self.assertEqual(log_end(served), 0)
        self.assertTrue(self.connect(served.ports[1]).is_served())
        self.assertEqual(self.connect(served.ports[0]).produce("b", "c"), 0)
        self.assert_counts(served.finish(), acked=2)


class Guards(ServeTest):
    def test_a_bad_request_closes_its_connection_alone(self):
        served = self.serve(ORDERS + "cluster: {config: {socket.request.max.bytes: 10000}}")
        served.step(intercept={"api": "Metadata", "do": {"error": "NOT_CONTROLLER"}})
        bystander = self.connect(served.ports[0])
        frame = bystander.frame
        for request in [
            struct.pack(">i", -1),
            struct.pack(">i", 0),
            struct.pack(">i", 10001),
            b"GET / HTTP/1.1\r\n\r\n",
            b"\0\0\0\2ab",
            frame(999, 0),
            frame(0, 99),
            frame(0, 3, b"\x7f\xff"),
            frame(3, 1, b"\x7f"),
        ]:
            with self.subTest(request):
                connection = self.connect(served.ports[0])
                connection.socket.sendall(request)
                self.assertTrue(connection.is_closed())
                self.assertTrue(bystander.is_served())

    def test_a_stalled_request_is_given_up_and_a_slow_one_is_not(self):
        served = self.serve()
        slow = self.connect(served.ports[0])
        for byte in slow.frame(18, 0):
            slow.socket.sendall(bytes([byte]))
            self.assertTrue(self.connect(served.ports[0]).is_served())
        self.assertTrue(slow.response().startswith(b"\0\0"))
        stalled_http = self.connect(served.http_port)
        stalled_http.socket.sendall(b"POST /steps HTTP/1.1\r\nHost: local")
        stalled = self.connect(self.serve("cluster: {config: {connections.max.idle.ms: 1000}}").ports[0])
        stalled.socket.sendall(stalled.frame(18, 0)[:-1])
        self.assertTrue(stalled.is_closed())
        self.assertTrue(stalled_http.is_closed())
        self.assertTrue(served.result()["passed"])

    def test_http_refuses_what_a_web_page_could_send(self):
        served = self.serve()
        for headers in [
            {"Host": "kafka.example"},
            {"Host": "127.0.0.1.example"},
            {"Host": "192.0.2.1"},
            {"Origin": "http://kafka.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
        ]:
            self.assertEqual(served.request("POST", "/steps", {"kill": "broker-1"}, headers)[0], 403, headers)
        self.assertTrue(self.connect(served.ports[0]).is_served())
        for headers in [{"Host": "LOCALHOST:1"}, {"Host": "[::1]:1"}, {"Origin": served.url}]:
            self.assertEqual(served.request("GET", "/result", headers=headers)[0], 200, headers)

    def test_http_names_what_is_wrong(self):
        served = self.serve()
        self.assertEqual(served.request("GET", "/reset")[0], 405)
        self.assertIn("'/steps'", served.request("POST", "/step")[1]["error"])
        self.assertEqual(served.request("POST", "/history", headers={"Content-Length": str(1 << 30)})[0], 413)
        connection = self.connect(served.http_port)
        connection.socket.sendall(b"\0\1\2\r\n\r\n")
        self.assertEqual(connection.read(12), b"HTTP/1.1 400")

    def test_a_port_in_use_is_named(self):
        served = self.serve()
        port = str(served.http_port)
        self.assertIn(f"--port: port {port} is in use", self.refusal("serve", "--port", port, "--http-port", "0"))
        self.assertIn(f"--http-port: port {port} is in use", self.refusal("serve", "--port", "0", "--http-port", port))

    def test_it_listens_on_one_address_and_may_advertise_another(self):
        served = self.serve(None, "--advertise", "kafka.example:19092")
        self.assertEqual(served.bootstrap, "kafka.example:19092,kafka.example:19093,kafka.example:19094")
        self.assertEqual(served.request("GET", "/result", headers={"Host": "kafka.example:1"})[0], 200)
        with open("/proc/net/tcp") as table:
            rows = [line.split() for line in table]
        self.assertEqual(
            {row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{served.http_port:04X}")},
            {f"0100007F:{served.http_port:04X}"},
        )
        self.assertIn("--listen: expected an IP address", self.refusal("serve", "--listen", "kafka.example"))
        self.assertIn("--advertise: expected", self.refusal("serve", "--port", "0", "--advertise", "a b"))

    def test_disks_fill_up(self):
        served = self.serve()
        disks = self.connect(served.ports[0]).call(35, 4, b"\0\0\0")
        self.assertIn(struct.pack(">q", 1 << 30), disks)
        served = self.serve("cluster: {brokers: 1, disk: {size: 20KB}}\ntopics: {orders: {}}")
        shop = self.connect(served.ports[0])
        with self.assertRaises((ConnectionResetError, AssertionError)):
            for number in range(1000):
                self.assertEqual(shop.produce(f"o-{number}"), 0)
        self.eventually(lambda: any("full" in line["text"] for line in served.result()["story"]))


class Commands(ServeTest):
    def test_a_command_gets_the_addresses_and_decides_the_status(self):
        script = f'echo "$KAFKA_BOOTSTRAP_SERVERS $KLAMM_URL"; "{KLAMM}" step "kill: broker-1"'
        done = self.klamm("serve", "--port", "0", "--", "sh", "-ec", script, status=1)
        ready, told, *report = done.stdout.splitlines()
        self.assertEqual(ready, "ready bootstrap={} http={}".format(*told.split()))
        self.assertIn("broker-1 is killed", "".join(report))
        self.assertIn("the command reached neither a broker nor the registry", "".join(report))
        done = self.klamm("serve", "--port", "0", "--json", "-", "--", "sh", "-c", "echo noise; exit 7", status=1)
        self.assertEqual(json.loads(done.stdout)["problems"], ["the command exited with status 7"])
        self.assertIn("cannot run the command", self.klamm("serve", "--port", "0", "--", "./missing", status=2).stderr)

    def test_what_a_command_sent_last_is_still_stored(self):
        script = (
            "import os, serving; port = int(os.environ['KAFKA_BOOTSTRAP_SERVERS'].split(',')[0].split(':')[1]);"
            "serving.Connection(port, 'shop').send('a', 'b', acks=0)"
        )
        self.write("s.yaml", ORDERS + "expect: {acked: 2, orders-0.end: 2}")
        environment = {**os.environ, "PYTHONPATH": os.path.dirname(os.path.abspath(__file__))}
        self.klamm("serve", "s.yaml", "--port", "0", "--", sys.executable, "-Bc", script, env=environment)

    def test_a_signal_goes_to_the_command(self):
        served = self.serve(None, "--", "sleep", "600")
        served.result()
        self.assertIn("signal 15", served.finish()["problems"][0])

    def test_the_command_ends_with_a_killed_klamm(self):
        script = "trap 'touch ended; exit' TERM; touch began; for _ in $(seq 600); do sleep 0.1; done"
        served = self.serve(None, "--", "sh", "-c", script)
        self.eventually(lambda: "began" in self.files())
        served.process.kill()
        self.eventually(lambda: "ended" in self.files())

    def test_a_mistyped_role_is_no_client_id(self):
        status, answer = self.serve(ORDERS).request("POST", "/steps", {"isolate": "leader orders-0"})
        self.assertEqual(status, 400)
        self.assertIn("did you mean 'leader of orders-0'?", answer["error"])

    def test_each_cluster_has_its_own_ports(self):
        served = self.serve(
            "clusters: {a: {brokers: 1}, b: {brokers: 2}}\ntopics: {a/orders: {}, b/orders: {assignment: [[2]]}}"
        )
        self.assertEqual(served.ready["bootstrap.a"], served.bootstrap)
        self.assertEqual(self.connect(int(served.ready["bootstrap.b"].rsplit(":", 1)[1])).produce("a"), 0)
        result = served.finish()
        self.assert_counts(result, acked=1, lost=0)
        self.assertEqual([result["partitions"][name]["end"] for name in ("a/orders-0", "b/orders-0")], [0, 1])

    def test_a_scenario_may_have_its_own_clients_and_an_end(self):
        self.write("s.yaml", "producers: {shop: {topic: orders, count: 5}}\nuntil: 1s\nexpect: {sent: 5, acked: 5}")
        self.klamm("serve", "s.yaml", "--port", "0")


class Recordings(ServeTest):
    def record(self):
        served = self.serve(
            ORDERS + "steps: [{when: shop.acked >= 3, isolate: '*op', for: 50ms}]", "--record", "run.klamm"
        )
        self.assertEqual(self.connect(served.ports[0]).produce("before the reset"), 0)
        served.ask("POST", "/reset")

        def produce(client):
            connection = self.connect(served.ports[0], client)
            for number in range(20):
                connection.produce(f"{client}-{number}")

        threads = [threading.Thread(target=produce, args=[client]) for client in ("shop", "till")]
        for thread in threads:
            thread.start()
        served.result()
        served.ask("POST", "/subjects/s/versions", {"schema": '"string"'})
        for thread in threads:
            thread.join()
        served.request("POST", "/steps", "kill: nobody")
        served.step(power_off="broker-2", **{"for": "1h"})
        served.report("shop", "failed", ["never"])
        return served.finish()

    def test_a_replay_gives_the_same_result(self):
        recorded = self.record()
        self.assert_counts(recorded, acked=40, dropped=1)
        replayed = json.loads(self.klamm("replay", "run.klamm", "--json", "-", "--trace", "t.jsonl", status=1).stdout)
        self.assertEqual({**replayed, "wall_seconds": 0}, {**recorded, "wall_seconds": 0})
        self.assertIn('"event":"record_seen"', (self.folder / "t.jsonl").read_text())

        whole = (self.folder / "run.klamm").read_bytes()
        middle = len(whole) // 2
        for damaged in [
            whole[:middle],
            whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :],
            whole + b"\n",
        ]:
            (self.folder / "bad.klamm").write_bytes(damaged)
            self.assertIn("bad.klamm: the recording is damaged at byte", self.refusal("replay", "bad.klamm"))
        self.assertIn("not a recording", self.refusal("replay", "served.yaml"))
        self.assertIn("cannot read", self.refusal("replay", "missing"))


class Exports(ServeTest):
    def test_serve_and_run_write_log_directories(self):
        served = self.serve(ORDERS, "--export", "served")
        self.assertEqual(self.connect(served.ports[0]).produce("a needle"), 0)
        served.finish()
        for broker in (1, 2, 3):
            segment = self.folder / f"served/broker-{broker}/orders-0/00000000000000000000.log"
            self.assertIn(b"a needle", segment.read_bytes())
        self.write("s.yaml", "cluster: {brokers: 1, config: {log.dirs: '/a,../..'}}\nproducers: {shop: {topic: t}}")
        self.klamm("run", "s.yaml", "--export", "ran/")
        self.assertEqual(sorted(os.listdir(self.folder / "ran/broker-1")), ["1-a", "2------"])
        self.assertIn("new or empty folder", self.refusal("run", "s.yaml", "--export", "ran"))
        self.assertIn("cannot write", self.refusal("serve", "--port", "0", "--export", "no/such"))
        self.assertEqual([name for name in self.files() if name.startswith(".")], [])


def record_schema(*fields):
    return {"schema": json.dumps({"type": "record", "name": "Order", "fields": list(fields)})}


class Registry(ServeTest):
    ID = {"name": "id", "type": "long"}
    NOTE = {"name": "note", "type": "string"}

    def refused(self, served, method, path, body=None):
        status, answer = served.request(method, path, body)
        self.assertTrue(str(answer["error_code"]).startswith(str(status)))
        return answer["error_code"]

    def test_schemas_are_numbered_checked_and_kept_in_kafka(self):
        served = self.serve()
        first, required = record_schema(self.ID), record_schema(self.ID, self.NOTE)
        optional = record_schema(self.ID, {**self.NOTE, "default": ""})
        subject = "/subjects/a%2Fb"
        self.assertEqual([served.ask("POST", subject + "/versions", each)["id"] for each in (first, first)], [1, 1])
        self.assertEqual(self.refused(served, "POST", subject + "/versions", required), 409)
        self.assertFalse(served.ask("POST", f"/compatibility{subject}/versions/latest", required)["is_compatible"])
        self.assertEqual(served.ask("POST", subject + "/versions", optional), {"id": 2})
        served.ask("PUT", "/config/a%2Fb", {"compatibility": "BACKWARD_TRANSITIVE"})
        self.assertEqual(self.refused(served, "POST", subject + "/versions", required), 409)

        served.step(kill="registry")
        self.assertEqual(self.refused(served, "GET", "/subjects"), 503)
        served.step(start="registry")
        self.eventually(lambda: served.request("GET", "/subjects") == (200, ["a/b"]))
        self.assertEqual(served.ask("DELETE", "/config/a%2Fb"), {"compatibilityLevel": "BACKWARD_TRANSITIVE"})
        self.assertEqual(served.ask("POST", subject + "/versions", required), {"id": 3})
        self.assertEqual(served.ask("POST", subject, optional)["version"], 2)
        self.assertEqual(served.ask("GET", subject + "/versions/1/schema"), json.loads(first["schema"]))
        self.assertEqual(served.ask("GET", "/schemas/ids/2/versions"), [{"subject": "a/b", "version": 2}])

        self.assertEqual(served.ask("DELETE", subject + "/versions/latest"), 3)
        self.assertEqual(self.refused(served, "DELETE", subject + "?permanent=true"), 40405)
        self.assertEqual(self.refused(served, "DELETE", subject + "/versions/3"), 40406)
        self.assertEqual(served.ask("DELETE", subject), [1, 2])
        self.assertEqual(self.refused(served, "DELETE", subject), 40404)
        self.assertEqual(served.ask("DELETE", subject + "?permanent=true"), [1, 2, 3])
        self.assertEqual(served.ask("GET", "/subjects"), [])

    def test_anything_is_compatible_with_a_new_subject(self):
        served, route, schema = self.serve(), "/compatibility/subjects/new/versions", {"schema": '"long"'}
        for target in (route, route + "/latest"):
            self.assertEqual(served.ask("POST", target, schema), {"is_compatible": True})
        self.assertEqual(self.refused(served, "POST", route + "/1", schema), 40402)

    def test_each_refusal_has_its_code_and_words(self):
        served = self.serve()
        served.ask("POST", "/subjects/s/versions", {"schema": '"long"'})
        for code, words, *request in [
            (40401, "Subject 't' not found", "GET", "/subjects/t/versions"),
            (40402, "Version 2 not found", "GET", "/subjects/s/versions/2"),
            (40403, "Schema 9 not found", "GET", "/schemas/ids/9"),
            (40403, "Schema not found", "POST", "/subjects/s", {"schema": '"int"'}),
            (40407, "Version 1 was not deleted first", "DELETE", "/subjects/s/versions/1?permanent=true"),
            (40408, "does not have subject-level compatibility", "GET", "/config/s"),
            (409, "incompatible with an earlier schema", "POST", "/subjects/s/versions", {"schema": '"int"'}),
            (42201, "Invalid schema", "POST", "/subjects/s/versions", {"schema": "{"}),
            (42201, "Invalid schema", "POST", "/subjects/s/versions", {"schema": "{}", "schemaType": "JSON"}),
            (42202, "version '0' is not a valid version id", "GET", "/subjects/s/versions/0"),
            (42203, "Invalid compatibility level", "PUT", "/config", {"compatibility": "SIDEWAYS"}),
            (400, "JSON", "POST", "/subjects/s/versions", "["),
            (400, "UTF-8", "POST", "/subjects/%ff/versions", {"schema": '"long"'}),
            (404, "route", "PUT", "/mode", {}),
        ]:
            self.assertEqual(self.refused(served, *request), code, request)
            self.assertIn(words, served.request(*request)[1]["message"])


if __name__ == "__main__":
    unittest.main()
