"""Which record and which producer a request is of, and what the wire alone proves of them."""

import json
import struct
import time
import unittest

from serving import ORDERS, ServeTest, string


class WireTest(ServeTest):
    def start(self, extra=""):
        self.served = self.serve(ORDERS + extra, "--record", "run.klamm")
        self.timestamp = int(time.time() * 1000)

    def client(self, client_id="shop"):
        connection = self.connect(self.served.ports[0], client_id)
        self.assertTrue(connection.is_served())
        return connection

    def intercept(self, action):
        self.served.step(intercept={"api": "Produce", "do": action})

    def refuse(self, connection, *values, error="NOT_ENOUGH_REPLICAS", **options):
        self.intercept({"error": error})
        self.assertNotEqual(connection.produce(*values, labelled=False, **options), 0)

    def store(self, connection, *values, **options):
        self.assertEqual(connection.produce(*values, **{"labelled": False, **options}), 0)

    def store_unheard(self, connection, *values, **options):
        end = self.served.result()["partitions"]["orders-0"]["end"] + len(values)
        self.intercept("drop-response")
        connection.send(*values, **{"labelled": False, **options})
        self.eventually(lambda: self.served.result()["partitions"]["orders-0"]["high_watermark"] == end)
        connection.socket.close()

    def events(self, name):
        self.klamm("replay", "run.klamm", "--trace", "trace.jsonl", status=self.served.process.returncode)
        lines = (self.folder / "trace.jsonl").read_text().splitlines()
        return [line for line in map(json.loads, lines) if line["event"] == name]


class Dropped(WireTest):
    def test_what_was_never_acked_nor_kept_fails_the_run(self):
        self.start()
        shop = self.client()
        self.store(shop, "kept")
        self.refuse(shop, "refused")
        self.refuse(shop, "invalid", error="INVALID_RECORD")
        self.store_unheard(self.client(), "unheard")
        self.intercept("drop-request")
        shop.send("vanished", labelled=False)
        result = self.served.finish()
        self.assert_counts(result, acked=1, dropped=3, lost=0, sent=None, unnoticed=None)
        self.assertEqual({each["kind"] for each in result["findings"]}, {"dropped"})
        self.assertEqual(self.served.process.returncode, 1)

    def test_its_cause_names_the_refusal_that_was_not_retried(self):
        self.start()
        self.refuse(self.client(), "large", error="MESSAGE_TOO_LARGE")
        (finding,) = self.served.finish()["findings"]
        self.assertIn("MESSAGE_TOO_LARGE", finding["cause"])
        self.assertIn("max.message.bytes", finding["advice"])

    def test_it_can_be_expected(self):
        for bound, refused, status in [(1, 1, 0), ("any", 1, 0), ("any", 0, 0), (0, 1, 1), (0, 0, 2)]:
            with self.subTest(bound=bound, refused=refused):
                self.start(f"expect: {{dropped: {bound}}}")
                if refused:
                    self.refuse(self.client(), "a")
                self.served.finish()
                self.assertEqual(self.served.process.returncode, status)

    def test_what_is_sent_again_is_not_dropped(self):
        self.start()
        shop, sibling = self.client(), self.client()
        self.store(sibling, "first")
        for value, error, sender in [
            ("retried", "NOT_ENOUGH_REPLICAS", lambda: shop),
            ("sent anew", "INVALID_RECORD", lambda: shop),
            ("by a sibling", "NOT_ENOUGH_REPLICAS", lambda: sibling),
            ("after a restart", "NOT_ENOUGH_REPLICAS", self.client),
            ("under another name", "NOT_ENOUGH_REPLICAS", lambda: self.client("producer-2")),
        ]:
            self.refuse(shop, value, error=error)
            self.store(sender(), value)
        result = self.served.finish()
        self.assert_counts(result, acked=6, dropped=None, duplicated=0, reordered=0)
        self.assertTrue(result["passed"], result)

    def test_a_retry_beside_a_connection_that_is_left_open_is_known(self):
        self.start()
        self.intercept("drop-request")
        self.client().send("a", labelled=False)
        self.served.step(after="1100ms", heal="all")
        self.store(self.client(), "a")
        self.assert_counts(self.served.finish(), acked=1, dropped=None)

    def test_an_equal_record_of_another_client_hides_nothing(self):
        self.start()
        shop, till = self.client(), self.client("till")
        self.refuse(shop, "ping")
        self.store(till, "ping")
        self.assert_counts(self.served.finish(), acked=1, dropped=1)


