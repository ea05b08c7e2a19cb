"""What a cluster lacks, by its release or its settings, is refused; what a step takes away is given back by advice."""

import json

from support import KlammTest

SMALL = {"offsets.topic.num.partitions": 1, "share.coordinator.state.topic.num.partitions": 1}
MEMBER = {"client": "java 4.2", "config": {"group.protocol": "consumer", "auto.offset.reset": "earliest"}}
SHARER = {"client": "java 4.2", "share": True}


class LackingFeatures(KlammTest):
    def file(self, billing, **rest):
        scenario = {
            "topics": {"orders": {"partitions": 1}},
            "producers": {"shop": {"topic": "orders", "count": 4, "start": "10s", "every": "1s"}},
            "consumers": {"billing": {"topics": ["orders"], **billing}},
        }
        return self.write("s.yaml", json.dumps(scenario | rest))

    def test_the_refusal_says_what_would_bring_it(self):
        other_level = {"kafka": "3.9", "steps": [{"set_features": {"metadata.version": "3.9"}}]}
        preview = {"kafka": "4.1", "steps": [{"set_features": {"share.version": 1}}]}
        only_classic = {"config": {"group.coordinator.rebalance.protocols": "classic"}}
        prefix = {"security": {"protocol": "PLAINTEXT", "acls": [{"user": "*", "allow": "read", "topic": "or*"}]}}
        tiered = {"config": {"remote.log.storage.system.enable": "yes"}}
        for words, billing, rest in [
            ("came in Kafka 4.0", MEMBER, other_level),
            ("they came in 4.2", SHARER, other_level),
            ("it came in 4.2", SHARER | {"config": {"share.acquire.mode": "record_limit"}}, preview),
            ("needs 'consumer' among", MEMBER, {"cluster": only_classic}),
            ("a prefix needs Kafka 2.0", {}, {"kafka": "1.1", "cluster": prefix}),
            ("needs Kafka 3.6", {}, {"kafka": "3.5", "cluster": tiered}),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.refusal("run", self.file(billing, **rest)))

    def test_a_step_can_bring_it(self):
        for feature, billing in [("group.version", MEMBER), ("share.version", SHARER)]:
            with self.subTest(feature):
                cluster, steps = {"config": SMALL, "features": {feature: 0}}, [{"set_features": {feature: 1}}]
                self.result(self.file(billing | {"start": "1s"}, cluster=cluster, steps=steps, expect={"processed": 4}))

    def test_advice_keeps_the_protocol_of_a_running_consumer(self):
        for feature, billing in [("group.version", MEMBER), ("share.version", SHARER)]:
            with self.subTest(feature):
                rest = {"cluster": {"config": SMALL}, "steps": [{"at": "8s", "set_features": {feature: 0}}]}
                findings = self.result(self.file(billing, **rest), status=1)["findings"]
                finding = next(each for each in findings if each["kind"] == "unprocessed")
                self.assertIn(f"the feature {feature} at 1", finding["advice"])
                fix = finding["fix"] | {"expect": {"processed": 4, "exits": 0}}
                self.result(self.file(billing, **rest, fix=fix), "--fixed")
