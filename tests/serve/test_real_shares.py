"""The verdict on confluent-kafka's share consumer, which is judged by its acknowledgements."""

import time

from confluent_kafka import AcknowledgeType, Producer, ShareConsumer
from serving import PATIENCE, ServeTest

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
