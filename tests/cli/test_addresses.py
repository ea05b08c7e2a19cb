"""Brokers that return at new addresses, and idle connections that are forgotten."""

import json

from support import KlammTest

REPLACED = [{"at": "5s", "stop": "brokers"}, {"readdress": "brokers"}, {"after": "30s", "start": "brokers"}]
VANISHED = [{"at": "5s", "readdress": "brokers"}, {"power_off": "brokers", "for": "1s"}]


def moving(steps, kafka="4.2", cluster=None, **producer):
    return {
        "kafka": kafka,
        "cluster": cluster or {},
        "topics": {"orders": {"assignment": [[1, 2, 3]], "config": {"flush.messages": 1}}},
        "producers": {"shop": {"topic": "orders", "count": 4, "every": "8s", **producer}},
        "steps": steps,
        "expect": {"dropped": "any"},
    }


def idling(*steps, every="270s", **config):
    return {
        "kafka": "2.5",
        "cluster": {"brokers": 1},
        "topics": {"orders": {}},
        "producers": {"shop": {"topic": "orders", "count": 2, "every": every, "send": "sync", "config": config}},
        "steps": list(steps),
        "expect": {"acked": 2, "max_ack_time": "> 0"},
    }


DROP = {"drop_idle": {"host": "shop", "after": "4m"}}


class AddressTest(KlammTest):
    def play(self, scenario, *flags):
        return self.result(self.write("addresses.yaml", json.dumps(scenario)), *flags)


class NewAddresses(AddressTest):
    def test_who_finds_the_brokers_again(self):
        rebootstrap = {"metadata.recovery.strategy": "rebootstrap"}
        never = {"metadata.recovery.strategy": "none"}
        one_moves = [{"at": "5s", "readdress": "brokers"}, {"kill": "broker-1", "for": "1s"}]
        for name, scenario, finds in [
            ("refused, 3.9", moving(REPLACED, "3.9"), False),
            ("refused, 3.9 if told to", moving(REPLACED, "3.9", config=rebootstrap), True),
            ("refused, 4.2", moving(REPLACED), True),
            ("silent, 3.9 if told to", moving(VANISHED, "3.9", config=rebootstrap), False),
            ("silent, 4.2 in five minutes", moving(VANISHED, config={"delivery.timeout.ms": "8m"}), True),
            ("silent, librdkafka", moving(VANISHED, client="librdkafka"), True),
            ("librdkafka if told not to", moving(REPLACED, client="librdkafka", config=never), False),
            ("names", moving(VANISHED, "3.9", {"advertise": "names"}), True),
            ("combined voters", moving(VANISHED, cluster={"controllers": "combined"}, client="librdkafka"), True),
            ("through the others", moving(one_moves, "3.7"), True),
        ]:
            with self.subTest(name):
                self.assertEqual(self.play(scenario)["counts"]["dropped"], 0 if finds else 3)

    def test_an_old_client_is_advised_to_bootstrap_again(self):
        scenario = moving(REPLACED, "2.3")
        finding = self.play(scenario)["findings"][0]
        self.assertIn("shop was still trying the old address of broker-", finding["cause"])
        self.assertIn("rebootstrap", finding["advice"])
        self.assertEqual(self.play({**scenario, "fix": finding["fix"]}, "--fixed")["counts"]["acked"], 4)

    def test_a_producer_that_would_try_for_ever_is_told_why(self):
        scenario = moving(REPLACED, "3.7", send="sync", on_error="retry")
        result = self.result(self.write("moved.yaml", json.dumps(scenario)), status=1)
        self.assertIn("have new addresses", result["problems"][0])

    def test_a_consumer_that_is_left_behind_is_stuck_and_no_violation(self):
        scenario = moving(VANISHED, config={"metadata.recovery.rebootstrap.trigger.ms": "10s"})
        scenario["consumers"] = {
            "billing": {"topics": ["orders"], "client": "java 3.7", "config": {"auto.offset.reset": "earliest"}}
        }
        scenario |= {"settle": "2m", "expect": {"stuck": 1, "unprocessed": "any"}}
        finding = next(each for each in self.play(scenario)["findings"] if each["kind"] == "stuck")
        self.assertEqual(finding["mechanism"], "dead-end")
        scenario |= {"fix": finding["fix"], "expect": {"stuck": 0}}
        self.play(scenario, "--fixed")

    def test_only_brokers_move(self):
        for target in ["shop", "controller-1"]:
            name = self.write("addresses.yaml", json.dumps(moving([{"readdress": target}])))
            self.assertIn("is no broker", self.refusal("run", name))

    def test_serve_refuses(self):
        name = self.write("addresses.yaml", json.dumps(moving(VANISHED)))
        self.assertIn("keep their ports", self.refusal("serve", name, "--", "true"))


class IdleConnections(AddressTest):
    def slowest(self, scenario):
        return self.play(scenario)["measures"]["max_ack_time"]

    def test_the_next_send_waits_for_its_timeout(self):
        result = self.play(idling(DROP))
        self.assertTrue(29 < result["measures"]["max_ack_time"] < 35)
        self.assertIn("silently forgotten after idling for 4 min", result["findings"][0]["cause"])
        self.assertIn("connections.max.idle.ms to 180000", result["findings"][0]["advice"])

    def test_what_keeps_it_from_happening(self):
        for name, scenario in [
            ("closed first", idling(DROP, **{"connections.max.idle.ms": "3m"})),
            ("used in time", idling(DROP, every="230s")),
            ("ended", idling({**DROP, "for": "260s"})),
            ("healed", idling(DROP, {"at": "260s", "heal": "shop"})),
        ]:
            with self.subTest(name):
                self.assertLess(self.slowest(scenario), 1)

    def test_a_skip_does_not_jump_over_the_idling(self):
        lazy = {"connections.max.idle.ms": "3h", "metadata.max.age.ms": "3h", "metadata.max.idle.ms": "3h"}
        scenario = idling({"drop_idle": {"host": "broker-1", "after": "12m"}}, {"skip": "1h"}, every="1h", **lazy)
        scenario["cluster"]["config"] = {"connections.max.idle.ms": "3h"}
        self.assertGreater(self.slowest(scenario), 29)
