"""Rolling upgrades, feature levels and metadata snapshots."""

import json

from support import KlammTest

ORDERS = {"orders": {"assignment": [[1, 2, 3]], "config": {"min.insync.replicas": 2}}}
SHOP = {"topic": "orders", "count": 20, "every": "1s"}
EARLIEST = {"auto.offset.reset": "earliest"}
LAST_REPLICA_LOSES_ITS_DISK = [
    {"start": "shop"},
    {"after": "2s", "stop": ["broker-2", "broker-3"]},
    {"after": "1s", "wipe": "broker-1"},
    {"after": "15s", "start": ["broker-2", "broker-3"]},
    {"after": "15s", "start": "broker-1"},
]


def upgrade(host, to):
    return {"upgrade": {"host": host, "to": to}}


def features(**levels):
    return {"set_features": {f"{name.replace('_', '.')}.version": level for name, level in levels.items()}}


class Case(KlammTest):
    def file(self, kafka, steps, **rest):
        scenario = {"kafka": kafka, "topics": ORDERS, "producers": {"shop": SHOP}, "steps": steps, **rest}
        return self.write("s.yaml", json.dumps(scenario))

    def report(self, *arguments, status=0, **rest):
        return " ".join(self.klamm("run", self.file(*arguments, **rest), status=status).stdout.split())

    def events(self, name, *arguments, **rest):
        done = self.klamm("run", self.file(*arguments, **rest), "--log", "trace")
        return [line for line in done.stderr.splitlines() if f" {name} " in line]


class Upgrades(Case):
    def test_there_and_back_under_load(self):
        for first, later, cluster in [("3.9", "4.4", {"controllers": "combined"}), ("0.10.2", "3.9", {})]:
            with self.subTest(first):
                steps = [upgrade("all", later), upgrade("all", first)]
                shop = {**SHOP, "config": {"acks": "all", "retries": 1000}}
                expect = {"acked": 20, "duplicated": "any"}
                result = self.result(self.file(first, steps, cluster=cluster, producers={"shop": shop}, expect=expect))
                self.assertEqual(result["faults_played"], {"upgrade": 2})

    def test_a_rack_is_upgraded_without_its_clients(self):
        shop = {**SHOP, "rack": "b"}
        report = self.report(
            "4.1", [upgrade("rack b", "4.2")], cluster={"racks": list("abc")}, producers={"shop": shop}
        )
        self.assertIn("broker-2 is upgraded to Kafka 4.2", report)

    def test_what_kafka_cannot_do_is_refused(self):
        for kafka, cluster, step, words in [
            ("2.8", {}, upgrade("brokers", "4.0"), "cannot run under ZooKeeper"),
            ("4.2", {}, upgrade("brokers", "4.1"), "does not know the cluster's metadata.version 4.2-IV1"),
            ("3.3", {"features": {"metadata.version": "3.2"}}, upgrade("all", "4.0"), "no longer supports"),
            ("4.2", {}, upgrade("shop", "4.3"), "only brokers and controllers"),
            ("3.9", {}, features(transaction=2), "it came in 4.0"),
            ("2.8", {}, features(transaction=0), "they came in 3.3"),
            ("4.2", {}, features(transaction=3), "from 0 to 2"),
        ]:
            with self.subTest(words):
                self.assertRegex(self.refusal("run", self.file(kafka, [step], cluster=cluster)), rf"s.yaml:1:.*{words}")

    def test_no_way_back_once_the_metadata_version_is_raised(self):
        steps = [upgrade("all", "4.0"), features(metadata="4.0"), upgrade("broker-1", "3.9")]
        self.assertIn(
            "Kafka 3.9 does not know the cluster's metadata.version 4.0-IV3", self.report("3.9", steps, status=1)
        )

    def test_a_node_that_cannot_start_ends_the_upgrade(self):
        small = {"log.segment.bytes": 1000}
        old = {"features": {"metadata.version": "3.9", "transaction.version": 2}}
        stored = {"orders": {"replicas": 3, "config": {"segment.bytes": 1000}}}
        for kafka, to, host, rest, words in [
            ("3.9", "4.0", "broker", {"cluster": {"config": small}}, "Kafka 4.0 refuses log.segment.bytes"),
            ("3.9", "4.1", "broker", {"topics": stored}, "Kafka 4.1 refuses segment.bytes"),
            ("4.0", "3.9", "broker", {"cluster": old}, "does not support the cluster's transaction.version 2"),
            ("4.0", "3.9", "controller", {"cluster": {**old, "controllers": 3}}, "does not support the cluster's"),
        ]:
            with self.subTest(words):
                steps = [upgrade(f"{host}s", to), upgrade(f"{host}-1", kafka)]
                report = self.report(kafka, steps, **rest, expect={"acked": 20, "exits": 1})
                self.assertIn(words, report)
                self.assertIn(f"the upgrade stops, as {host}-1 does not come back", report)
                self.assertNotIn(f"{host}-2 is", report)
        report = self.report("3.9", [upgrade("brokers", "4.0")], cluster={"config": small}, settle="1s", status=1)
        self.assertIn("failed: broker-1 does not come back on Kafka 4.0", report)

    def test_a_stated_setting_takes_effect_with_the_release_that_has_it(self):
        for steps, processed in [([], 20), ([upgrade("all", "0.11")], 0)]:
            self.report(
                "0.10.2",
                [*steps, {"start": ["shop", "billing"]}],
                cluster={"config": {"group.initial.rebalance.delay.ms": "2m"}},
                producers={"shop": {**SHOP, "every": "1ms", "start": "manual"}},
                consumers={"billing": {"topics": ["orders"], "start": "manual", "config": EARLIEST}},
                meanwhile=[{"at": "30s", "kill": "billing"}],
                expect={"processed": processed, "unprocessed": "any"},
            )

    def test_under_zookeeper_a_session_is_as_long_as_its_broker_asks(self):
        for first, later, hosts in [("2.4", "2.5", "brokers"), ("2.5", "2.4", "controllers")]:
            with self.subTest(hosts):
                story = self.result(self.file(first, [upgrade(hosts, later)]))["story"]
                self.assertEqual([line for line in story if "gives up on" in line["text"]], [])

    def test_a_default_changes_with_the_release(self):
        self.assertIn("TOPIC_DELETION_DISABLED", self.report("0.11", [{"delete_topic": "orders"}], status=1))
        self.report("0.11", [upgrade("all", "1.0"), {"delete_topic": "orders"}], producers={})


