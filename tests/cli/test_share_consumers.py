"""A consumer with `share: true`: what it does with its records, what the checker makes of that, and what is refused."""

import json
from typing import Any

from support import KlammTest

Map = dict[str, Any]
SMALL = {"offsets.topic.num.partitions": 1, "share.coordinator.state.topic.num.partitions": 1}
POISON = {"records": ["shop-3"], "times": "always"}
IMPLICIT = {"share.acknowledgement.mode": "implicit"}


def queue(billing: Map, group: Map | None = None, shop: Map | None = None, **more: Any) -> Map:
    return {
        "cluster": {"config": SMALL},
        "topics": {name: {"partitions": 1, "replicas": 3} for name in ("orders", "orders.DLT", "invoices")},
        "groups": {"billing": {"config": {"share.auto.offset.reset": "earliest"} | (group or {})}},
        "producers": {"shop": {"topic": "orders", "count": 10} | (shop or {})},
        "consumers": {"billing": {"topics": ["orders"], "share": True} | billing},
        **more,
    }


class ShareTest(KlammTest):
    def play(self, scenario: Map, expect: Map) -> Map:
        result: Map = self.result(self.write("queue.yaml", json.dumps(scenario | {"expect": expect})))
        return result

    def check_harm(self, scenario: Map, expect: Map, mechanism: str, cause: str, is_curable: bool = True) -> None:
        """The first of `expect` is the harm, which the advice must do away with."""
        kind = next(iter(expect))
        finding = next(each for each in self.play(scenario, expect)["findings"] if each["kind"] == kind)
        self.assertEqual(finding["mechanism"], mechanism)
        self.assertIn(cause, finding["cause"])
        self.assertEqual(bool(finding.get("fix")), is_curable, finding["advice"])
        if is_curable:
            cured = scenario | {"fix": finding["fix"] | {"expect": {kind: 0}}}
            self.result(self.write("cured.yaml", json.dumps(cured)), "--fixed")


class Work(ShareTest):
    def test_more_instances_than_partitions_all_work(self) -> None:
        billing = {
            "instances": 3,
            "process": "1s",
            "config": {"share.acquire.mode": "record_limit", "max.poll.records": 1},
        }
        busy = {f"billing-{number}.processed": "> 0" for number in (1, 2, 3)}
        self.play(queue(billing, shop={"count": 30}), {"processed": 30, "idle_instances": 0, **busy})

    def test_each_way_to_commit_writes_each_output_once(self) -> None:
        for commit in ("auto", "before", "after-batch", "after-record"):
            with self.subTest(commit):
                billing = {"commit": commit, "output": "invoices", "rate": 20}
                self.play(queue(billing), {"processed": 10, "invoices.acked": 10, "max_deliveries": 1})

    def test_a_retry_is_a_release_unless_the_mode_is_implicit(self) -> None:
        billing = {"fail": {"records": ["shop-3"], "times": 2}, "on_error": "retry"}
        self.play(queue(billing), {"processed": 10, "max_deliveries": 3, "out_of_order": 1})
        self.play(queue(billing | {"config": IMPLICIT}), {"processed": 10, "max_deliveries": 1, "out_of_order": 0})

    def test_a_rolling_restart_repeats_nothing(self) -> None:
        steps = [{"when": "billing stable", "rolling_restart": "billing"}]
        scenario = queue({"instances": 2, "process": "50ms"}, shop={"count": 40, "every": "500ms"}, steps=steps)
        self.play(scenario, {"processed": 40, "reprocessed": 0, "rebalances": "> 3"})

    def test_it_outlives_its_coordinator_and_a_skip(self) -> None:
        steps = [
            {"when": "billing.processed >= 5", "kill": "coordinator of billing", "for": "5s"},
            {"at": "1m", "skip": "2d"},
        ]
        self.play(queue({"deduplicate": True}, shop={"count": 20, "every": "1s"}, steps=steps), {"processed": 20})

    def test_members_bring_new_topics_while_the_group_cannot_be_stored(self) -> None:
        steps = [{"at": "9s", "pause": "follower of __consumer_offsets-0", "for": "15s"}]
        scenario = queue({}, cluster={"config": SMALL | {"offsets.commit.timeout.ms": 2000}}, steps=steps)
        for topic in "abcdef":
            scenario["topics"][topic] = {"partitions": 1, "replicas": 3}
            member = {"topics": [topic], "share": True, "start": "10s", "config": {"group.id": "billing"}}
            scenario["consumers"][f"reads-{topic}"] = member
        scenario["producers"]["late"] = {"topic": "f", "count": 1, "start": "25s"}
        self.play(scenario, {"processed": 11})


