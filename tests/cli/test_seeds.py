"""Plans on which the fuzzer once found a defect in Klamm, each with what should have come of it."""

from support import ROOT, KlammTest


class Seeds(KlammTest):
    def test_each_holds(self):
        self.klamm("run", ROOT / "tests/cli/seeds")

    def test_the_hazards_of_default_clients_have_their_cures(self):
        names = ("deposed-leader-after-bootstrapping-again", "sixth-batch-goes-to-the-new-leader")
        self.klamm("run", "--fixed", *(ROOT / f"tests/cli/seeds/{name}.yaml" for name in names))

    def test_a_commit_that_is_cleaned_early_is_excused_only_where_the_release_has_the_bug(self):
        path = ROOT / "tests/cli/seeds/commit-cleaned-for-a-truncated-one.yaml"
        self.assertEqual(self.result(path)["waivers"].get("known-bug"), 1)
        self.assertNotIn("known-bug", self.result(path, "--bug", "KAFKA-13194=off")["waivers"])
