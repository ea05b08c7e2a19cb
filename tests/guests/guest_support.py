"""What the tests of real programs share."""

import json
import shutil
import subprocess
import textwrap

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


class ScriptTest(GuestTest):
    def scenario(self, script, rest="", keys=""):
        self.write("app.py", textwrap.dedent(script))
        return self.write(
            "s.yaml", f"cluster: {{brokers: 1}}\nprograms:\n  app: {{run: [python3, app.py], {keys}}}\n{rest}"
        )

    def output_of(self, script, rest="", *arguments):
        self.play(self.scenario(script, rest), *arguments)
        return self.printed()

    def problem_of(self, script, keys=""):
        return self.play(self.scenario(script, keys=keys), "--seed", "7", status=1)["problems"][0]
