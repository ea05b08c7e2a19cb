"""A pass needs evidence, and the first line of every report says all that qualifies it."""

import html
import json
import re
from xml.etree import ElementTree

from support import ROOT, KlammTest

SHOP = """
cluster: {brokers: 2, config: {offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1}}
topics: {orders: {replicas: 2}}
producers: {shop: {topic: orders, count: 20, every: 100ms}}
"""
ABORTS = """
topics: {orders: {replicas: 3}}
producers: {shop: {topic: orders, count: 20, transaction: {size: 5, abort_every: 2, hold: 100ms}}}
consumers: {billing: {topics: [orders], config: {auto.offset.reset: earliest}}}
"""
PAUSES = SHOP + "faults: {kinds: [pause], targets: brokers, max: 1}\nexpect: {dropped: any}\n"


class ReportTest(KlammTest):
    def report(self, *arguments, status=0):
        """Gives the first line and the JSON, having checked that every format has that line and that outcome."""
        files = ["--json", "r.json", "--junit", "r.xml", "--html", "r.html"]
        self.text = self.klamm(*arguments, *files, status=status).stdout
        self.page = (self.folder / "r.html").read_text()
        line = self.text.splitlines()[0]
        self.assertEqual(html.unescape(re.search("<title>(.*)</title>", self.page)[1]), line)
        (case,) = ElementTree.parse(self.folder / "r.xml").iter("testcase")
        self.assertEqual(case.find("failure" if status else "system-out").text.splitlines()[0], line)
        result = json.loads((self.folder / "r.json").read_text())
        self.assertEqual(result["passed"], status == 0)
        return line, result

    def run_of(self, text, status=0):
        return self.report("run", self.write("s.yaml", text), status=status)

    def fuzz_of(self, text, *flags, status=0):
        return self.report("fuzz", self.write("s.yaml", text), "--seeds", "4", "--jobs", "1", *flags, status=status)


class FirstLine(ReportTest):
    def test_it_names_harm_that_does_not_fail_the_run(self):
        line, _ = self.run_of(ABORTS)
        self.assertRegex(
            line, r"^Passed: s \(.*\); harm that does not fail the run: 10 aborted reads; no fault played$"
        )
        self.assertIn('"remarks">harm that does not fail the run: 10 aborted reads', self.page)
        line, summary = self.fuzz_of(ABORTS)
        self.assertRegex(line, "^Passed: .* does not fail the run: 40 aborted reads in 4 seeds; no fault played$")
        self.assertEqual(summary["other_harm"], {"aborted_reads": {"count": 40, "seeds": 4}})

    def test_it_names_harm_that_is_expected_or_only_allowed(self):
        for bound, outcome in {"10": "Harm shown, as expected", "any": "Passed"}.items():
            text = ABORTS + f"expect: {{aborted_reads: {bound}}}"
            self.assertRegex(self.run_of(text)[0], f"^{outcome}: .*; expected harm: 10 aborted reads")
        self.assertIn("; expected harm: 40 aborted reads in 4 seeds", self.fuzz_of(text)[0])

    def test_a_failure_gives_its_reason_and_the_rest_of_the_harm(self):
        line, _ = self.run_of(ABORTS + "expect: {sent: 1}", status=1)
        self.assertRegex(line, "^Failed: .*; sent is 20, expected 1; other harm: 10 aborted reads")

    def test_it_says_when_there_were_no_records(self):
        self.assertTrue(self.run_of("cluster: {brokers: 1}")[0].endswith("; no fault played; no record sent"))

    def test_it_names_a_client_that_was_never_started(self):
        line, result = self.run_of("until: 5s\nproducers: {shop: {topic: orders, start: 10s}}")
        self.assertIn("; shop was never started", line)
        self.assertEqual(result["counts"]["sent"], 0)

    def test_a_producer_that_exits_with_all_its_records_rolled_back_has_tested_nothing(self):
        line, result = self.run_of("producers: {shop: {topic: orders, transaction: {size: 5, hold: 90s}}}", status=1)
        self.assertRegex(line, "^Failed: .*; no record acked$")
        self.assertIn("before it has committed a record", result["problems"][0])

    def test_several_scenarios_say_the_same_in_their_lines_and_their_total(self):
        calm = self.write("calm.yaml", SHOP + "steps: [{at: 1s, pause: broker-1, for: 10ms}]")
        first, second, total = self.klamm("run", self.write("aborts.yaml", ABORTS), calm).stdout.splitlines()
        self.assertRegex(first, "^passed +aborts +harm that does not fail the run: 10 aborted reads; no fault played$")
        self.assertEqual(second.split(), ["passed", "calm"])
        self.assertTrue(total.endswith("0 failed; harm that does not fail the run in 1; no fault played in 1"), total)


