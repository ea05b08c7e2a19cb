"""The shards and scenario files that Klamm 0.1.0 wrote still open."""

import json
import shutil

from support import ROOT, KlammTest

STORED = ROOT / "tests/stored/0.1.0"


class OldShards(KlammTest):
    def merged(self, *arguments, status):
        return json.loads(self.klamm("merge", *arguments, "--json", "-", status=status).stdout)

    def test_they_merge_whole_and_what_they_lack_is_not_known(self):
        merged = self.merged(STORED / "shard-1", STORED / "shard-2", status=1)
        self.assertEqual((merged["seeds_run"], merged["seeds_failed"], merged["messages"]), (20, 2, 40849))
        self.assertEqual(merged["probes"]["batch retried"], 7)
        self.assertEqual((merged["faults_played"], merged["waivers"], merged["run_by"]), (None, None, "0.1.0"))
        (failure,) = merged["failures"]
        self.assertEqual(failure["plan"], (STORED / "shard-1/orders-lost-1.yaml").read_text())
        self.assertGreater(self.result(failure["file"], status=1)["counts"]["lost"], 0)

        shutil.move(self.folder / "klamm-out", self.folder / "whole")
        self.assertEqual(self.merged("whole", status=1), merged)

    def test_an_unknown_number_of_faults_is_not_taken_for_none(self):
        line = self.klamm("merge", "--partial", STORED / "shard-2").stdout.splitlines()[0]
        self.assertRegex(line, "^Passed: .*not known, since Klamm 0.1.0 ran the seeds: faults played")

    def test_they_do_not_mix_with_shards_of_this_version(self):
        self.klamm("fuzz", STORED / "orders.yaml", "--seeds", "4", "--shard", "2/2", "--set", "shop:acks=all")
        self.assertIn("and 0.1.0 the first", self.refusal("merge", STORED / "shard-1", "klamm-out", "--out", "all"))

    def test_the_scenarios_still_show_their_loss(self):
        self.assertGreater(self.result(STORED / "shard-1/orders-lost-1.yaml", status=1)["counts"]["lost"], 0)
        self.assertGreater(self.result(STORED / "audit-leader-kill-lost.yaml")["counts"]["lost"], 0)
        self.assertEqual(self.result(STORED / "audit-leader-kill-lost.yaml", "--fixed")["counts"]["lost"], 0)
