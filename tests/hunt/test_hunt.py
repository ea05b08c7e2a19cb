"""The hunt finds an easy bug, and a second call reads what the first one kept."""

import sys

from support import KLAMM, ROOT, KlammTest


class Hunt(KlammTest):
    def test_finds_kip_101_and_resumes(self):
        hunt = f"{sys.executable} {ROOT}/tests/hunt/hunt.py KIP-101 --out hunts --jobs 1"
        table = self.shell(f"{hunt} --klamm {KLAMM}").stdout
        self.assertRegex(table, r"\| KIP-101 \| 5 \| .* `diverged`")
        self.assertEqual(self.shell(f"{hunt} --klamm no-such-program").stdout, table)
