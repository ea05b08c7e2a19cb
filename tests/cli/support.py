"""What the end-to-end tests share. They run the binary that $KLAMM names, each in an empty folder of its own."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
KLAMM = pathlib.Path(os.environ.get("KLAMM", ROOT / "build/release/klamm")).resolve()


class KlammTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return name

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def _finish(self, command, status, **options):
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("timeout", 600)
        done = subprocess.run(command, cwd=self.folder, stderr=subprocess.PIPE, encoding="utf-8", **options)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def klamm(self, *arguments, status=0, **options):
        return self._finish([KLAMM, *arguments], status, **options)

    def shell(self, script, status=0):
        """Runs commands as a user would paste them."""
        path = f"{KLAMM.parent}{os.pathsep}{os.environ['PATH']}"
        return self._finish(["bash", "-ec", script], status, env={**os.environ, "PATH": path})

    def result(self, *arguments, status=0):
        return json.loads(self.klamm("run", *arguments, "--json", "-", status=status).stdout)

    def refusal(self, *arguments):
        done = self.klamm(*arguments, status=2)
        self.assertEqual(done.stdout, "")
        return done.stderr
