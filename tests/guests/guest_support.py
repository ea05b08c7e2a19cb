"""What the tests of real programs share."""

import json
import shutil
import subprocess

from support import ROOT, KlammTest


class GuestTest(KlammTest):
    def copy_examples(self):
        shutil.copytree(ROOT / "examples/programs", self.folder, dirs_exist_ok=True)
        self.compile("invoicer", "-lrdkafka")

    def compile(self, name, *flags):
        subprocess.run(
            ["cc", f"{name}.c", "-o", name, "-Wall", "-Wextra", "-Werror", *flags], cwd=self.folder, check=True
        )

    def play(self, scenario, *arguments, status=0, **options):
        """Gives the result, and keeps the trace for `printed`."""
        command = ["run", scenario, "--allow-exec", "--trace", "trace.jsonl", "--json", "-", *arguments]
        return json.loads(self.klamm(*command, status=status, **options).stdout)

    def printed(self, stream="stdout"):
        with open(self.folder / "trace.jsonl", encoding="utf-8") as trace:
            events = [json.loads(line) for line in trace if '"line_printed"' in line]
        return [event["text"] for event in events if event["stream"] == stream]
