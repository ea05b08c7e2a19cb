"""Real clients are held to access rules, from the scenario or from CreateAcls, and the story names what is denied."""

import confluent_kafka
from confluent_kafka import KafkaError, KafkaException, admin
from serving import PATIENCE, ServeTest

CLUSTER = """
cluster:
  brokers: 1
  config: {group.initial.rebalance.delay.ms: 0, %s}
  security: {protocol: SASL_PLAINTEXT, %s}
topics: {orders: , orders-eu: , payments: }
expect: {dropped: any}
"""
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
        served = self.serve(CLUSTER % ("super.users: 'User:a; User:root'", "acls: []"))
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
