"""Harm is laid to its true cause: across a mirror, a deleted topic, a rebalance, and beside harm that is allowed."""

import json

from support import ROOT, KlammTest

MIRRORED = """
clusters: {a: {brokers: 1}, b: {brokers: 1}}
topics: {a/orders: {partitions: 2}, b/orders: {partitions: 2}}
producers: {shop: {topic: a/orders, count: 60, every: %s}}
mirrors: {copier: {from: a, to: b, topics: [orders], transactional: true}}
consumers:
  east: {topics: [a/orders], config: {group.id: billing, auto.offset.reset: earliest}}
  west:
    topics: [b/orders]
    start: 40s
    config: {group.id: billing, auto.offset.reset: %s, isolation.level: read_committed}
steps: [{at: 15200ms, stop: east}]
"""

REMADE = """
kafka: "%s"
cluster: {config: {auto.create.topics.enable: false}}
topics: {orders: {partitions: 1, replicas: 3}}
producers:
  old: {topic: orders, count: 20}
  new: {topic: orders, count: 50, every: 1ms, start: manual}
consumers: {billing: {topics: [orders], client: %s, config: {auto.offset.reset: earliest}}}
steps:
  - {at: 20s, pause: billing, for: 3s}
  - {delete_topic: orders}
  - {create_topic: {topic: orders, partitions: 1, replicas: 3}}
  - {start: new}
expect: {skipped: any}
"""


def mechanisms(result, kind):
    return [finding["mechanism"] for finding in result["findings"] if finding["kind"] == kind]


class Identity(KlammTest):
    def run_text(self, text, status=0):
        return self.result(self.write("s.yaml", text), status=status)

    def test_a_group_that_moves_and_starts_over_repeats_its_work(self):
        result = self.run_text(MIRRORED % ("10ms", "earliest"))
        self.assertEqual((result["counts"]["repeated"], mechanisms(result, "repeated")), (60, ["moved-cluster"]))

    def test_a_group_that_moves_to_the_end_skips_only_what_it_had_not_done(self):
        self.assertEqual(self.run_text(MIRRORED % ("10ms", "latest"))["findings"], [])
        counts = self.run_text(MIRRORED % ("500ms", "latest"), status=1)["counts"]
        self.assertEqual((counts["skipped"], counts["unprocessed"]), (29, 0))

    def test_a_mirror_that_dies_after_its_commit_has_skipped_nothing(self):
        text = MIRRORED % ("10ms", "earliest") + "meanwhile: [{when: next transaction end, kill: copier, for: 1s}]"
        self.assertEqual(self.run_text(text)["counts"]["skipped"], 0)

    def test_deleting_a_topic_undoes_no_loss_and_adds_none(self):
        text = "topics: {t: {replicas: 1}}\nproducers: {shop: {topic: t}}\nsteps: [%s{at: 60s, delete_topic: t}]"
        self.assertEqual(self.run_text(text % "")["counts"]["lost"], 0)
        result = self.run_text(text % "{at: 5s, wipe: leader of t-0, for: 5s}, ", status=1)
        self.assertEqual((result["counts"]["lost"], mechanisms(result, "lost")), (100, ["single-replica"]))

    def test_a_position_in_a_deleted_topic_is_the_cause_and_no_violation(self):
        for release in ["2.7", "4.2"]:
            for client in ["java", "librdkafka"]:
                with self.subTest(release=release, client=client):
                    result = self.run_text(REMADE % (release, client))
                    self.assertEqual(result["counts"]["processed"] + result["counts"]["skipped"], 70)
                    self.assertEqual(mechanisms(result, "skipped"), ["topic-recreated"])


TWO_DROP = """
topics: {clicks: {}, orders: {}}
producers:
  tracker: {topic: clicks, count: 9, size: 2MB}
  shop: {topic: orders, count: 1, size: 2MB}
expect: {tracker.dropped: any}
"""


class Blame(KlammTest):
    def test_harm_that_the_file_allows_is_not_given_as_the_cause(self):
        name = self.write("s.yaml", TWO_DROP)
        self.assertRegex(self.klamm("run", name, status=1).stdout, r"Cause +shop-1")
        summary = json.loads(self.klamm("fuzz", name, "--seeds", "1", "--json", "-", status=1).stdout)
        self.assertIn("shop-1", summary["failures"][0]["cause"])

    def test_only_the_restored_bug_that_acted_is_named(self):
        bugs = [word for bug in ["KIP-101", "KIP-211", "KAFKA-17754"] for word in ["--bug", bug]]
        result = self.result("kip-101", "--kafka", "4.2", *bugs)
        [lost] = [finding for finding in result["findings"] if finding["kind"] == "lost"]
        self.assertTrue(lost["violation"])
        self.assertRegex(lost["cause"], r"\(KIP-101\)$")
        self.assertNotRegex(lost["advice"], "KIP-211|KAFKA-17754")


