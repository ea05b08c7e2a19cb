"""A program that prints no ids is judged by its fetches and commits."""

import shutil

from guest_support import GuestTest
from support import ROOT

WORLD = """
cluster: {brokers: 1, config: {offsets.topic.num.partitions: 1, group.initial.rebalance.delay.ms: 0}}
topics: {orders: {partitions: 2}, audit: {}}
settle: 70s
producers:
  feed: {topic: orders, count: 20, every: 100ms, partitioner: round_robin, value: '%s'}
"""

# Fetch version 7, each time on a new connection, as from a client that closes idle ones.
SESSION_READER = """
import socket, struct, time
def fetch(session, epoch, offset=None):
    named = b"" if offset is None else b"\\0\\6orders" + struct.pack(">i", 2)
    for partition in (0, 1) if named else ():
        named += struct.pack(">iqqi", partition, offset, -1, 1 << 20)
    body = struct.pack(">hhihiiiibiii", 1, 7, 1, 0, -1, 0, 0, 1 << 20, 0, session, epoch, bool(named))
    body += named + bytes(4)
    with socket.create_connection(("broker-1", 9092)) as broker:
        broker.sendall(struct.pack(">i", len(body)) + body)
        reply = broker.makefile("rb")
        return struct.unpack_from(">i", reply.read(struct.unpack(">i", reply.read(4))[0]), 10)[0]
session = fetch(0, 0, 0)
time.sleep(5)
fetch(session, 1)
fetch(session, 2, 10)
"""


class QuietReaders(GuestTest):
    def read(self, way, more="", keys="", value='{"id": "{id}", "error": null}', status=0):
        shutil.copy(ROOT / "tests/guests/quiet_reader.py", self.folder)
        program = f"programs: {{billing: {{run: [python3, quiet_reader.py, {way}], group: billing{keys}}}}}\n"
        return self.play(self.write("s.yaml", WORLD % value + more + "\n" + program), status=status)

    def harms(self, result):
        return {(each["kind"], each["mechanism"]): each["count"] for each in result["findings"]}

    def test_instances_that_read_everything_pass_and_what_is_unknown_is_null(self):
        result = self.read(
            "fine",
            "consumers: {own: {topics: [orders], config: {auto.offset.reset: earliest}}}\n"
            "expect: {billing.processed: 20, own.processed: 20}",
            ", instances: 2",
            value="{no: id}",
        )
        self.assertEqual([result["counts"][name] for name in ("skipped", "reprocessed", "aborted_reads")], [0, 0, None])

    def test_ids_in_warnings_are_no_report_of_work(self):
        result = self.read("grumbles")
        self.assertEqual(result["counts"]["processed"], 20)
        self.assertIn("billing prints only the odd id", result["headline"])

    def test_the_id_of_what_it_has_sent_is_no_report_of_work(self):
        self.assertEqual(self.read("announces")["counts"]["processed"], 20)

    def test_one_that_prints_its_records_is_held_to_each(self):
        result = self.read("prints", status=1)
        self.assertEqual(self.harms(result)["skipped", "not-reported"], 1)

    def test_one_that_keeps_its_own_offsets_passes(self):
        self.assertEqual(self.read("assigns")["counts"]["processed"], 20)

    def test_a_fetch_session_outlives_its_connection(self):
        self.write("reader.py", SESSION_READER)
        program = "programs: {billing: {run: [python3, reader.py], group: billing}}"
        self.assertEqual(self.play(self.write("s.yaml", WORLD % "{id}" + program))["counts"]["processed"], 20)

    def test_its_other_group_is_left_alone(self):
        result = self.read("two-groups", "  notes: {topic: audit, count: 5}")
        self.assertEqual(result["counts"]["processed"], 20)

    def test_a_commit_past_what_was_fetched_skips(self):
        result = self.read("leaps", keys=", start: 3s", status=1)
        self.assertEqual(self.harms(result), {("skipped", "never-fetched"): 3})
        self.assertIn(
            "billing never fetched feed-1 (offset 0 of orders-0), yet has committed", result["findings"][0]["cause"]
        )

    def test_one_that_hangs_never_catches_up(self):
        result = self.read("hangs", status=1)
        self.assertEqual(result["counts"]["unprocessed"], 13)
        self.assertIn(("stuck", "fetched-uncommitted"), self.harms(result))

    def test_one_that_stays_down_leaves_records_unfetched(self):
        result = self.read("fine", "steps: [{at: 1s, kill: billing}]", status=1)
        self.assertGreater(self.harms(result)["unprocessed", "not-running"], 5)

    def test_redelivery_shows_with_its_cause(self):
        result = self.read("dawdles", "steps: [{at: 1550ms, kill: billing, for: 1s}]")
        again = next(each for each in result["findings"] if each["kind"] == "reprocessed")
        self.assertEqual((again["mechanism"], again["count"]), ("redelivered", 16))
        self.assertIn("billing was killed at 1.55 s", again["cause"])
        self.assertIn("billing has not committed all that it fetched", result["headline"])
