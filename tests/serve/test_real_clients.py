"""kcat, confluent-kafka and kafka-python each produce, consume in a group and outlive a leader."""

import logging
import re
import subprocess
import time
import unittest
import warnings

import confluent_kafka
import kafka
from serving import ORDERS, PATIENCE, ServeTest
from support import ROOT

# Short timeouts, since the tests wait them out on the wall clock.
QUICK = (
    ORDERS
    + """
cluster:
  config: {broker.session.timeout.ms: 1000, broker.heartbeat.interval.ms: 100, group.initial.rebalance.delay.ms: 0}
"""
)
KILL_MIDWAY = QUICK + "steps: [{when: shop.acked >= 50, kill: leader of orders-0}]"
IDS = [f"order-{number}" for number in range(1, 101)]
logging.disable(logging.CRITICAL)


class RealClientTest(ServeTest):
    def poll_until(self, count, poll):
        """`poll` gives a list of values."""
        values = []
        deadline = time.monotonic() + PATIENCE
        while len(values) < count:
            self.assertLess(time.monotonic(), deadline, values)
            values += [value.decode() for value in poll()]
        return values

    def assert_survived(self, served, values):
        self.assertEqual(values, IDS)
        served.report("billing", "processed", values)
        self.assertNotEqual(served.result()["partitions"]["orders-0"]["leader"], 1)
        result = served.finish()
        self.assert_counts(result, acked=100, processed=100, lost=0, duplicated=0, skipped=0, unprocessed=0)
        self.assertTrue(result["passed"], result)


class Kcat(RealClientTest):
    def kcat(self, served, *arguments, text=""):
        command = ["kcat", "-q", "-b", served.bootstrap, *arguments]
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=PATIENCE, check=True).stdout

    def test_it_outlives_a_leader(self):
        served = self.serve(KILL_MIDWAY)
        settings = ["-X", "client.id=shop", "-X", "enable.idempotence=true", "-X", "batch.num.messages=10"]
        self.kcat(served, "-P", "-t", "orders", "-z", "lz4", *settings, text="\n".join(IDS))
        read = self.kcat(served, "-G", "billing", "-X", "auto.offset.reset=earliest", "-c", "100", "orders")
        self.assertEqual(read.split(), IDS)
        result = served.finish()
        self.assert_counts(result, acked=100, lost=0, duplicated=0, processed=None)
        self.assertTrue(result["passed"], result)

    def test_records_past_a_million_are_judged(self):
        served = self.serve("topics: {clicks: {assignment: [[2]]}, orders: {assignment: [[1]]}}")
        self.kcat(served, "-P", "-t", "clicks", text="x\n" * 1_000_001)
        self.kcat(served, "-P", "-t", "orders", text="\n".join(IDS))
        served.step(wipe="broker-1")
        self.assert_counts(served.finish(), acked=1_000_101, lost=100, duplicated=0, violations=0)

    def test_the_examples_of_the_docs_run(self):
        page = (ROOT / "docs/serve.md").read_text()
        self.write("orders.yaml", re.findall(r"^```yaml\n(.*?)^```", page, re.M | re.S)[0])
        scripts = re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S)
        self.assertGreater(len(scripts), 1)
        for script in scripts:
            with self.subTest(script):
                self.shell(script)


