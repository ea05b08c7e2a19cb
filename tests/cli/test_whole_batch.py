"""A consumer whose records of one poll fail together."""

import json

from support import KlammTest

SKIP = {"do": "retry", "attempts": 10, "then": "skip"}


def scenario(on_error, times="always", partitions=1, steps=(), **keys):
    """The fifty records are there before billing starts, and it takes ten at a time."""
    billing = {
        "topics": ["orders"],
        "start": "2s",
        "commit": "after-batch",
        "fail": {"records": ["shop-23"], "times": times},
        "on_error": on_error | {"whole_batch": True},
        "config": {"auto.offset.reset": "earliest", "max.poll.records": 10, "max.poll.interval.ms": "10s"},
    }
    return {
        "topics": {"orders": {"partitions": partitions}},
        "producers": {"shop": {"topic": "orders", "count": 50, "keys": 50}},
        "consumers": {"billing": billing | keys},
        "steps": list(steps),
        "settle": "1m",
    }


class WholeBatch(KlammTest):
    def play(self, text, *flags, status=0, **expected):
        result = self.result(self.write("s.yaml", json.dumps(text)), *flags, status=status)
        self.assertEqual({name: result["counts"][name] for name in expected}, expected)
        self.assertEqual(result["counts"]["violations"], 0)
        return result

    def test_one_record_costs_its_whole_batch(self):
        result = self.play(scenario(SKIP), status=1, skipped=10, processed=40)
        [finding] = result["findings"]
        self.assertRegex(
            finding["cause"], r"failed on shop-23 .*\(10 attempts\).* whole batch, which also held shop-21"
        )
        self.assertNotIn("passes over", json.dumps(result["story"]))
        self.play(scenario(SKIP) | {"fix": finding["fix"]}, "--fixed", processed=49, dead_lettered=1)

    def test_however_it_commits(self):
        for commit in ("auto", "before", "external", "none"):
            with self.subTest(commit):
                self.play(scenario(SKIP, partitions=3, commit=commit), status=1, skipped=10, processed=40)

    def test_all_become_dead_letters(self):
        self.play(scenario(SKIP | {"then": "dead-letter"}), processed=40, dead_lettered=10)

    def test_nothing_is_finished_twice_when_an_attempt_succeeds(self):
        self.play(scenario(SKIP, times=9), processed=50, reprocessed=0)
        output = {"topic": "invoices", "config": {"transactional.id": "billing"}}
        self.play(scenario(SKIP, times=9, output=output), processed=50, reprocessed=0, duplicated=0)

    def test_attempts_are_of_the_batch(self):
        fail = {"records": ["shop-22", "shop-27"], "times": 5}
        self.play(scenario(SKIP, fail=fail), status=1, skipped=10)

    def test_the_batch_does_not_grow_between_attempts(self):
        text = scenario(SKIP, start="0s")
        text["producers"]["shop"] |= {"start": "5s", "every": "200ms"}
        self.play(text, status=1, skipped=1)

    def test_it_stays_in_its_group_while_it_retries(self):
        self.play(scenario(SKIP | {"backoff": "4s"}, times=6) | {"expect": {"billing.rebalances": 1}}, processed=50)

    def test_no_commit_covers_a_batch_that_waits_for_its_retry(self):
        steps = [{"at": "15s", "kill": "billing", "for": "1s"}]
        self.play(scenario({"do": "retry", "backoff": "2s"}, times=8, steps=steps, commit="auto"), skipped=0)

    def test_it_stops_with_none_of_them_finished(self):
        findings = self.play(scenario({"do": "stop"}), status=1, processed=20, unprocessed=30)["findings"]
        self.assertIn("could not process shop-23, whose batch also held shop-21", json.dumps(findings))

    def test_refusals(self):
        for words, text in {
            "workers take records one by one": scenario(SKIP, workers=2),
            "no record is finished by itself": scenario(SKIP, commit="after-record"),
            "is for consumers": {"producers": {"a": {"topic": "b", "on_error": {"do": "stop", "whole_batch": True}}}},
        }.items():
            with self.subTest(words):
                self.assertIn(words, self.refusal("run", self.write("s.yaml", json.dumps(text))))
