"""Reports name the real cause of a mistake in the settings, and advise only what the client would accept."""

from support import ROOT, KlammTest

SHOP = "producers: {shop: {topic: orders, count: 40, every: 250ms}}\n"
BILLING = "consumers: {billing: {topics: orders, config: {auto.offset.reset: earliest}}}\n"


class Advice(KlammTest):
    def assert_told(self, words, text, *flags, status=1):
        report = self.klamm("run", self.write("s.yaml", text), *flags, status=status)
        self.assertIn(words, " ".join((report.stdout + report.stderr).split()))

    def test_of_a_producer(self):
        cases = {
            "has only 2 replicas": 'kafka: "3.6"\ntopics: {orders: {replicas: 2, config: {min.insync.replicas: 3}}}',
            "give each record a key": "topics: {orders: {config: {cleanup.policy: compact}}}",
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
        self.assert_told(
            "Raise queue.buffering.max.messages to 100 on shop", shop + "steps: [{at: 200ms, isolate: shop, for: 5s}]"
        )

    def test_of_a_consumer(self):
        cases = {
            "Set auto.offset.reset=earliest on billing": "billing:auto.offset.reset=none",
            "group.min.session.timeout.ms": "billing:session.timeout.ms=4s",
            "Lower offsets.topic.replication.factor to 3": "cluster:offsets.topic.replication.factor=4",
        }
        for words, setting in cases.items():
            with self.subTest(words):
                self.assert_told(words, SHOP + BILLING + "settle: 1m", "--set", setting)

    def test_a_pipeline_whose_transactions_time_out_is_not_called_slow(self):
        output = "output: {topic: invoices, config: {transactional.id: b}}"
        text = SHOP + BILLING.replace("topics: orders", f"topics: orders, process: 10s, {output}")
        self.assert_told("the work of one transaction outlasts transaction.timeout.ms", text)
        self.assert_told("Raise transaction.timeout.ms", text)

    def test_of_a_timestamp_in_seconds(self):
        shop = "producers: {shop: {topic: orders, timestamp: 1735689600}}\n"
        self.assert_told(
            "Set log.message.timestamp.type=LogAppendTime", shop + BILLING.replace("config", "start: 1m, config")
        )

    def test_of_a_reset_while_the_group_runs(self):
        step = "steps: [{at: 6s, reset_offsets: {group: billing, to: earliest}}]"
        self.assert_told("the group must be stopped first", SHOP + BILLING + step)

    def test_a_producer_that_cannot_start_is_no_pass(self):
        text = "producers: {shop: {topic: orders, transaction: {size: 1}, config: {transaction.timeout.ms: 1h}}}\n"
        self.assert_told("shop exits with INVALID_TRANSACTION_TIMEOUT before it has committed", text)
        self.assert_told("exits 1", text + "expect: {exits: 1}", status=0)
        settings = self.write("p.properties", "transactional.id=t\nacks=all\ntransaction.timeout.ms=3600000\n")
        self.assertIn("INVALID_TRANSACTION_TIMEOUT", self.refusal("audit", settings, "--client", "java 4.2"))

    def test_a_client_that_nothing_starts_is_named(self):
        self.assert_told("no step starts it", SHOP.replace("count", "start: manual, count"), status=0)

    def finding(self, case, kind):
        findings = self.result(ROOT / f"tests/cli/advice/{case}.yaml")["findings"]
        return next(finding for finding in findings if finding["kind"] == kind)

    def test_librdkafka_has_its_own_limit_on_a_record(self):
        finding = self.finding("librdkafka-record-too-large", "dropped")
        self.assertEqual(
            finding["fix"],
            {
                "producers": {"scanner": {"config": {"message.max.bytes": 2097152}}},
                "topics": {"scans": {"config": {"max.message.bytes": 2097152}}},
            },
        )
        self.assertIn("message.max.bytes to 2097152 on scanner", finding["advice"])
        self.assertNotIn("max.request.size", finding["advice"] + finding["cause"])

    def test_of_one_instance_id_twice(self):
        finding = self.finding("one-instance-id-twice", "exits")
        self.assertIn("green-1 joined with the same group.instance.id", finding["cause"])
        self.assertEqual(finding["fix"], {"consumers": {"blue": {"config": {"group.instance.id": "pod-0-blue"}}}})

    def test_an_application_that_ends_itself_is_explained_unasked(self):
        text = (ROOT / "tests/cli/advice/one-instance-id-twice.yaml").read_text().split("expect:")[0]
        self.assert_told("needs a group.instance.id of its own", text, status=0)

    def test_of_a_partition_that_the_group_has_not_noticed(self):
        text = (
            "producers: {shop: {topic: orders, count: 40, every: 250ms, keys: 9, config: {metadata.max.age.ms: 1s}}}\n"
        )
        text += BILLING + "steps: [{at: 5s, add_partitions: {topic: orders, to: 2}}]\nsettle: 2m"
        self.assert_told("billing has not fetched the topic's metadata since", text)
        self.assert_told("Lower metadata.max.age.ms to 30000 on billing", text)

    def test_an_application_that_stops_and_is_slow_to_close_has_skipped_nothing(self):
        billing = BILLING.replace("config", "start: 20s, commit: after-batch, fail: {records: [shop-5]}, config")
        step = "steps: [{intercept: {api: OffsetCommit, do: drop-response}}]"
        counts = self.result(self.write("s.yaml", SHOP + billing + step), status=1)["counts"]
        self.assertEqual((counts["skipped"], counts["unprocessed"]), (0, 36))

    def test_a_session_timeout_stays_within_what_librdkafka_takes(self):
        fix = self.finding("session-beyond-librdkafka", "exits")["fix"]
        self.assertEqual(fix["consumers"]["billing"]["config"]["session.timeout.ms"], 3600000)
        self.assertEqual(fix["cluster"]["config"]["group.min.session.timeout.ms"], 3600000)

    def test_of_two_hashes(self):
        self.assertIn("Set partitioner=murmur2_random on batch.", self.finding("two-hashes", "out_of_order")["advice"])

    def test_of_stops_that_overlap(self):
        finding = self.finding("stops-overlap", "unavailable")
        self.assertIn("broker-2 was stopped at 45 s, before broker-1 was back in the ISR", finding["cause"])
        self.assertEqual([step["at"] for step in finding["fix"]["steps"]], ["10s", "80s"])

    def test_of_a_record_that_a_mirror_refuses(self):
        advice = self.finding("mirror-refuses-record", "unprocessed")["advice"]
        self.assertIn("max.request.size to 2097152 on the producer of mm", advice)

    def test_of_a_position_in_a_deleted_topic(self):
        advice = self.finding("position-of-deleted-topic", "skipped")["advice"]
        self.assertIn("Stop billing before orders is deleted", advice)

    def test_a_restored_bug_is_turned_off_and_an_old_release_is_left(self):
        self.assertEqual(self.result("kip-101")["findings"][0]["fix"], {"bugs": {"KIP-101": False}})
        stuck = next(each for each in self.result("follower-halts")["findings"] if each["kind"] == "stuck")
        self.assertEqual(stuck["fix"], {"kafka": "2.0"})

    def test_a_fix_may_use_the_other_name_of_a_setting(self):
        text = "producers: {shop: {topic: orders, client: librdkafka, config: {request.required.acks: 0}}}\n"
        self.klamm("run", self.write("s.yaml", text + "fix: {producers: {shop: {config: {acks: all}}}}"), "--fixed")
