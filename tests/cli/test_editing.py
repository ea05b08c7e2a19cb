"""What helps with typing: the JSON Schema of scenario files, and completion in the shell."""

import json
import re

import jsonschema
import yaml
from support import ROOT, KlammTest


class Schema(KlammTest):
    def setUp(self):
        super().setUp()
        schema = json.loads(self.klamm("schema").stdout)
        jsonschema.Draft7Validator.check_schema(schema)
        self.validator = jsonschema.Draft7Validator(schema)

    def complaints(self, text):
        return [f"{list(error.path)}: {error.message}" for error in self.validator.iter_errors(yaml.safe_load(text))]

    def test_takes_every_scenario_of_the_project(self):
        paths = [*(ROOT / "scenarios").rglob("*.yaml"), ROOT / "tests/scenarios/file/every_key.yaml"]
        texts = {path.name: path.read_text() for path in paths}
        texts.update(
            enumerate(re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/scenarios.md").read_text(), re.M | re.S))
        )
        self.assertGreater(len(texts), len(self.klamm("list").stdout.splitlines()))
        self.assertEqual({name: found for name, text in texts.items() if (found := self.complaints(text))}, {})

    def test_refuses_what_the_reader_refuses(self):
        for text in [
            "clustr: {}",
            "cluster: {brokers: three}",
            "cluster: {config: {min.insync.replica: 2}}",
            "bugs: {KIP-100: true}",
            "producers: {shop: {count: 5}}",
            "producers: {shop: {topic: a, every: 10}}",
            "producers: {shop: {topic: a, config: {acks: 2}}}",
            "consumers: {billing: {topics: a, commit: never}}",
            "steps: [{at: 1s, kil: broker-1}]",
            "steps: [{intercept: {api: Prodce, do: drop-request}}]",
            "expect: {losst: 0}",
            "fix: {cluster: {brokrs: 1}}",
            "fix: {fix: {}}",
        ]:
            with self.subTest(text):
                self.refusal("run", self.write("s.yaml", text))
                self.assertNotEqual(self.complaints(text), [])

    def test_the_reader_has_no_keys_outside_the_tables(self):
        source = "".join(path.read_text() for path in (ROOT / "scenarios/file/read").glob("*.cpp"))
        self.assertEqual(re.findall(r'Fields[ \w]*\{[^;{]*\{"[^}]*', source), [])


class Completion(KlammTest):
    def offers(self, line):
        script = f"""source <(klamm completion bash); COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                     _klamm; printf '%s\\n' "${{COMPREPLY[@]}}" """
        return sorted(self.shell(script).stdout.splitlines())

    def test_bash_completes_commands_flags_and_values(self):
        self.write("network of mine.yaml", "")
        self.assertEqual(self.offers("klamm au"), ["audit"])
        self.assertEqual(self.offers("klamm run netw"), ["network of mine.yaml", "network-pull"])
        self.assertEqual(self.offers("klamm show netw"), ["network-pull"])
        self.assertEqual(self.offers("klamm audit x --fail"), ["--fail-on"])
        self.assertEqual(self.offers("klamm run --fixed --kafka 1."), ["1.0", "1.1"])
        self.assertEqual(self.offers("klamm fuzz --bug KIP-10"), ["KIP-101"])
        self.assertEqual(self.offers("klamm run --json netw"), ["network of mine.yaml"])

    def test_each_shell_gets_every_flag(self):
        flags = set(re.findall(r"--([a-z-]+)", self.klamm("fuzz", "--help").stdout))
        for shell in ["bash", "zsh", "fish"]:
            script = self.klamm("completion", shell).stdout
            self.assertEqual([flag for flag in flags if f"--{flag}" not in script and f"-l {flag}" not in script], [])
        self.assertIn("bash, zsh or fish", self.refusal("completion", "csh"))
