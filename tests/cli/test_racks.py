"""Racks: placement, faults of a whole zone, and fetching from followers."""

import json

from support import KlammTest

SELECTOR = {"replica.selector.class": "org.apache.kafka.common.replica.RackAwareReplicaSelector"}
ORDERS = {"partitions": 6, "replicas": 3, "config": {"min.insync.replicas": 2}}
HASTY = {"request.timeout.ms": "3s", "delivery.timeout.ms": "25s"}


def outage(target, **cluster):
    return {
        "cluster": {"brokers": 6, **cluster},
        "topics": {"orders": ORDERS},
        "producers": {"shop": {"topic": "orders", "count": 40, "every": "100ms", "keys": 40, "config": HASTY}},
        "steps": [{"at": "1s", "kill": target, "for": "55s"}],
        "expect": {"dropped": "any"},
    }


def reading(*steps, kafka="4.2", **consumer):
    config = {"client.rack": "b", "auto.offset.reset": "earliest"}
    return {
        "kafka": kafka,
        "cluster": {"racks": ["a", "b", "c"], "config": {**SELECTOR, "replica.lag.time.max.ms": "2s"}},
        "topics": {"orders": {"assignment": [[1, 2, 3]]}},
        "producers": {"shop": {"topic": "orders", "start": "4s", "count": 30, "every": "1s"}},
        "consumers": {"billing": {"topics": ["orders"], "config": config, **consumer}},
        "steps": list(steps),
        "expect": {"processed": 30, "max_delay": "> 0"},
    }


CUT = {"at": "6s", "partition": ["broker-2", "broker-1"], "for": "26s"}


class RackTest(KlammTest):
    def play(self, scenario, *flags):
        return self.result(self.write("racks.yaml", json.dumps(scenario)), *flags)

    def refused(self, scenario):
        return self.refusal("run", self.write("racks.yaml", json.dumps(scenario)))


class Placement(RackTest):
    def cure(self, scenario, words):
        finding = next(each for each in self.play(scenario)["findings"] if each["kind"] == "dropped")
        self.assertRegex(finding["advice"], f"^Placement is the cause: .*{words}")
        self.assertEqual(self.play({**scenario, "fix": finding["fix"]}, "--fixed")["counts"]["dropped"], 0)

    def test_the_loss_of_any_rack_drops_nothing(self):
        for kafka, rack in [("4.2", "a"), ("4.2", "c"), ("3.2", "b")]:
            with self.subTest(kafka=kafka, rack=rack):
                scenario = outage(f"rack {rack}", racks=["a", "b", "c"], controllers=3)
                self.assertEqual(self.play({**scenario, "kafka": kafka})["counts"]["acked"], 40)

    def test_advice_names_racks_for_brokers_that_fail_together(self):
        self.cure(outage(["broker-1", "broker-2"]), "broker-1 and broker-2.*broker.rack")

    def test_advice_names_too_few_racks(self):
        self.cure(outage("rack b", racks=["a", "b"]), "a rack for each replica")

    def test_advice_names_a_stated_assignment(self):
        scenario = outage("rack b", racks=["a", "b", "c"])
        scenario["topics"] = {"orders": {"assignment": [[1, 2, 5]], "config": ORDERS["config"]}}
        self.cure(scenario, "brokers in different racks")

    def test_advice_names_a_minimum_that_needs_every_rack(self):
        scenario = outage("rack b", racks=["a", "b", "c"])
        scenario["topics"] = {"orders": {**ORDERS, "config": {"min.insync.replicas": 3}}}
        self.cure(scenario, "min.insync.replicas to 2")

    def test_advice_names_controllers_in_one_rack(self):
        scenario = outage("rack a", racks=["a", "b", "c"])
        scenario["producers"]["shop"]["config"] = {"delivery.timeout.ms": "45s"}
        self.cure(scenario, "3 controllers")

    def test_a_rack_holds_what_is_dealt_to_it(self):
        scenario = {
            "cluster": {"racks": ["East", "west"], "controllers": 3, "brokers": 1},
            "topics": {"orders": {}},
            "consumers": {"billing": {"topics": ["orders"], "instances": 2, "rack": ["WEST", "east"]}},
            "steps": [{"add_broker": True}, {"at": "1s", "pause": "Rack  West", "for": "1s"}],
        }
        story = [line["text"] for line in self.play(scenario)["story"]]
        self.assertIn("billing-1, broker-2 and controller-2 freeze", story)

    def test_unknown_racks_are_refused(self):
        self.assertIn("did you mean 'east'", self.refused(outage("rack eats", racks=["east", "west"])))
        self.assertIn("give the cluster some", self.refused(outage("rack a")))


class Followers(RackTest):
    def delay(self, scenario):
        result = self.play(scenario)
        return result["measures"]["max_delay"], next(each for each in result["findings"] if each["kind"] == "max_delay")

    def test_a_follower_is_late_by_the_wait_of_its_own_fetch(self):
        for client in ["java", "librdkafka"]:
            with self.subTest(client):
                delay, finding = self.delay(reading(client=client))
                self.assertTrue(0.45 < delay < 0.6, delay)
                self.assertIn("reading from the follower broker-2", finding["cause"])
                self.assertIn("replica.fetch.wait.max.ms", finding["advice"])

    def test_each_instance_can_name_its_own_rack(self):
        config = {"client.rack": "{rack}", "auto.offset.reset": "earliest"}
        self.assertLess(self.delay(reading(rack="a", config=config))[0], 0.4)
        self.assertIn("follower broker-3", self.delay(reading(rack="c", config=config))[1]["cause"])

    def test_which_releases_stay_with_a_follower_that_is_cut_off(self):
        for kafka, stays in [("2.8", True), ("3.3.1", True), ("3.3.2", False), ("3.6", True)]:
            with self.subTest(kafka):
                self.assertEqual(self.delay(reading(CUT, kafka=kafka))[0] > 20, stays)

    def test_where_the_leader_would_name_it_again_the_cure_is_the_leader(self):
        scenario = reading(CUT, kafka="3.3.1")
        finding = self.delay(scenario)[1]
        self.assertIn("lost touch", finding["cause"])
        fixed = self.play({**scenario, "fix": finding["fix"]}, "--fixed")
        self.assertLess(fixed["measures"]["max_delay"], 5)

    def test_a_consumer_leaves_a_follower_that_has_stopped(self):
        self.assertLess(self.delay(reading({"at": "6s", "stop": "broker-2", "for": "26s"}))[0], 10)

    def test_a_release_without_it_says_when_it_came(self):
        self.assertIn("fetching from followers needs Kafka 2.4, and this is 2.3", self.refused(reading(kafka="2.3")))

    def test_an_upgrade_may_bring_it(self):
        self.play(reading({"at": "1s", "upgrade": {"host": "all", "to": "2.8"}}, kafka="2.3"))