class FaultsPlayed(ReportTest):
    def test_only_those_that_hit_something_are_counted(self):
        steps = """steps:
          - {at: 100ms, pause: broker-1, for: 10ms}
          - {at: 200ms, pause: broker-2}
          - {at: 210ms, resume: broker-2}
          - {at: 300ms, add_partitions: {topic: orders, to: 3}}
          - {at: 1s, add_partitions: {topic: orders, to: 2}, optional: true}
          - {at: 1100ms, kill: brokers, max_down: 1}
          - {at: 1200ms, intercept: {api: EndTxn, do: drop-request}, optional: true}
          - {at: 20s, kill: shop}
        """
        line, result = self.run_of(SHOP + steps)
        self.assertEqual(result["faults_played"], {"add_partitions": 1, "pause": 2})
        self.assertNotIn("no fault", line)
        self.assertIn("\nFaults    add_partitions 1, pause 2\n", self.text)
        self.assertIn("Faults played: add_partitions 1, pause 2", self.page)

    def test_a_search_sums_them(self):
        line, summary = self.fuzz_of(PAUSES)
        self.assertEqual((summary["faults_played"], summary["waivers"]), ({"pause": 4}, {}))
        self.assertNotIn("no fault", line)
        self.assertRegex(self.text, "Faults played +pause 4\n")
        self.assertIn("pause 4", self.page)

    def test_a_search_whose_faults_cannot_fire_does_not_pass(self):
        for rest in [
            "faults: {kinds: [kill], from: 1m}\nuntil: 5s",
            "faults: {kinds: [kill], targets: brokers, max_down: 0}",
            "faults: {kinds: [kill], targets: shop, from: 1m}",
            "faults: {kinds: [pause], from: 1m}\nuntil: 5s\nsteps: [{at: 1s, pause: broker-1, for: 10ms}]",
        ]:
            with self.subTest(rest):
                line, summary = self.fuzz_of(SHOP + rest, status=1)
                self.assertRegex(line, "^Failed: .*no fault of 'faults' could fire")
                self.assertEqual(summary["seeds_failed"], 0)
                self.assertRegex(self.run_of(SHOP + rest)[0], "^Passed: .*; no (random )?fault played$")

    def test_nor_does_one_of_no_seeds(self):
        self.assertIn("no seed ran", self.fuzz_of(PAUSES, "--shard", "5/5", status=1)[0])


class Shrinking(KlammTest):
    def test_it_keeps_to_the_problem_that_was_found(self):
        text = (ROOT / "scenarios/hunt/transactions.yaml").read_text().replace(", exits: any", "")
        flags = ["--first-seed", "4376", "--seeds", "1", "--json", "-"]
        [failure] = json.loads(self.klamm("fuzz", self.write("s.yaml", text), *flags, status=1).stdout)["failures"]
        self.assertIn("before it has committed a record", failure["cause"])


class Merging(ReportTest):
    def shards(self, text, status=0):
        for shard in "12":
            self.fuzz_of(text, "--shard", f"{shard}/2", "--out", shard, status=status)

    def change(self, **keys):
        path = self.folder / "2/result.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), **keys}))

    def test_a_missing_shard_fails_unless_that_is_accepted(self):
        self.shards(PAUSES)
        self.assertRegex(self.report("merge", "1", status=1)[0], "^Failed: .*only 1 of 2 shards.*--partial")
        line, summary = self.report("merge", "--partial", "1")
        self.assertRegex(line, "^Passed: .*only 1 of 2 shards")
        self.assertEqual(summary["shards_missing"], 1)
        self.assertEqual(self.report("merge", "1", "2")[1]["faults_played"], {"pause": 4})

    def test_a_shard_may_be_a_file_of_any_name(self):
        self.shards(PAUSES)
        (self.folder / "1/result.json").rename(self.folder / "FIRST.JSON")
        (self.folder / "2").rename(self.folder / "folder.json")
        self.assertEqual(self.report("merge", "FIRST.JSON", "folder.json")[1]["seeds_run"], 4)

    def test_waivers_add_up(self):
        self.shards(PAUSES)
        self.change(waivers={"unclean-election": 7})
        self.assertEqual(self.report("merge", "1", "2")[1]["waivers"], {"unclean-election": 7})
        self.assertRegex(self.text, "Waivers used +unclean-election 7\n")
        self.assertIn("unclean-election 7", self.page)

    def test_an_interrupted_shard_fails_the_whole(self):
        self.shards(PAUSES)
        self.change(interrupted=True)
        self.assertIn("; interrupted", self.report("merge", "--partial", "1", "2", status=1)[0])

    def test_shards_without_a_fault_do_not_add_up_to_a_pass(self):
        self.shards(SHOP + "faults: {from: 1m}\nuntil: 5s", status=1)
        self.assertIn("could fire", self.report("merge", "1", "2", status=1)[0])

    def test_a_damaged_shard_is_refused(self):
        self.shards(PAUSES)
        sound = (self.folder / "2/result.json").read_text()
        for key, value in [
            ("shards", [{"index": 3, "of": 2}]),
            ("shards", [{"index": 2, "of": 2}] * 2),
            ("seeds_run", -1),
            ("seeds_failed", 0.5),
        ]:
            with self.subTest(value):
                self.write("2/result.json", sound)
                self.change(**{key: value})
                self.assertIn(f"'{key}'", self.refusal("merge", "2"))


class Versions(KlammTest):
    def test_each_file_names_the_version_that_wrote_it(self):
        version = self.klamm("--version").stdout.split()[1]
        name = self.write("s.yaml", SHOP + "expect: {acked: 0}")
        self.klamm("run", name, "--json=a.json", "--junit=a.xml", "--html=a.html", "--trace=a.jsonl", status=1)
        self.klamm("fuzz", name, "--seeds=1", "--no-shrink", "--junit=b.xml", "--html=b.html", status=1)
        written = [path for path in self.folder.rglob("*.*") if path.name != name]
        self.assertEqual(len(written), 8)
        self.assertEqual([path.name for path in written if version not in path.read_text()], [])
