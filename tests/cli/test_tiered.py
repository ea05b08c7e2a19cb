"""Tiered storage, from a scenario file to its result."""

import json

from support import KlammTest

CLUSTER = {
    "remote.log.storage.system.enable": True,
    "remote.log.manager.task.interval.ms": "1s",
    "log.retention.check.interval.ms": "1s",
    "log.initial.task.delay.ms": "1s",
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
}
TOPIC = {"remote.storage.enable": True, "segment.ms": "2s", "local.retention.ms": "2s"}
READER = {"topics": ["orders"], "start": "25s", "config": {"auto.offset.reset": "earliest"}}


def scenario(cluster=(), topic=(), shop=(), **more):
    """By 20 s all 40 records are only in the store."""
    return {
        "cluster": {"config": CLUSTER | dict(cluster)},
        "topics": {"orders": {"assignment": [[1, 2, 3]], "config": TOPIC | dict(topic)}},
        "producers": {"shop": {"topic": "orders", "count": 40, "every": "250ms"} | dict(shop)},
        "consumers": {"audit": READER},
    } | more


class Tiered(KlammTest):
    def play(self, file, *arguments, **expect):
        result = self.result(self.write("a.yaml", json.dumps(file | {"expect": expect})), *arguments)
        self.story = "\n".join(line["text"] for line in result["story"])
        return result

    def refused(self, file, *arguments):
        return self.refusal("run", self.write("a.yaml", json.dumps(file)), *arguments)

    def test_a_late_reader_gets_from_the_store_what_the_disks_have_deleted(self):
        for release in ("3.6", "4.2"):
            file = scenario(steps=[{"at": "22s", "power_off": "object-store", "for": "1s"}], kafka=release)
            if release == "3.6":
                del file["cluster"]["config"]["log.initial.task.delay.ms"]
                file["consumers"] = {"audit": READER | {"start": "45s"}}
            self.play(file, processed=40, stored=40, expired=0, start=0, local_start=40, bytes=0, remote_bytes="> 4000")

    def test_a_topic_without_a_cleanup_policy_still_leaves_the_disks(self):
        self.play(scenario(topic={"cleanup.policy": ""}), processed=40, start=0, local_start=40)

    def test_aborted_records_stay_hidden(self):
        reader = READER | {"config": {"auto.offset.reset": "earliest", "isolation.level": "read_committed"}}
        shop = {"transaction": {"size": 10, "abort_every": 2}}
        self.play(scenario(shop=shop, consumers={"audit": reader}), processed=20, aborted_reads=0, local_start=44)

    def test_nothing_leaves_a_disk_while_the_store_is_away(self):
        steps = [{"at": "0s", "reject": "object-store", "for": "35s"}]
        self.play(scenario(topic={"retention.ms": "5s"}, steps=steps), processed=40)
        self.assertIn("orders-0 cannot be copied to object-store", self.story)

    def test_retention_and_requests_delete_from_the_store(self):
        wait = [{"at": "30s", "list_offsets": "orders"}]
        self.play(scenario(topic={"retention.ms": "8s"}, consumers={}, steps=wait), expired=40, remote_bytes=0)
        self.play(
            scenario(topic={"retention.bytes": 3000}, consumers={}, steps=wait), remote_bytes="< 4600", start="> 0"
        )
        cut = [{"at": "20s", "delete_records": {"partition": "orders-0", "before": 20}}]
        self.play(scenario(steps=cut), start=20, stored=20, processed=20, skipped="any", remote_bytes="< 5000")

    def test_skipping_reaches_the_end_of_retention(self):
        steps = [{"at": "12s", "skip": "6d"}, {"list_offsets": "orders"}]
        self.play(scenario(consumers={}, steps=steps), stored=40, local_start=40)
        steps[0]["skip"] = "8d"
        self.play(scenario(consumers={}, steps=steps), expired=40, remote_bytes=0)

    def test_a_wiped_follower_starts_at_the_local_start_and_can_lead(self):
        steps = [{"at": "8s", "wipe": "broker-2", "for": "10s"}, {"at": "26s", "stop": "broker-1", "for": "20s"}]
        file = scenario(steps=steps, consumers={"audit": READER | {"start": "28s"}})
        self.play(file, processed=40, stored=40, diverged=0)
        self.assertRegex(self.story, r"broker-2 starts orders-0 again at offset \d\d.*\n(.*\n)*broker-2 becomes leader")

    def test_a_follower_cannot_catch_up_without_the_store(self):
        steps = [{"at": "8s", "wipe": "broker-2", "for": "10s"}, {"at": "17s", "reject": "object-store", "for": "15s"}]
        self.play(scenario(steps=steps), processed=40)
        self.assertIn("broker-2 cannot catch up on orders-0 without object-store", self.story)

    def test_an_unclean_leader_does_not_serve_what_its_predecessor_stored(self):
        steps = [
            {"at": "3s", "stop": ["broker-2", "broker-3"], "for": "12s"},
            {"at": "14s", "kill": "broker-1", "for": "30s"},
        ]
        file = scenario(
            topic={"unclean.leader.election.enable": True},
            shop={"count": 140, "config": {"delivery.timeout.ms": "5m"}},
            steps=steps,
            consumers={"audit": READER | {"start": "60s"}},
        )
        counts = self.play(file, lost="> 30", skipped="any", diverged=0, local_start="> 50")["counts"]
        self.assertEqual(counts["processed"], counts["acked"] - counts["lost"])

    def test_a_replica_moves_between_directories_without_its_old_segments(self):
        steps = [{"at": "8s", "reassign": {"partition": "orders-0", "broker": 1, "dir": "/b"}}]
        self.play(scenario(cluster={"log.dirs": "/a,/b"}, steps=steps), processed=40, stored=40, start=0)

    def test_a_slow_store_holds_up_the_local_partitions_of_the_same_fetch(self):
        file = scenario(cluster={"remote.fetch.max.wait.ms": "20s"})
        file["topics"]["alerts"] = {"assignment": [[1]]}
        file["producers"]["monitor"] = {"topic": "alerts", "count": 10, "every": "1s", "start": "30s"}
        file["consumers"] = {"audit": READER | {"topics": ["orders", "alerts"]}}
        file["steps"] = [{"at": "20s", "slow": {"host": "object-store", "latency": "2s"}, "for": "40s"}]
        [finding] = self.play(file, **{"alerts.max_delay": "> 3s"})["findings"]
        self.assertIn("each fetch waited for object-store to give old records of orders-0", finding["cause"])

    def test_turning_it_off_must_say_what_becomes_of_the_store(self):
        def change(**config):
            config = {name.replace("_", "."): value for name, value in config.items()}
            return scenario(steps=[{"at": "20s", "alter_config": {"topic": "orders", "config": config}}])

        def refusal(**config):
            return self.klamm("run", self.write("a.yaml", json.dumps(change(**config))), status=1).stdout

        self.assertRegex(refusal(remote_storage_enable=False), "INVALID_CONFIG: .*remote.log.delete.on.disable")
        self.assertRegex(refusal(remote_log_copy_disable=True), "INVALID_CONFIG: .*must be -2 or the same")
        self.play(change(remote_log_copy_disable=True, local_retention_ms=-2), processed=40)
        off = change(remote_storage_enable=False, remote_log_delete_on_disable=True)
        self.play(off, start=40, remote_bytes=0, processed=0, skipped="any")

    def test_an_export_has_the_store_and_a_deleted_topic_leaves_it(self):
        self.play(scenario(), "--export", "kept")
        self.assertTrue(list(self.folder.glob("kept/object-store/orders-0-*/0-*/00000000000000000000.log")))
        steps = [{"at": "20s", "delete_topic": "orders"}, {"at": "22s", "heal": "all"}]
        self.play(scenario(consumers={}, steps=steps), "--export", "deleted")
        self.assertEqual(list(self.folder.glob("deleted/object-store/*")), [])

    def test_each_cluster_has_its_own(self):
        file = {
            "clusters": {"a": {"config": CLUSTER}, "b": {"brokers": 1}},
            "topics": {"a/orders": {"config": TOPIC}},
            "producers": {"shop": {"topic": "a/orders", "count": 5}},
            "steps": [{"at": "8s", "kill": "a/Object-Store"}],
        }
        self.play(file, stored=5, local_start=5)
        self.assertIn("a/object-store is killed", self.story)

    def test_a_plug_in_may_be_named(self):
        plug_in = {"remote.log.storage.manager.class.name": "io.example.S3", "rsm.config.bucket": "logs"}
        self.play(scenario(cluster=plug_in), processed=40)

    def test_what_kafka_refuses_is_refused(self):
        for file, words in [
            (scenario(kafka="3.5"), "tiered storage needs Kafka 3.6"),
            (scenario(kafka="3.7", cluster={"log.dirs": "/a,/b"}), "needs Kafka 3.8"),
            (scenario(cluster={"remote.log.storage.system.enable": False}), "needs remote.log.storage.system.enable"),
            (scenario(topic={"cleanup.policy": "compact,delete"}), "cannot be compacted"),
            (scenario(topic={"retention.ms": 1000}), "must lie within retention.ms"),
            (scenario(topic={"retention.bytes": 9, "local.retention.bytes": -1}), "must lie within retention.bytes"),
            (scenario(steps=[{"wipe": "object-store"}]), "keeps what it has stored"),
            ({"steps": [{"kill": "object-store"}]}, "only a cluster with remote.log.storage.system.enable"),
        ]:
            with self.subTest(words):
                self.assertRegex(self.refused(file), rf"a\.yaml:1:\d+: .*{words}")