class Wording(KlammTest):
    def causes(self, case, status=1):
        result = self.result(ROOT / "tests/cli/advice" / f"{case}.yaml", status=status)
        return {finding["kind"]: finding["cause"] for finding in result["findings"]}

    def test_a_fenced_producer_is_told_by_whom(self):
        self.assertIn("second has the same transactional.id", self.causes("one-transactional-id-twice")["exits"])

    def test_or_that_its_transaction_timed_out(self):
        self.assertIn("outlasted transaction.timeout.ms (5 s)", self.causes("pipeline-outlasts-transaction")["dropped"])
        self.assertIn("outlasted transaction.timeout.ms (60 s)", self.causes("transaction-held-too-long")["exits"])

    def test_librdkafka_has_its_own_name_for_the_timeout(self):
        self.assertIn("message.timeout.ms is 3 s", self.causes("librdkafka-record-expires")["dropped"])


POWER_CUT = """
cluster: {config: {offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1}}
topics: {orders: {replicas: 2}}
producers: {shop: {topic: orders, count: 40, every: 100ms, transaction: {size: 3}}}
consumers:
  early: {topics: [orders], commit: after-record, config: {auto.offset.reset: earliest}}
  late: {topics: [orders], start: 30s, config: {auto.offset.reset: earliest, isolation.level: read_committed}}
steps: [{at: 8s, power_off: brokers, for: 12s}]
"""


class PowerCut(KlammTest):
    def findings(self):
        name = self.write("s.yaml", POWER_CUT + "expect: {lost: any, stuck: any, skipped: any, unprocessed: any}")
        return [each for seed in range(1, 21) for each in self.result(name, "--seed", str(seed))["findings"]]

    def test_a_reader_that_stalls_is_behind_the_lost_marker(self):
        self.assertEqual({each["mechanism"] for each in self.findings() if each["kind"] == "stuck"}, {"marker-missing"})

    def test_a_setting_that_two_internal_topics_need_is_advised_once(self):
        self.assertEqual(max(each["advice"].count("log.flush.interval.messages") for each in self.findings()), 1)


COOPERATIVE = """
network: {latency: 20ms}
topics: {orders: {partitions: 4}}
producers: {shop: {topic: orders, count: 1500, keys: 40}}
consumers:
  first: &member
    topics: [orders]
    client: %s
    config: {group.id: billing, auto.offset.reset: earliest, partition.assignment.strategy: %s}
  second: {<<: *member, start: 10s}
"""


class CooperativeRebalance(KlammTest):
    def test_java_repeats_what_it_read_meanwhile_and_breaks_no_promise(self):
        assignor = "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
        result = self.result(self.write("s.yaml", COOPERATIVE % ("java", assignor)))
        self.assertEqual(mechanisms(result, "reprocessed"), ["revoked-uncommitted"])

    def test_librdkafka_commits_as_it_revokes(self):
        result = self.result(self.write("s.yaml", COOPERATIVE % ("librdkafka", "cooperative-sticky")))
        self.assertEqual((result["measures"]["revoked"], result["counts"]["reprocessed"]), (2, 0))


RETRIED = """
topics: {orders: {}}
producers: {shop: {topic: orders, count: 20}}
consumers:
  billing:
    topics: [orders]
    client: librdkafka
    fail: {every: 15}
    on_error: {do: retry, backoff: 30s}
    config: {auto.offset.reset: earliest, enable.auto.offset.store: %s}
steps: [{at: 4s, stop: billing, for: 1s}]
expect: {skipped: any}
"""


class Seeking(KlammTest):
    def test_librdkafka_commits_what_it_had_stored_before(self):
        for stores, skipped in [("true", 1), ("false", 0)]:
            counts = self.result(self.write("s.yaml", RETRIED % stores))["counts"]
            self.assertEqual((counts["skipped"], counts["reprocessed"], counts["violations"]), (skipped, 0, 0))