class Ids(WireTest):
    def test_ids_of_any_shape_are_found_again_and_named(self):
        self.start()
        uuid = "0a1b2c3d-0000-4fff-8000-00000000002a"
        in_order, scattered = [f"o-{n}" for n in range(14, 35)], ["o-49", "o-48", "7", "o007", "last"]
        self.store(self.client(), *in_order, *scattered, labelled=True)
        self.served.report("shop", "sent", [*in_order, *scattered, "o-35", uuid, uuid, "07"])
        result = self.served.finish()
        self.assert_counts(result, sent=29, acked=26, dropped=3)
        self.assertEqual(set(result["findings"][0]["records"]), {"o-35", uuid, "07"})


class Producers(WireTest):
    def test_those_that_share_a_client_id_are_not_held_to_one_order(self):
        for first, second in [((-1, -1, -1), (-1, -1, -1)), ((7, 0, 0), (8, 0, 0))]:
            with self.subTest(first):
                self.start()
                slow, quick = self.client(), self.client()
                self.refuse(slow, "a", producer=first)
                self.store(quick, "b", producer=second)
                self.store(slow, "a", producer=first)
                self.assert_counts(self.served.finish(), acked=2, reordered=0)
                self.assertEqual(len(self.events("producer_started")), 2)

    def test_one_is_held_to_its_order_across_connections(self):
        self.start()
        self.client()
        first = self.client()
        self.refuse(first, "a")
        first.socket.close()
        second = self.client()
        self.store(second, "b")
        self.store(second, "a")
        self.assert_counts(self.served.finish(), acked=2, reordered=1)
        self.assertEqual(len(self.events("producer_started")), 1)

    def test_a_new_epoch_or_id_is_the_same_producer_and_send(self):
        for again in [(7, 1, 0), (8, 0, 0)]:
            for labelled in [False, True]:
                with self.subTest(again=again, labelled=labelled):
                    self.start()
                    options = {"labelled": labelled, "timestamp": self.timestamp}
                    self.store_unheard(self.client(), "a", producer=(7, 0, 0), **options)
                    self.store(self.client(), "a", producer=again, **options)
                    result = self.served.finish()
                    self.assert_counts(result, acked=1, duplicated=1, violations=0)
                    self.assertNotIn("restart", [each["mechanism"] for each in result["findings"]])
                    counts = [len(self.events(name)) for name in ("producer_started", "sequences_reset", "record_seen")]
                    self.assertEqual(counts, [1, 1, 1])

    def test_a_record_that_is_stamped_anew_under_a_new_id_is_of_a_restart(self):
        self.start()
        self.store_unheard(self.client(), "a", producer=(7, 0, 0), timestamp=self.timestamp)
        self.store(self.client(), "a", producer=(8, 0, 0), timestamp=self.timestamp + 1)
        self.assertEqual([each["mechanism"] for each in self.served.finish()["findings"]], ["restart"])

    def test_the_next_holder_of_a_transactional_id_is_another(self):
        self.start("cluster: {config: {transaction.state.log.num.partitions: 1}}")
        self.client().call(10, 1, string("payer") + b"\1")
        brokers = [self.connect(port) for port in self.served.ports]

        def ask_coordinator(api, body, error_at):
            answers = []

            def is_answered():
                answers[:] = [each.call(api, 0, string("payer") + body) for each in brokers]
                return any(each[error_at:][:2] == b"\0\0" for each in answers)

            self.eventually(is_answered)
            return next(each for each in answers if each[error_at:][:2] == b"\0\0")

        for value, commits in [("abandoned", False), ("paid", True)]:
            stamp = ask_coordinator(22, struct.pack(">i", 60000), 4)[6:]
            ask_coordinator(24, stamp + struct.pack(">i", 1) + string("orders") + struct.pack(">ii", 1, 0), -2)
            self.store(brokers[0], value, producer=(*struct.unpack(">qh", stamp), 0), transactional_id="payer")
            if commits:
                ask_coordinator(26, stamp + b"\1", 4)
        self.assert_counts(self.served.finish(), acked=1, lost=0, dropped=None)
        self.assertEqual([len(self.events(name)) for name in ("producer_started", "sequences_reset")], [2, 0])


class Topics(WireTest):
    def test_one_that_is_made_again_has_records_of_its_own(self):
        self.start()
        shop, billing = self.client(), self.client("billing")
        self.assertTrue(billing.is_served())
        for _ in range(2):
            self.eventually(lambda: shop.produce("o-1", "o-2", producer=(7, 0, 0)) == 0)
            self.served.report("billing", "processed", ["o-1", "o-2"])
            self.served.step(delete_topic="orders")
            self.served.step(create_topic={"name": "orders", "assignment": [[1, 2, 3]]})
        result = self.served.finish()
        self.assert_counts(result, acked=4, processed=4, duplicated=0, repeated=0, skipped=0, lost=0, violations=0)


if __name__ == "__main__":
    unittest.main()
