"""What confluent-kafka finds of groups under the consumer protocol, and of the settings that brokers list."""

import time

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    ConfigSource,
    NewTopic,
    ResourceType,
)
from serving import PATIENCE, ServeTest

# Short intervals, since the tests wait them out on the wall clock.
QUICK_GROUPS = """
topics: {orders: {partitions: 6}}
cluster: {config: {group.initial.rebalance.delay.ms: 0, group.consumer.min.heartbeat.interval.ms: 50}}
groups: {billing: {config: {consumer.heartbeat.interval.ms: 50}}}
"""


class Members(ServeTest):
    def join(self, served, protocol):
        settings = {"group.id": "billing", "group.protocol": protocol, "auto.offset.reset": "earliest", "log_level": 0}
        settings |= {"heartbeat.interval.ms": 50} if protocol == "classic" else {}
        member = Consumer({"bootstrap.servers": served.bootstrap, "fetch.wait.max.ms": 20, **settings})
        self.addCleanup(member.close)
        member.subscribe(["orders"])
        return member

    def shares(self, *members):
        """Once they are even."""
        deadline = time.monotonic() + PATIENCE
        while any(len(member.assignment()) != 6 // len(members) for member in members):
            self.assertLess(time.monotonic(), deadline)
            for member in members:
                self.assertIsNone(member.poll(0.01))
        return [sorted(one.partition for one in member.assignment()) for member in members]

    def test_the_first_member_keeps_the_lowest_partitions(self):
        served = self.serve(QUICK_GROUPS)
        first = self.join(served, "consumer")
        self.shares(first)
        self.assertEqual(self.shares(first, self.join(served, "consumer")), [[0, 1, 2], [3, 4, 5]])

    def test_a_running_group_goes_over_and_back_without_a_violation(self):
        served = self.serve(QUICK_GROUPS)
        classic = self.join(served, "classic")
        self.shares(classic)
        newcomer = self.join(served, "consumer")
        self.shares(classic, newcomer)
        newcomer.close()
        self.shares(classic)
        producer = Producer({"bootstrap.servers": served.bootstrap, "log_level": 0})
        producer.produce("orders", "one")
        producer.flush()
        classic.commit(classic.poll(PATIENCE), asynchronous=False)
        classic.close()
        self.assert_counts(served.finish(), acked=1, violations=0)

    def test_the_protocol_can_be_turned_off(self):
        for cluster in ("features: {group.version: 0}", "config: {group.coordinator.rebalance.protocols: classic}"):
            with self.subTest(cluster):
                member = self.join(self.serve(f"cluster: {{{cluster}}}"), "consumer")
                self.assertIn("not supported", member.poll(PATIENCE).error().str())
                member.close()


class Listings(ServeTest):
    def start(self, scenario):
        self.admin = AdminClient({"bootstrap.servers": self.serve(scenario).bootstrap, "log_level": 0})

    def described(self, kind, name):
        (future,) = self.admin.describe_configs([ConfigResource(kind, name)]).values()
        return future.result(PATIENCE)

    def change(self, kind, name, key, value):
        entries = [ConfigEntry(key, value, incremental_operation=AlterConfigOpType.SET)]
        resource = ConfigResource(kind, name, incremental_configs=entries)
        try:
            self.admin.incremental_alter_configs([resource])[resource].result(PATIENCE)
        except KafkaException as refusal:
            return refusal.args[0].code()
        self.eventually(lambda: self.described(kind, name)[key].source != ConfigSource.DEFAULT_CONFIG.value)
        return None

    def test_a_group_that_does_not_exist_has_settings(self):
        self.start("cluster: {brokers: 1}")
        key = "consumer.session.timeout.ms"
        self.assertEqual(self.described(ResourceType.GROUP, "new")[key].value, "45000")
        self.assertEqual(self.change(ResourceType.GROUP, "new", key, "44999"), KafkaError.INVALID_CONFIG)
        self.assertIsNone(self.change(ResourceType.GROUP, "new", key, "50000"))
        self.assertEqual(self.described(ResourceType.GROUP, "new")[key].value, "50000")

    def test_a_topic_lists_and_keeps_what_is_not_modelled(self):
        self.start("cluster: {brokers: 1}")
        self.admin.create_topics([NewTopic("t", 1, 1, config={"preallocate": "TRUE"})])["t"].result(PATIENCE)
        self.eventually(lambda: "t" in self.admin.list_topics().topics)
        listed = self.described(ResourceType.TOPIC, "t")
        self.assertEqual(len(listed), 33)
        self.assertEqual((listed["preallocate"].value, listed["compression.zstd.level"].value), ("true", "3"))
        self.assertEqual(listed["min.insync.replicas"].source, ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG.value)
        self.assertEqual(self.change(ResourceType.TOPIC, "t", "compression.gzip.level", "0"), KafkaError.INVALID_CONFIG)
        self.assertEqual(
            self.change(ResourceType.TOPIC, "t", "message.format.version", "3.0"), KafkaError.INVALID_CONFIG
        )

    def test_a_broker_lists_what_its_release_has_and_no_secret(self):
        self.start("kafka: 3.9\ncluster: {brokers: 1}")
        self.assertEqual(self.change(ResourceType.BROKER, "1", "queued.max.requests", "9"), KafkaError.INVALID_REQUEST)
        self.assertIsNone(self.change(ResourceType.BROKER, "1", "num.io.threads", "9"))
        self.assertIsNone(self.change(ResourceType.BROKER, "1", "sasl.jaas.config", "hush"))
        listed = self.described(ResourceType.BROKER, "1")
        self.assertEqual([listed[name].value for name in ("num.io.threads", "node.id")], ["9", "1"])
        self.assertEqual((listed["sasl.jaas.config"].value, listed["sasl.jaas.config"].is_sensitive), (None, True))
        self.assertTrue(listed["zookeeper.connect"].is_read_only)
        self.assertNotIn("group.streams.max.size", listed)

    def test_an_upgraded_broker_passes_on_a_value_that_only_its_controller_takes(self):
        served = self.serve("kafka: 3.9\ncluster: {brokers: 1, controllers: 1}")
        served.step(upgrade={"host": "broker-1", "to": "4.2"})
        tool = AdminClient({"bootstrap.servers": served.bootstrap, "log_level": 0})
        small = NewTopic("t", 1, 1, config={"segment.bytes": "1000"})
        self.assertIsNone(tool.create_topics([small], validate_only=True)["t"].result(PATIENCE))

    def test_a_broker_lists_its_rack(self):
        self.start("cluster: {brokers: 2, racks: [a, b]}")
        rack = self.described(ResourceType.BROKER, "2")["broker.rack"]
        self.assertEqual((rack.value, rack.source), ("b", ConfigSource.STATIC_BROKER_CONFIG.value))
