"""The settings that brokers keep for one group, as a scenario states them."""

from support import KlammTest

WORK = """
topics: {orders: {partitions: 1}}
producers: {shop: {topic: orders, count: 5}}
consumers: {billing: {topics: [orders], config: {auto.offset.reset: earliest}}}
"""
SESSION = "consumer.session.timeout.ms"


def groups(value, name="billing"):
    return f"groups: {{{name}: {{config: {{{SESSION}: {value}}}}}}}\n"


class GroupSettings(KlammTest):
    def refused(self, text, *arguments):
        return self.refusal("run", self.write("s.yaml", WORK + text), *arguments)

    def accepted(self, text, *arguments):
        return self.klamm("run", self.write("s.yaml", WORK + text), *arguments)

    def test_a_value_must_lie_within_the_bounds_of_the_controllers(self):
        self.assertRegex(
            self.refused(groups("10s")), r"s.yaml:5:\d+: .* group.consumer.min.session.timeout.ms is 45000"
        )
        lowered = "cluster: {config: {group.consumer.min.session.timeout.ms: 1s}%s}\n"
        self.assertEqual(self.accepted(groups("10s") + lowered % "").stderr, "")
        self.assertIn("must be more than consumer.heartbeat.interval.ms", self.refused(groups("4s") + lowered % ""))
        self.assertIn("'controller_config'", self.refused(groups("10s") + lowered % ", controller_config: {}"))
        locks = "groups: {billing: {config: {share.record.lock.duration.ms: 2m}}}"
        self.assertIn("group.share.max.record.lock.duration.ms is 60000", self.refused(locks))

    def test_a_broker_whose_own_value_is_out_of_bounds_gets_a_warning(self):
        done = self.accepted("cluster: {config: {group.consumer.session.timeout.ms: 10s}}")
        self.assertIn("a real Kafka would not start", done.stderr)

    def test_a_group_that_nothing_is_in_is_refused_wherever_it_is_named(self):
        slip = "no consumer is in group 'biling'; did you mean 'billing'?"
        self.assertIn(slip, self.refused(groups("50s", "biling")))
        self.assertIn(slip, self.refused("fix: {" + groups("50s", "biling") + "}"))
        self.assertIn(slip, self.refused("", "--set", f"biling:{SESSION}=50s"))
        self.assertIn(slip, self.refused(f"steps: [{{alter_config: {{group: biling, unset: [{SESSION}]}}}}]"))

    def test_an_older_release_is_refused(self):
        self.assertIn("need Kafka 4.0, and this is 3.9", self.refused(groups("50s"), "--kafka", "3.9"))

    def test_set_and_fix_reach_the_group(self):
        self.assertIn("is 61000", self.refused("", "--set", f"billing:{SESSION}=61s"))
        self.accepted(groups("10s"), "--set", f"billing:{SESSION}=50s", "--set", "billing:max.poll.records=1")
        self.assertIn("is 61000", self.refused(groups("50s") + "fix: {" + groups("61s") + "}"))

    def test_a_step_changes_and_removes_them(self):
        step = (
            f"{{alter_config: {{group: billing, config: {{consumer.heartbeat.interval.ms: %s}}, unset: [{SESSION}]}}}}"
        )
        self.accepted(groups("50s") + f"steps: [{step % '6s'}]")
        self.assertIn("max.heartbeat.interval.ms is 15000", self.refused(f"steps: [{step % '16s'}]"))
