"""A seed gives one trace, whatever built or runs it."""

import json
import os
import subprocess
import unittest

from support import ROOT, KlammTest

SCENARIOS = [ROOT / "scenarios" / folder for folder in ("library", "soak", "hunt")]


class Replay(KlammTest):
    @unittest.skipUnless("KLAMM_OTHER_BUILD" in os.environ, "./dev sanitize compares Clang's traces with GCC's")
    def test_another_compiler_and_optimisation_give_the_same_traces(self):
        arguments = [*SCENARIOS, "--seed", "2"]
        other = subprocess.run([os.environ["KLAMM_OTHER_BUILD"], "run", *arguments, "--json", "-"], capture_output=True)
        theirs = {result["replay"]: result["trace_hash"] for result in json.loads(other.stdout)}
        self.assertGreater(len(theirs), 70)
        self.assertEqual({result["replay"]: result["trace_hash"] for result in self.result(*arguments)}, theirs)
