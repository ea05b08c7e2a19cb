"""confluent-kafka's share consumer starts a served scenario's steps, and is judged by its acknowledgements."""

import time

from confluent_kafka import AcknowledgeType, Producer, ShareConsumer
from confluent_kafka.admin import AdminClient
from serving import PATIENCE, ServeTest, string

QUICK_QUEUE = """
topics: {orders: {partitions: 1}}
cluster:
  config:
    offsets.topic.num.partitions: 1
    share.coordinator.state.topic.num.partitions: 1
    group.share.min.heartbeat.interval.ms: 50
    group.share.delivery.count.limit: 2
groups: {billing: {config: {share.heartbeat.interval.ms: 50, share.auto.offset.reset: earliest}}}
"""
FIND_COORDINATOR = 10
ACCEPT, RELEASE, REJECT = AcknowledgeType.ACCEPT, AcknowledgeType.RELEASE, AcknowledgeType.REJECT


class Verdict(ServeTest):
    def test_a_release_repeats_nothing_and_what_is_given_up_is_skipped(self):
        answers = {b"fine": [ACCEPT], b"flaky": [RELEASE, ACCEPT], b"bad": [REJECT], b"poison": [RELEASE, RELEASE]}
        served = self.serve(QUICK_QUEUE)
        common = {"bootstrap.servers": served.bootstrap, "log_level": 0}
        producer = Producer(common)
        for value in answers:
            producer.produce("orders", value)
        producer.flush()
        settings = {"group.id": "billing", "share.acknowledgement.mode": "explicit", "fetch.wait.max.ms": 20}
        deadline = time.monotonic() + PATIENCE
        with ShareConsumer(common | settings) as consumer:
            consumer.subscribe(["orders"])
            while any(answers.values()):
                self.assertLess(time.monotonic(), deadline)
                for message in consumer.poll(0.02):
                    consumer.acknowledge(message, answers[message.value()].pop(0))
                consumer.commit_sync()
        result = served.finish()
        self.assert_counts(result, processed=2, reprocessed=0, skipped=2, violations=0)
        self.assertCountEqual([each["mechanism"] for each in result["findings"]], ["rejected", "delivery-limit"])


class Steps(ServeTest):
    def test_a_lone_share_consumer_starts_them(self):
        served = self.serve(QUICK_QUEUE + "steps: [{at: 0s, create_topic: started}]")
        common = {"bootstrap.servers": served.bootstrap, "log_level": 0}
        tool = AdminClient(common)
        # A consumer that finds no coordinator waits a second.
        connection = self.connect(served.ports[0])
        self.eventually(lambda: connection.call(FIND_COORDINATOR, 0, string("billing")).startswith(b"\0\0"))
        self.assertNotIn("started", tool.list_topics(timeout=PATIENCE).topics)
        with ShareConsumer(common | {"group.id": "billing"}) as consumer:
            consumer.subscribe(["orders"])
            self.eventually(lambda: not consumer.poll(0.02) and "started" in tool.list_topics(timeout=PATIENCE).topics)
        self.assertEqual(served.finish()["problems"], [])
