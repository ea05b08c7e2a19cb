"""The programs of examples/ do what their comments and docs/cpp.md say."""

import os
import re

from support import KLAMM, ROOT, KlammTest

EXAMPLES = KLAMM.parent / "examples"


class Examples(KlammTest):
    def example(self, name, *arguments, status=0, **environment):
        return self._finish(
            [EXAMPLES / f"example_{name}", *arguments], status, env={**os.environ, **environment}
        ).stdout

    def test_the_dual_write_is_found_shrunk_and_replayed(self):
        report = self.example("orders", "--gtest_filter=*DualWrite", status=1)
        self.assertIn("was accepted and never charged", report)
        self.assertRegex(report, r"Plan:\n  - \{.*(kill|power_off): shop.*\}\nStory:")
        replayed = self.shell(re.search(r"^Replay: (.*)", report, re.M)[1], status=1).stdout
        of_the_seed = re.compile(r"^Seed .*^Replay: \S+", re.M | re.S)
        self.assertEqual(of_the_seed.search(replayed)[0], of_the_seed.search(report)[0])

    def test_the_outbox_holds_on_the_same_seeds(self):
        self.assertIn("[  PASSED  ] 1 test", self.example("orders", "--gtest_filter=*Outbox"))

    def test_tickets_repeat_only_without_sync(self):
        without, with_sync = re.findall(r"(\d+) tickets; one was handed out twice in (\d+)", self.example("tickets"))
        self.assertGreater(int(without[1]), 0)
        self.assertGreater(int(with_sync[0]), 1000)
        self.assertEqual(int(with_sync[1]), 0)

    def test_the_tour_passes(self):
        self.assertIn("[  PASSED  ] 5 tests", self.example("tour", KLAMM_SEEDS="5", RC_PARAMS="seed=1 max_success=5"))

    def test_the_manual_quotes_the_tour(self):
        tour = (ROOT / "examples/tour/tour_test.cpp").read_text()
        blocks = re.findall(r"^```cpp\n(.*?)^```", (ROOT / "docs/cpp.md").read_text(), re.M | re.S)
        self.assertGreater(len(blocks), 3)
        for block in blocks:
            self.assertIn(block, tour)
