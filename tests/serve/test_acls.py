"""Real clients are held to access rules, from the scenario or from CreateAcls, and the story names what is denied."""

import struct

import confluent_kafka
from confluent_kafka import KafkaError, KafkaException, admin
from serving import PATIENCE, ServeTest, string

CLUSTER = """
cluster:
  brokers: 1
  config: {group.initial.rebalance.delay.ms: 0, %s}
  security: {protocol: SASL_PLAINTEXT, %s}
topics: {orders: , orders-eu: , payments: }
expect: {dropped: any}
"""
WITHOUT_LOGINS = """
cluster: {brokers: 1, config: {offsets.topic.num.partitions: 1}, security: {protocol: PLAINTEXT, acls: [%s]}}
topics: {orders: }
"""
FETCH, OFFSET_FETCH, FIND_COORDINATOR, DESCRIBE_TOPIC_PARTITIONS, DESCRIBE_SHARE_OFFSETS = 1, 9, 10, 75, 90
RULES = """acls: [
    {user: shop, allow: write, topic: "orders*"},
    {user: "User:shop", deny: WRITE, topic: orders-eu},
    {user: "*", allow: [read, describe_configs], topic: orders},
    {user: billing, allow: Read, group: billing}]"""


class Acls(ServeTest):
    def as_user(self, served, user, more=None):
        login = {"sasl.mechanism": "PLAIN", "sasl.username": user, "sasl.password": "any", "client.id": user}
        reach = {"bootstrap.servers": served.bootstrap, "security.protocol": "SASL_PLAINTEXT", "log_level": 0}
        return reach | login | (more or {})

    def send(self, served, user, topic):
        errors = []
        producer = confluent_kafka.Producer(self.as_user(served, user, {"linger.ms": 0, "enable.idempotence": True}))
        producer.list_topics(topic, PATIENCE)
        try:
            producer.produce(topic, "x", on_delivery=lambda error, _: errors.append(error and error.code()))
        except KafkaException as refusal:
            return refusal.args[0].code()
        producer.flush(PATIENCE)
        return errors[0]

    def read(self, served, user, group):
        consumer = confluent_kafka.Consumer(
            self.as_user(served, user, {"group.id": group, "auto.offset.reset": "earliest"})
        )
        consumer.subscribe(["orders"])
        message = consumer.poll(PATIENCE)
        consumer.close()
        return message.error().code() if message.error() else message.value()

    def test_what_the_scenario_does_not_allow_is_denied(self):
        served = self.serve(CLUSTER % ("", RULES))
        sent = [self.send(served, "shop", topic) for topic in ("orders", "orders-eu", "payments")]
        self.assertEqual(sent, [None, *[KafkaError.TOPIC_AUTHORIZATION_FAILED] * 2])
        self.assertEqual(self.read(served, "billing", "billing"), b"x")
        self.assertEqual(self.read(served, "billing", "other"), KafkaError.GROUP_AUTHORIZATION_FAILED)
        tool = admin.AdminClient(self.as_user(served, "billing"))
        self.assertEqual(list(tool.list_topics(timeout=PATIENCE).topics), ["orders"])
        story = [line["text"] for line in served.finish()["story"]]
        self.assertEqual(story.count("User:shop is denied Write on the topic 'orders-eu'"), 1, story)

    def test_rules_are_added_and_removed_and_outlive_a_restart(self):
        quick_return = "broker.heartbeat.interval.ms: 20, broker.session.timeout.ms: 200"
        served = self.serve(CLUSTER % (f"super.users: 'User:a; User:root', {quick_return}", "acls: []"))
        root, shop = (admin.AdminClient(self.as_user(served, user)) for user in ("root", "shop"))
        about = (admin.ResourceType.TOPIC, "orders", admin.ResourcePatternType.LITERAL, "User:shop", "*")
        rule = admin.AclBinding(*about, admin.AclOperation.WRITE, admin.AclPermissionType.ALLOW)
        with self.assertRaisesRegex(KafkaException, "CLUSTER_AUTHORIZATION_FAILED"):
            shop.create_acls([rule])[rule].result(PATIENCE)
        root.create_acls([rule])[rule].result(PATIENCE)
        served.step(stop="broker-1")
        served.step(start="broker-1")
        self.assertIsNone(self.send(served, "shop", "orders"))

        root = admin.AdminClient(self.as_user(served, "root"))
        matching = admin.AclBindingFilter(
            *about[:2], admin.ResourcePatternType.MATCH, None, None, admin.AclOperation.ANY, admin.AclPermissionType.ANY
        )
        self.assertEqual(root.describe_acls(matching).result(PATIENCE), [rule])
        self.assertEqual(root.delete_acls([matching])[matching].result(PATIENCE), [rule])
        self.eventually(lambda: shop.list_topics(timeout=PATIENCE).topics == {})

    def test_a_fetch_with_any_negative_id_is_that_of_a_consumer(self):
        served = self.serve(WITHOUT_LOGINS % "{user: '*', allow: read, topic: orders}")
        connection = self.connect(served.ports[0])

        def error_of(replica_id):
            body = struct.pack(">iiiibi", replica_id, 0, 0, 1000, 0, 1) + string("orders")
            response = connection.call(FETCH, 4, body + struct.pack(">iiqi", 1, 0, 0, 1000))
            return struct.unpack_from(">h", response, 8 + len(string("orders")) + 8)[0]

        self.assertEqual([error_of(each) for each in (-1, -2, 2)], [0, 0, KafkaError.TOPIC_AUTHORIZATION_FAILED])

    def test_the_topics_of_a_denied_group_are_not_looked_at(self):
        served = self.serve(WITHOUT_LOGINS % "{user: '*', allow: read, group: open}")
        connection = self.connect(served.ports[0])
        self.eventually(lambda: connection.call(FIND_COORDINATOR, 0, string("open")).startswith(b"\0\0"))
        # Partition 0 of orders for the group g, in the compact encoding.
        connection.call(OFFSET_FETCH, 8, b"\0\2\2g\2\7orders\2" + bytes(8))
        denials = [line["text"] for line in served.finish()["story"] if "is denied" in line["text"]]
        self.assertEqual(denials, ["User:ANONYMOUS is denied Describe on the group 'g'"])

    def test_a_denied_topic_has_no_start_in_a_share_group(self):
        served = self.serve(WITHOUT_LOGINS % "{user: '*', allow: read, group: g}")
        response = self.connect(served.ports[0]).call(DESCRIBE_SHARE_OFFSETS, 0, b"\0\2\2g\2\7hidden\2" + bytes(7))
        partition = response.split(b"hidden")[1]
        self.assertEqual(struct.unpack_from(">17xiq4xh", partition), (0, -1, KafkaError.TOPIC_AUTHORIZATION_FAILED))

    def test_denied_topics_take_no_room_on_a_page(self):
        scenario = WITHOUT_LOGINS.replace("{orders: }", "{hidden: , orders: }")
        served = self.serve(scenario % "{user: '*', allow: describe, topic: orders}")
        # All topics, and one partition a page.
        response = self.connect(served.ports[0]).call(DESCRIBE_TOPIC_PARTITIONS, 0, b"\0\1\0\0\0\1\xff\0")
        self.assertIn(b"orders", response)
        self.assertNotIn(b"hidden", response)
        self.assertTrue(response.endswith(b"\xff\0"), "there is a next page")

    def test_a_wrong_rule_is_refused_with_its_place(self):
        for rule, words in [
            ("{user: shop, allow: reed, topic: a}", "Read"),
            ("{user: shop, allow: write, group: a}", "Describe"),
            ("{user: shop, allow: read, topic: 'a*b'}", "must come last"),
            ("{user: shop, allow: read}", "say what it is about"),
            ("{user: shop, topic: a}", "'allow' or 'deny'"),
        ]:
            message = self.refusal("run", self.write("s.yaml", CLUSTER % ("", f"acls: [{rule}]")))
            self.assertRegex(message, f"s.yaml:5:.*{words}")