class Confluent(RealClientTest):
    def producer(self, served, **settings):
        return confluent_kafka.Producer(
            {"bootstrap.servers": served.bootstrap, "client.id": "shop", "log_level": 0, **settings}
        )

    def consume(self, served, count):
        consumer = confluent_kafka.Consumer(
            {
                "bootstrap.servers": served.bootstrap,
                "client.id": "billing",
                "log_level": 0,
                "group.id": "invoices",
                "auto.offset.reset": "earliest",
            }
        )
        consumer.subscribe(["orders"])
        values = self.poll_until(
            count, lambda: [each.value() for each in consumer.consume(count, 0.1) if not each.error()]
        )
        served.step(slow={"host": "group invoices", "latency": "1ms"})
        consumer.close()
        return values

    def send(self, producer, ids, **options):
        for each in ids:
            producer.produce("orders", each, headers={"klamm-id": each}, **options)
        self.assertEqual(producer.flush(PATIENCE), 0)

    def test_it_outlives_a_leader(self):
        served = self.serve(KILL_MIDWAY)
        self.send(self.producer(served, **{"enable.idempotence": True, "batch.num.messages": 10}), IDS)
        self.assert_survived(served, self.consume(served, 100))

    def test_producers_that_share_a_client_id_keep_an_order_each(self):
        for idempotent in [True, False]:
            served = self.serve(QUICK)
            slow, quick = (self.producer(served, **{"enable.idempotence": idempotent}) for _ in range(2))
            self.send(slow, IDS[:1])
            served.step(intercept={"api": "Produce", "do": {"delay": "1s"}})
            slow.produce("orders", IDS[1])
            slow.flush(0.2)
            self.send(quick, IDS[2:4])
            self.assertEqual(slow.flush(PATIENCE), 0)
            self.assert_counts(served.finish(), acked=4, reordered=0, duplicated=0)

    def test_what_times_out_after_a_refusal_is_dropped_without_a_history(self):
        served = self.serve(QUICK)
        producer = self.producer(served, **{"message.timeout.ms": 1000})
        producer.list_topics("orders", PATIENCE)
        served.step(intercept={"api": "Produce", "do": {"error": "NOT_ENOUGH_REPLICAS"}, "times": "always"})
        producer.produce("orders", "refused")
        producer.flush(PATIENCE)
        self.assert_counts(served.finish(), acked=0, dropped=1)

    def test_it_commits_and_aborts(self):
        served = self.serve(QUICK)
        producer = self.producer(served, **{"transactional.id": "shop"})
        producer.init_transactions(PATIENCE)
        for ids, end in [(IDS[:3], producer.abort_transaction), (IDS[3:5], producer.commit_transaction)]:
            producer.begin_transaction()
            self.send(producer, ids)
            end(PATIENCE)
        self.assertEqual(self.consume(served, 2), IDS[3:5])
        served.report("billing", "processed", IDS[3:5])
        result = served.finish()
        self.assert_counts(result, acked=2, lost=0, skipped=0, aborted_reads=0, violations=0)
        self.assertEqual(result["measures"]["aborted"], 3)

    def test_its_history_shows_what_an_outage_dropped(self):
        served = self.serve(QUICK)
        self.send(self.producer(served), IDS[:2])
        served.step(reject="brokers")
        failed = []
        self.send(
            self.producer(served, **{"message.timeout.ms": 100}),
            IDS[2:5],
            on_delivery=lambda error, record: error and failed.append(record.value().decode()),
        )
        served.report("shop", "sent", IDS[:5])
        served.report("shop", "failed", failed)
        result = served.finish()
        self.assert_counts(result, sent=5, acked=2, failed=3, dropped=3, unnoticed=0)
        self.assertEqual(served.process.returncode, 1)

    def test_a_group_that_starts_at_the_end_is_told_so(self):
        served = self.serve(QUICK)
        producer = self.producer(served)
        self.send(producer, IDS[:2])
        consumer = confluent_kafka.Consumer(
            {
                "bootstrap.servers": served.bootstrap,
                "client.id": "billing",
                "group.id": "g",
                "enable.partition.eof": True,
            }
        )
        consumer.subscribe(["orders"])
        self.assertEqual(consumer.poll(PATIENCE).error().code(), confluent_kafka.KafkaError._PARTITION_EOF)
        self.send(producer, IDS[2:3])
        served.report("billing", "processed", [consumer.poll(PATIENCE).value().decode()])
        consumer.close()
        (finding,) = served.finish()["findings"]
        self.assertEqual(
            (finding["kind"], finding["mechanism"], finding["records"]), ("skipped", "started-at-end", IDS[:2])
        )


class KafkaPython(RealClientTest):
    def setUp(self):
        super().setUp()
        # It leaves the sockets of refused connections to the garbage collector.
        warnings.simplefilter("ignore", ResourceWarning)

    def producer(self, served, **settings):
        producer = kafka.KafkaProducer(bootstrap_servers=served.bootstrap.split(","), client_id="shop", **settings)
        self.addCleanup(producer.close, 0)
        return producer

    def consume(self, served, count):
        consumer = kafka.KafkaConsumer(
            "orders",
            bootstrap_servers=served.bootstrap.split(","),
            client_id="billing",
            group_id="invoices",
            auto_offset_reset="earliest",
            isolation_level="read_committed",
        )
        values = self.poll_until(
            count, lambda: [each.value for records in consumer.poll(100).values() for each in records]
        )
        consumer.close()
        return values

    def send(self, producer, ids):
        for each in ids:
            producer.send("orders", each.encode(), headers=[("klamm-id", each.encode())]).get(PATIENCE)

    def test_it_outlives_a_leader(self):
        served = self.serve(KILL_MIDWAY)
        self.send(self.producer(served, enable_idempotence=True), IDS)
        self.assert_survived(served, self.consume(served, 100))

    def test_it_commits_and_aborts(self):
        served = self.serve(QUICK)
        producer = self.producer(served, transactional_id="shop")
        producer.init_transactions()
        for ids, end in [(IDS[:3], producer.abort_transaction), (IDS[3:5], producer.commit_transaction)]:
            producer.begin_transaction()
            self.send(producer, ids)
            end()
        self.assertEqual(self.consume(served, 2), IDS[3:5])
        self.assert_counts(served.finish(), acked=2, lost=0, violations=0)


if __name__ == "__main__":
    unittest.main()
