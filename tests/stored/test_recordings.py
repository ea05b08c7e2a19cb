"""A recording outlives the version that made it."""

import json
import struct

from serving import ORDERS, ServeTest, crc32c
from support import ROOT

STORED = ROOT / "tests/stored/0.1.0"
BYTES, VERSION, SCENARIO = 1, 100, 101
FIELDS = 25  # an entry's kind and its three numbers


def rewritten(recording, changes):
    """With the bytes of each entry whose kind is in `changes` passed through that function."""
    result, rest = recording.split(b"\n", 1)
    result += b"\n"
    while rest:
        (size,) = struct.unpack_from(">I", rest)
        body, rest = rest[8 : 8 + size], rest[8 + size :]
        body = body[:FIELDS] + changes.get(body[0], bytes)(body[FIELDS:])
        result += struct.pack(">II", len(body), crc32c(body)) + body
    return result


class Recordings(ServeTest):
    def lines(self, name):
        return [json.loads(line) for line in (self.folder / "unpacked" / name).read_text().splitlines()]

    def record(self):
        served = self.serve(ORDERS, "--record", "run.klamm")
        connection = self.connect(served.ports[0])
        self.assertEqual(connection.produce("first", "zwö"), 0)
        served.step(kill="broker-3")
        self.assertEqual(connection.produce("last", labelled=False), 0)
        result = served.finish()
        self.whole = (self.folder / "run.klamm").read_bytes()
        return result

    def changed(self, changes):
        (self.folder / "changed.klamm").write_bytes(rewritten(self.whole, changes))
        return "changed.klamm"

    def test_that_of_0_1_0_replays(self):
        recorded = json.loads((STORED / "served.json").read_text())
        done = self.klamm("replay", STORED / "served.klamm", "--json", "-")
        result = json.loads(done.stdout)
        self.assert_counts(result, acked=50, lost=0, duplicated=0)
        self.assertEqual(result["partitions"], recorded["partitions"])
        matches = result["trace_hash"] == recorded["trace_hash"]
        self.assertEqual(result["recording"], {"klamm": "0.1.0", "trace_matches": matches, "first_difference": None})
        self.assertRegex(done.stderr, "Klamm 0.1.0 recorded this, .* " + ("matches" if matches else "differs"))

    def test_that_of_0_1_0_unpacks(self):
        self.klamm("replay", STORED / "served.klamm", "--unpack", "unpacked")
        self.assertIn("stop: leader of orders-0", (self.folder / "unpacked/scenario.yaml").read_text())
        records = self.lines("records.jsonl")
        self.assertEqual({each["value"] for each in records}, {str(number) for number in range(1, 51)})
        self.assertEqual({(each["client"], each["topic"]) for each in records}, {("shop", "orders")})
        self.assertIn("new or empty", self.refusal("replay", STORED / "served.klamm", "--unpack", "unpacked"))

    def test_one_that_cannot_be_replayed_still_gives_all_that_it_holds(self):
        result = self.record()
        name = self.changed({SCENARIO: lambda text: text + b"no_longer: a key\n"})
        self.assertIn("--unpack", self.refusal("replay", name))
        self.klamm("replay", name, "--unpack", "unpacked")
        kept = json.loads((self.folder / "unpacked/result.json").read_text())
        self.assertEqual((kept["counts"], kept["trace_hash"]), (result["counts"], result["trace_hash"]))
        self.assertEqual([json.loads(each["step"]) for each in self.lines("steps.jsonl")], [{"kill": "broker-3"}])
        self.assertEqual(
            [(each["value"], each["headers"]) for each in self.lines("records.jsonl")],
            [("first", [["klamm-id", "first"]]), ("zwö", [["klamm-id", "zwö"]]), ("last", [])],
        )

    def test_a_replay_names_the_input_at_which_it_first_differs(self):
        self.record()
        self.assertIn(" matches.", self.klamm("replay", "run.klamm").stdout)
        self.klamm("replay", "run.klamm", "--unpack", "unpacked")
        last = self.lines("records.jsonl")[-1]
        spoiled = {BYTES: lambda data: data.replace(b"last", b"lost")}
        self.assertIn(
            f"differs at input {last['input']} ", self.klamm("replay", self.changed(spoiled), status=3).stderr
        )

        earlier = {VERSION: lambda _: b"0.1.9"}
        self.assertIn("0.1.9", self.klamm("replay", self.changed(earlier)).stdout)
        result = json.loads(self.klamm("replay", self.changed(earlier | spoiled), "--json", "-", status=1).stdout)
        self.assertEqual(result["recording"]["first_difference"]["us"], last["us"])
        self.assertIn("acked was 3 and is now 2", result["problems"][-1])

    def test_a_later_format_is_named(self):
        self.assertIn("later than", self.refusal("replay", self.write("r", "Klamm recording, format 30\n")))