class Harm(ShareTest):
    def test_a_group_starts_at_the_end(self) -> None:
        scenario = queue({}, {"share.auto.offset.reset": "latest"})
        self.check_harm(scenario, {"skipped": 10}, "started-at-end", "share.auto.offset.reset")

    def test_a_skip_rejects_or_in_implicit_mode_accepts(self) -> None:
        billing = {"fail": POISON, "on_error": "skip"}
        self.check_harm(queue(billing), {"skipped": 1}, "rejected", "rejected shop-3")
        self.check_harm(queue(billing | {"config": IMPLICIT}), {"skipped": 1}, "accepted-unfinished", "accepted shop-3")

    def test_a_record_that_cannot_be_deserialised_is_archived(self) -> None:
        billing = {"fail": POISON | {"in": "deserialize"}, "on_error": "retry"}
        self.check_harm(queue(billing), {"skipped": 1, "processed": 9}, "delivery-limit", "could not deserialise")

    def test_a_poison_record_stops_the_application(self) -> None:
        self.check_harm(queue({"fail": POISON}), {"unprocessed": 8, "exits": 1}, "poison-record", "shop-3")

    def test_a_crash_loses_what_was_accepted_first_and_repeats_what_was_not(self) -> None:
        steps = [{"when": "billing.processed >= 4", "kill": "billing", "for": "1s"}]
        before = queue({"commit": "before", "process": "10ms"}, steps=steps)
        self.check_harm(before, {"skipped": 6}, "accepted-unfinished", "billing-1 was killed")
        self.check_harm(queue({"process": "10ms"}, steps=steps), {"reprocessed": 4}, "crash", "billing-1 was killed")

    def test_locks_go_with_their_leader(self) -> None:
        steps = [{"when": "billing.processed >= 4", "kill": "leader of orders-0", "for": "5s"}]
        self.check_harm(queue({"process": "10ms"}, steps=steps), {"reprocessed": 10}, "leader-changed", "was killed")

    def test_one_slow_record_needs_a_longer_lock(self) -> None:
        billing = {"slow": {"records": ["shop-1"], "process": "20s"}}
        scenario = queue(billing, {"share.record.lock.duration.ms": "15s"}, {"count": 1})
        self.check_harm(scenario, {"reprocessed": 1, "processed": 5}, "lock-expired", "the lock ran out 15 s later")

    def test_aborted_records_are_hidden_by_the_groups_setting(self) -> None:
        scenario = queue({}, shop={"transaction": {"size": 5, "abort_every": 2, "hold": "100ms"}})
        self.check_harm(scenario, {"aborted_reads": 5}, "read-uncommitted", "share.isolation.level")

    def test_a_group_without_a_state_topic_is_stuck(self) -> None:
        cluster = {"config": SMALL | {"share.coordinator.state.topic.replication.factor": 4}}
        scenario = queue({}, cluster=cluster, settle="30s")
        self.check_harm(scenario, {"unprocessed": 10, "stuck": 1}, "not-served", "__share_group_state")

    def test_a_group_that_looks_back_is_refused_where_no_record_is_that_new(self) -> None:
        steps = [{"at": "10s", "stop": "billing", "for": "20s"}]
        group = {"share.auto.offset.reset": "by_duration:PT5S"}
        scenario = queue({}, group, {"start": "15s"}, steps=steps, settle="30s")
        self.check_harm(scenario, {"unprocessed": 10, "stuck": 1}, "not-served", "OFFSET_NOT_AVAILABLE")

    def test_a_group_that_looks_back_is_refused_on_a_tiered_topic(self) -> None:
        cluster = {"config": SMALL | {"remote.log.storage.system.enable": True}}
        group = {"share.auto.offset.reset": "by_duration:PT1H"}
        scenario = queue({}, group, {"start": "15s"}, cluster=cluster, settle="30s")
        scenario["topics"]["orders"]["config"] = {"remote.storage.enable": True}
        self.play(scenario, {"unprocessed": 10, "stuck": 1})


class Refusals(ShareTest):
    def test_each_names_its_reason(self) -> None:
        other = {"topics": ["orders"], "config": {"group.id": "billing"}}
        both = queue({})
        both["consumers"]["mail"] = other
        cases = [
            (queue({"config": {"auto.offset.reset": "earliest"}}), "{share.auto.offset.reset: earliest}"),
            (queue({"config": {"Isolation.Level": "read_committed"}}), "{share.isolation.level: read_committed}"),
            (queue({"config": {"share.auto.offset.reset": "earliest"}}), "groups: {ID"),
            (queue({"config": {"enable.auto.commit": False}}), "cannot be set when using a share group"),
            (queue({"config": {"interceptor.classes": "a.B"}}), "cannot be set when using a share group"),
            (queue({"client": "librdkafka"}), "only Java's share consumer"),
            (queue({"client": "java 3.9"}), "it came in 4.2"),
            (queue({"workers": 2}), "more 'instances'"),
            (queue({"commit": "external"}), "has no offsets"),
            (queue({"commit": "after-record", "config": IMPLICIT}), "accepts the whole poll"),
            (
                queue({"output": {"topic": "invoices", "config": {"transactional.id": "a"}}}),
                "cannot join a transaction",
            ),
            (queue({}, steps=[{"reset_offsets": {"group": "billing", "to": "earliest"}}]), "not supported yet"),
            (queue({}, kafka="4.0", groups={}, cluster={}), "they came in 4.2"),
            (queue({}, kafka="4.1"), "share.version: 1"),
            (queue({}, cluster={"features": {"share.version": 0}}), "share groups are off"),
            (both, "have one group.id"),
        ]
        for scenario, reason in cases:
            with self.subTest(reason):
                self.assertIn(reason, self.refusal("run", self.write("queue.yaml", json.dumps(scenario))))

    def test_4_1_has_them_as_a_preview(self) -> None:
        self.play(
            queue({}, kafka="4.1", cluster={"features": {"share.version": 1}, "config": SMALL}), {"processed": 10}
        )
