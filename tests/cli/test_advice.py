"""Reports name the real cause of a mistake in the settings, and advise only what the client would accept."""

from support import KlammTest

SHOP = "producers: {shop: {topic: orders, count: 40, every: 250ms}}\n"
BILLING = "consumers: {billing: {topics: orders, config: {auto.offset.reset: earliest}}}\n"


class Advice(KlammTest):
    def assert_told(self, words, text, *flags, status=1):
        report = self.klamm("run", self.write("s.yaml", text), *flags, status=status)
        self.assertIn(words, " ".join((report.stdout + report.stderr).split()))

    def test_of_a_producer(self):
        cases = {
            "has only 2 replicas": 'kafka: "3.6"\ntopics: {orders: {replicas: 2, config: {min.insync.replicas: 3}}}',
            "Give each record a key": "topics: {orders: {config: {cleanup.policy: compact}}}",
            "message.timestamp.after.max.ms": "steps: [{at: 1s, skew_clock: {host: shop, by: 2h}}]",
        }
        for words, text in cases.items():
            with self.subTest(words):
                self.assert_told(words, SHOP + text)

    def test_idempotence_comes_with_the_acks_that_it_needs(self):
        text = SHOP + "steps: [{at: 1s, intercept: {api: Produce, do: drop-response}}]\nexpect: {duplicated: 0}"
        flags = ["--set", "shop:acks=1", "--set", "shop:enable.idempotence=false"]
        self.assert_told("Set acks=all and enable.idempotence=true", text, *flags)

    def test_librdkafka_is_told_its_own_settings(self):
        shop = "producers: {shop: {topic: orders, client: librdkafka, config: {queue.buffering.max.messages: 5}}}\n"
        self.assert_told("raise queue.buffering.max.messages", shop + "steps: [{at: 200ms, isolate: shop, for: 5s}]")

    def test_of_a_consumer(self):
        cases = {
            "or set auto.offset.reset": "billing:auto.offset.reset=none",
            "group.min.session.timeout.ms": "billing:session.timeout.ms=4s",
            "Keep offsets.topic.replication.factor": "cluster:offsets.topic.replication.factor=4",
        }
        for words, setting in cases.items():
            with self.subTest(words):
                self.assert_told(words, SHOP + BILLING + "settle: 1m", "--set", setting)

    def test_of_a_timestamp_in_seconds(self):
        shop = "producers: {shop: {topic: orders, timestamp: 1735689600}}\n"
        self.assert_told("timestamps in milliseconds", shop + BILLING.replace("config", "start: 1m, config"))

    def test_of_a_reset_while_the_group_runs(self):
        step = "steps: [{at: 6s, reset_offsets: {group: billing, to: earliest}}]"
        self.assert_told("the group must be stopped first", SHOP + BILLING + step)

    def test_a_producer_that_cannot_start_is_no_pass(self):
        text = "producers: {shop: {topic: orders, transaction: {size: 1}, config: {transaction.timeout.ms: 1h}}}\n"
        self.assert_told("shop exits with INVALID_TRANSACTION_TIMEOUT before it has sent", text)
        self.assert_told("exits 1", text + "expect: {exits: 1}", status=0)
        settings = self.write("p.properties", "transactional.id=t\nacks=all\ntransaction.timeout.ms=3600000\n")
        self.assertIn("INVALID_TRANSACTION_TIMEOUT", self.refusal("audit", settings, "--client", "java 4.2"))

    def test_a_client_that_nothing_starts_is_named(self):
        self.assert_told("no step starts it", SHOP.replace("count", "start: manual, count"), status=0)
