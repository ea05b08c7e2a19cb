"""Each file that Klamm writes names its version."""

import tomllib
from support import ROOT, KlammTest


class Versions(KlammTest):
    def setUp(self):
        super().setUp()
        self.version = self.klamm("--version").stdout.split()[1]

    def test_the_driver_and_the_changelog_have_the_programs_version(self):
        self.assertEqual(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"], self.version)
        self.assertIn(f"\n## {self.version}\n", (ROOT / "CHANGELOG.md").read_text())

    def test_written_files(self):
        self.write("s.yaml", "producers: {shop: {topic: t, count: 3}}\nfaults: {kinds: [kill]}\nexpect: {acked: 0}")
        self.write("p", "default.replication.factor=1\nmin.insync.replicas=2")
        self.shell("""
            mkdir out
            klamm run acks-one --json out/run.json --junit out/run.xml --html out/run.html --export disks
            klamm fuzz s.yaml --seeds 1 --out out --json out/fuzz.json --junit out/fuzz.xml || [ $? = 1 ]
            klamm audit p --kafka 3.6 --out out --json out/audit.json --junit out/audit.xml || [ $? = 1 ]
            klamm diff acks-one --kafka 3.9 --kafka 4.2 --seeds 1 --json out/diff.json
            klamm schema > out/schema.json
        """)
        files = [*(self.folder / "out").iterdir(), self.folder / "disks/klamm.txt"]
        self.assertGreaterEqual(len([file for file in files if file.suffix == ".yaml"]), 2)
        self.assertEqual([file.name for file in files if self.version not in file.read_text()], [])
