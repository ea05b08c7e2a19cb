"""Klamm's own consumers with group.protocol=consumer (KIP-848)."""

import json

from support import KlammTest

RECORDS = 60
SMALL = {"offsets.topic.num.partitions": 1, "transaction.state.log.num.partitions": 1}
CLIENTS = ("java", "librdkafka")


def member(config=None, **keys):
    config = {"group.id": "billing", "group.protocol": "consumer", "auto.offset.reset": "earliest"} | (config or {})
    return {"topics": ["orders"], "config": config} | keys


def scenario(steps=(), cluster=None, **consumers):
    return {
        "cluster": {"brokers": 1, "config": SMALL | (cluster or {})},
        "topics": {"orders": {"partitions": 4, "replicas": 1}, "invoices": {"replicas": 1}},
        "producers": {"shop": {"topic": "orders", "count": RECORDS, "every": "500ms", "keys": 20}},
        "consumers": consumers,
        "steps": list(steps),
    }


class ConsumerProtocol(KlammTest):
    def play(self, content, **expect):
        """Whatever `expect` leaves out must be at its default, and nothing may be a violation."""
        result = self.result(self.write("s.yaml", json.dumps(content | {"expect": expect})))
        self.assertEqual([finding["cause"] for finding in result["findings"] if finding["violation"]], [])
        return result

    def finding(self, result, kind):
        return next(finding for finding in result["findings"] if finding["kind"] == kind)

    def refused(self, content):
        return self.refusal("run", self.write("s.yaml", json.dumps(content)))

    def test_a_newcomer_takes_half_and_nothing_is_done_twice(self):
        transactional = {"topic": "invoices", "config": {"transactional.id": "first"}}
        for keys in [
            {},
            {"client": "librdkafka"},
            {"client": "librdkafka", "config": {"enable.auto.offset.store": False}, "process": "400ms"},
            {"commit": "after-record", "rate": 2},
            {"workers": {"count": 2, "commit": "finished"}},
            {"output": transactional},
        ]:
            with self.subTest(keys):
                content = scenario(first=member(**keys), second=member(start="12s"))
                self.play(content, processed=RECORDS, reprocessed=0, revoked=2, **{"second.processed": "> 0"})

    def test_the_commit_before_a_revocation_is_tried_again(self):
        refusal = {"api": "OffsetCommit", "from": "first", "times": 2, "do": {"error": "STALE_MEMBER_EPOCH"}}
        first = member({"auto.commit.interval.ms": "1h"})
        content = scenario([{"at": "11s", "intercept": refusal}], first=first, second=member(start="12s"))
        self.play(content, failed_commits=2, processed=RECORDS, reprocessed=0)

    def test_a_fenced_member_loses_its_partitions_and_joins_again(self):
        fence = {"api": "ConsumerGroupHeartbeat", "from": "billing", "do": {"error": "FENCED_MEMBER_EPOCH"}}
        for client in CLIENTS:
            billing = member({"auto.commit.interval.ms": "1h"}, client=client)
            content = scenario([{"at": "8s", "intercept": fence}], billing=billing)
            self.assertIn(
                "lost its partitions", self.finding(self.play(content, reprocessed="> 0"), "reprocessed")["cause"]
            )

    def test_a_slow_poll_costs_the_membership(self):
        for client in CLIENTS:
            billing = member({"max.poll.interval.ms": "3s"}, client=client, commit="after-batch")
            content = scenario(
                [{"when": "billing.processed >= 5", "pause": "billing", "for": "4s"}],
                billing=billing | {"process": "450ms"},
                other=member(commit="after-batch"),
            )
            story = self.play(content, processed=">= 60")["story"]
            self.assertIn("billing-1 leaves the group, having polled too late", [line["text"] for line in story])

    def test_a_long_poll_is_no_slow_one(self):
        billing = member({"max.poll.interval.ms": "2s"}, instances=5, poll="1m", start="0s")
        story = self.play(scenario(billing=billing), processed=RECORDS, reprocessed=0)["story"]
        self.assertEqual([line for line in story if "too late" in line["text"]], [])

    def test_a_zombie_cannot_commit_its_transaction(self):
        output = {"topic": "invoices", "config": {"transactional.id": "billing", "transaction.timeout.ms": "5m"}}
        billing = member(instances=2, process="200ms", output=output)
        pause = {"when": "next read of orders", "not_before": "15s", "pause": "that host", "for": "1m"}
        self.play(scenario([pause], billing=billing), duplicated=0, reprocessed="> 0", **{"invoices.acked": ">= 60"})

    def test_a_static_member_returns_without_a_rebalance(self):
        billing = member({"group.instance.id": "billing"}, instances=2)
        content = scenario([{"at": "15s", "rolling_restart": "billing"}], billing=billing)
        self.play(content, processed=RECORDS, rebalances=2, exits=0)

    def test_a_static_member_that_died_keeps_its_successor_out(self):
        billing = member({"group.instance.id": "billing"}, instances=2, commit="after-batch")
        result = self.play(scenario([{"at": "15s", "kill": "billing-1", "for": "5s"}], billing=billing), exits=1)
        self.assertIn("UNRELEASED_INSTANCE_ID", self.finding(result, "exits")["cause"])

    def test_the_remote_assignor_is_the_brokers_to_run(self):
        def content(assignor, **cluster):
            billing = member({"group.remote.assignor": assignor}, instances=5) | {"topics": ["orders", "copies"]}
            whole = scenario(cluster=cluster, billing=billing)
            whole["topics"]["copies"] = {"partitions": 4, "replicas": 1}
            return whole

        self.play(content("uniform"), idle_instances=0)
        idle = self.finding(self.play(content("Range"), idle_instances=1), "idle_instances")
        self.assertIn("group.remote.assignor=uniform", idle["advice"])

    def test_an_idle_group_keeps_its_offsets_through_a_skip(self):
        steps = [{"at": "40s", "skip": "9d"}, {"rolling_restart": "billing"}]
        content = scenario(steps, billing=member(instances=2, commit="after-batch"))
        content["topics"]["orders"]["config"] = {"retention.ms": -1}
        self.play(content, processed=RECORDS, reprocessed=0)

    def test_a_mirror_has_it_too(self):
        small = {"brokers": 1, "config": SMALL}
        content = {
            "clusters": {"a": small, "b": small},
            "topics": {"a/orders": {"partitions": 2, "replicas": 1}},
            "producers": {"shop": {"topic": "a/orders", "count": 20, "every": "500ms"}},
            "mirrors": {
                "copier": {"from": "a", "to": "b", "topics": ["orders"], "config": {"group.protocol": "consumer"}}
            },
            "steps": [{"at": "5s", "rolling_restart": "copier"}],
        }
        self.play(content, duplicated=0, **{"copier.processed": 20})

    def test_a_running_group_changes_its_protocol_either_way(self):
        steps = [{"at": "14s", "stop": "old-1"}, {"at": "22s", "stop": "old-2"}]
        for old, new in [("classic", "consumer"), ("consumer", "classic")]:
            with self.subTest(new):
                content = scenario(
                    steps,
                    old=member({"group.protocol": old}, instances=2),
                    new=member({"group.protocol": new}, instances=2, start="8s"),
                )
                self.play(content, processed=RECORDS, reprocessed=0, exits=0, **{"new.processed": "> 0"})

    def test_a_group_that_may_not_go_back_leaves_partitions_without_an_owner(self):
        policy = {"group.consumer.migration.policy": "upgrade"}
        members = {"old": member({"group.protocol": "classic"}), "new": member(start="8s")}
        content = scenario([{"at": "20s", "stop": "new"}], policy, **members) | {"settle": "30s"}
        self.play(content, processed=RECORDS)
        content["kafka"] = "4.3"
        stall = self.finding(self.play(content, unprocessed="> 0", stuck=1), "unprocessed")
        self.assertIn("only classic members are left", stall["cause"])
        self.result(self.write("cured.yaml", json.dumps(content | {"fix": stall["fix"]})), "--fixed")

    def test_a_coordinator_that_loads_a_group_on_its_way_back_forgets_the_rebalance(self):
        steps = [{"at": "20s", "stop": "new"}, {"after": "100ms", "stop": "broker-1", "for": "1s"}]
        content = scenario(steps, old=member({"group.protocol": "classic"}), new=member(start="8s")) | {"settle": "30s"}
        stall = self.finding(self.play(content, unprocessed="> 0", stuck=1), "unprocessed")
        self.assertIn("forgets the rebalance", stall["cause"])
        steps.append({"at": "40s", "rolling_restart": "old"})
        self.play(content | {"steps": steps}, processed=RECORDS)

    def test_a_member_that_comes_before_a_classic_groups_first_generation_exits(self):
        content = scenario(old=member({"group.protocol": "classic"}), new=member(start="1s"))
        self.assertIn("first members", self.finding(self.play(content, exits=1), "exits")["cause"])

    def test_advice_names_the_session_where_it_is_stated(self):
        content = scenario([{"at": "15s", "kill": "billing-1"}], billing=member(instances=2, commit="after-batch"))
        content["groups"] = {"billing": {"config": {"consumer.session.timeout.ms": "50s"}}}
        delay = self.finding(self.play(content, max_delay="> 30s"), "max_delay")
        self.assertIn("its group's consumer.session.timeout.ms", delay["cause"])
        self.assertEqual(delay["fix"]["groups"], {"billing": {"config": {"consumer.session.timeout.ms": 10000}}})
        self.assertNotIn("consumers", delay["fix"])

    def test_refusals(self):
        for client in CLIENTS:
            for name, value in [
                ("session.timeout.ms", 45000),
                ("heartbeat.interval.ms", 3000),
                ("partition.assignment.strategy", "range"),
            ]:
                refusal = self.refused(scenario(billing=member({name: value}, client=client)))
                self.assertIn(f"{name} cannot be set with group.protocol=consumer", refusal)
        classic = member({"group.protocol": "classic", "group.remote.assignor": "range"})
        self.assertIn("cannot be set with group.protocol=classic", self.refused(scenario(billing=classic)))
        for content in [
            scenario(billing=member(client="java 3.9")),
            scenario(billing=member(client="java 2.8")),
            scenario(billing=member(client="librdkafka")) | {"kafka": "3.9"},
            scenario(billing=member()) | {"cluster": {"features": {"group.version": 0}}},
            scenario(billing=member()) | {"cluster": {"features": {"metadata.version": "3.9"}}},
        ]:
            self.assertRegex(self.refused(content), r"came in Kafka 4\.0[, ]")
