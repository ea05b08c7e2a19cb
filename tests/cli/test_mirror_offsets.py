"""A mirror translates groups' offsets late and rounded down, and never past a record that was not read."""

from support import KlammTest

FAILOVER = """
clusters: {a: {brokers: 1}, b: {brokers: 1}}
topics: {a/orders: {partitions: 1}, b/orders: {partitions: 1}}
producers:
  shop: {topic: a/orders, count: 250, every: 20ms}
  other: {topic: b/orders, count: 7, every: 1ms}
mirrors:
  copier: {from: a, to: b, topics: [orders], start: 1s, sync_offsets: %s}
consumers:
  billing: {topics: [a/orders], commit: after-batch, config: {auto.offset.reset: earliest}}
  standby: {topics: [b/orders], start: %s, config: {group.id: billing, auto.offset.reset: earliest}}
steps:
  - {at: 6s, stop: billing}
expect: {repeated: any, skipped: any}
"""
QUICK = "emit.checkpoints.interval.seconds: 2, sync.group.offsets.interval.seconds: 2"


class Translation(KlammTest):
    def fail_over(self, sync_offsets, at="12s"):
        result = self.result(self.write("s.yaml", FAILOVER % (sync_offsets, at)))
        [repeats] = [each["mechanism"] for each in result["findings"] if each["kind"] == "repeated"] or [None]
        return result["counts"]["repeated"], repeats

    def test_an_offset_is_rounded_down_to_the_last_sync(self):
        # Records 0, 101 and 202 are syncs, and the group goes on after the last.
        self.assertEqual(self.fail_over(f"{{{QUICK}}}"), (250 - 203, "translation-lag"))

    def test_the_last_copy_becomes_a_sync_in_time(self):
        self.assertEqual(self.fail_over(f"{{{QUICK}, offset.flush.interval.ms: '1000'}}"), (0, None))

    def test_the_defaults_take_two_minutes(self):
        self.assertEqual(self.fail_over("true", "115s"), (250, "moved-cluster"))
        self.assertEqual(self.fail_over("true", "125s"), (0, None))

    def test_a_group_that_runs_in_the_target_is_left_alone(self):
        self.assertEqual(self.fail_over(f"{{{QUICK}}}", "0s")[0], 250)

    def test_what_mirrormaker_lacks_is_refused(self):
        for text, words in [
            ("kafka: '2.6'" + FAILOVER % ("true", "0s"), "it came in 2.7"),
            (FAILOVER % ("{emit.checkpoints.interval.seconds: 500ms}", "0s"), "whole seconds"),
            (FAILOVER % ("{offset.lag: 5}", "0s"), "offset.lag.max"),
        ]:
            self.assertIn(words, self.refusal("run", self.write("s.yaml", text)))
