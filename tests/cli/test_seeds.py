"""Plans on which the fuzzer once found a defect in Klamm, each with what should have come of it."""

from support import ROOT, KlammTest


class Seeds(KlammTest):
    def test_each_holds(self):
        self.klamm("run", ROOT / "tests/cli/seeds")