class FeatureLevels(Case):
    def test_every_node_must_support_a_level(self):
        for hosts, words in [
            ("brokers", "Local controller 9001 does not support this feature"),
            (["controllers", "broker-1"], "Broker 2 does not support this feature"),
            (["controller-1", "controller-2", "brokers"], "ontroller 9003 does not support this feature"),
        ]:
            with self.subTest(words):
                steps = [upgrade(hosts, "4.0"), features(transaction=2)]
                self.assertIn(words, self.report("3.9", steps, cluster={"controllers": 3}, status=1))

    def test_dependencies_and_downgrades(self):
        old = {"features": {"metadata.version": "3.9"}}
        report = self.report("4.2", [features(eligible_leader_replicas=1)], cluster=old, status=1)
        self.assertIn("because it depends on metadata.version level 23", report)
        self.assertIn("might delete metadata information", self.report("4.2", [features(metadata="3.9")], status=1))
        self.report("4.2", [features(metadata="4.1", streams=0), upgrade("broker-1", "4.1.1")])

    def test_rules_follow_the_level(self):
        shop = {"shop": {**SHOP, "every": "10ms", "start": "manual"}}
        steps = [features(eligible_leader_replicas=0), *LAST_REPLICA_LOSES_ITS_DISK]
        report = self.report("4.2", steps, producers=shop, expect={"lost": 20, "violations": 0})
        self.assertIn("Leave the feature eligible.leader.replicas.version at 1", report)
        self.report("4.2", steps, producers=shop, bugs={"KIP-966": False}, expect={"acked": 20, "lost": 0})

    def test_a_producer_takes_up_transaction_version_2_once_it_has_connected_anew(self):
        def bumps(*more):
            steps = [{"at": "3s", **features(transaction=2)}, *more]
            shop = {"shop": {**SHOP, "transaction": {"size": 2}}}
            cluster = {"features": {"transaction.version": 1}}
            return len(self.events("sequences_reset", "4.2", steps, producers=shop, cluster=cluster))

        self.assertEqual(bumps(), 0)
        self.assertEqual(bumps({"after": "1s", "reject": "shop", "for": "100ms"}), 1)


class Snapshots(Case):
    """With a topic of 100 partitions, a snapshot is due after every few restarts."""

    TOPICS = {**ORDERS, "wide": {"partitions": 100, "replicas": 3}}
    QUICK = {"broker.session.timeout.ms": 1000, "broker.heartbeat.interval.ms": 200}

    def restarts(self, count, verb="kill", host="broker-3"):
        return [{"after": "3s", verb: host, "for": "100ms"}] * count

    def test_a_new_controller_repeats_no_more_after_many_restarts_than_after_few(self):
        def commits(count):
            steps = self.restarts(count, "stop", "controller")
            return len(self.events("metadata_committed", "4.2", steps, producers={}, topics={}, cluster={"brokers": 1}))

        self.assertLess(commits(600), 3.5 * commits(200))

    def test_nodes_that_were_away_catch_up_from_a_snapshot(self):
        for away in [{"pause": "broker-2"}, {"power_off": "controller-2"}, {"wipe": "controller-2"}]:
            with self.subTest(away):
                steps = [
                    {"at": "1s", **away, "for": "30s"},
                    {"delete_topic": "old"},
                    {"alter_config": {"topic": "orders", "config": {"retention.ms": "30d"}}},
                    *self.restarts(8),
                    {"at": "29s", "intercept": {"api": "FetchSnapshot", "do": "drop-response"}},
                    {"at": "40s", "kill": "controller-3", "for": "20s"},
                    {"at": "45s", "power_off": "controller", "for": "1s"},
                    {"at": "65s", "start": "shop"},
                ]
                self.report(
                    "4.2",
                    steps,
                    cluster={"controllers": 3, "config": self.QUICK},
                    topics={**self.TOPICS, "old": {"replicas": 3}},
                    producers={"shop": {**SHOP, "every": "10ms", "start": "manual"}},
                    expect={"acked": 20},
                )
