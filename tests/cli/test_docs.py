"""The docs' examples run, and the tables of settings and rules are true of the source."""

import re
import unittest

from support import ROOT, KlammTest


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def source_of(*folders):
    return "".join(path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.[hc]*"))


def modelled_settings():
    """The names in each table of protocol/settings/, each with the other names that code may read it by."""
    text = source_of("protocol/settings")
    other_names = {main: alias for alias, main in re.findall(r'alias\("([^"]+)", "([^"]+)"', text)}
    for topic_name, broker_names in re.findall(
        r'\n    \w+\("([^"]+)",(?:(?!\n    \w).)*?\.inherits\("([^"]+)"', text, re.S
    ):
        other_names.update(dict.fromkeys(broker_names.split("|"), topic_name))
    tables = re.findall(r"constexpr Definition (\w+)\[\] = \{(.*?)\n\};", text, re.S)
    row = r'(?:flag|text|fraction|int32|int64|choice|list)\(\s*"([^"]+)"'
    return {table: {name: other_names.get(name, name) for name in re.findall(row, rows)} for table, rows in tables}


class Examples(KlammTest):
    def test_each_scenario_holds_plain_and_fixed(self):
        examples = blocks("scenarios.md", "yaml")
        self.assertGreater(len(examples), 2)
        for text in examples:
            with self.subTest(text):
                self.assertEqual(self.klamm("run", self.write("example.yaml", text)).stderr, "")
                if "fix:" in text:
                    self.klamm("run", "example.yaml", "--fixed")

    def test_each_command_succeeds(self):
        examples = blocks("cli.md", "sh")
        self.assertGreater(len(examples), 1)
        for script in examples:
            with self.subTest(script):
                self.shell(script)

    def test_the_readme_shows_a_real_run_and_its_commands_succeed(self):
        command, output = blocks("../README.md", "console")[0].split("\n", 1)
        self.assertEqual(self.shell(command.replace("$ ./dev", "klamm")).stdout, output)
        self.write("orders.yaml", blocks("../README.md", "yaml")[0])
        self.shell(blocks("../README.md", "sh")[0])


class Tables(unittest.TestCase):
    def test_code_reads_every_setting_that_is_marked_as_modelled(self):
        brokers = source_of("broker", "protocol/security") + (ROOT / "protocol/settings/features.cpp").read_text()
        brokers += "".join(path.read_text() for path in ROOT.glob("protocol/settings/tiering.*"))
        clients = source_of("clients")
        tables = modelled_settings()
        self.assertEqual(len(tables), 8)
        # protocol/settings/group_bounds.cpp derives the names of these.
        brokers += "".join(
            f'"group.{name.replace(".", side, 1)}"' for name in tables["group"] for side in (".min.", ".max.")
        )
        for table, names in tables.items():
            code = brokers if table in ("broker", "topic", "group") else clients
            self.assertEqual(
                [name for name, other in names.items() if f'"{name}"' not in code and f'"{other}"' not in code], []
            )

    def test_the_docs_list_exactly_the_modelled_settings(self):
        page = (ROOT / "docs/fidelity/settings.md").read_text().split("## Modelled")[1].split("\n## ")[0]
        listed = re.findall(r"^\| `([^`]+)`", page, re.M)
        self.assertCountEqual(listed, [name for names in modelled_settings().values() for name in names])

    def test_code_asks_for_every_rule_and_the_docs_list_it(self):
        rules = re.findall(r"^  (\w+),$", (ROOT / "protocol/settings/rules.h").read_text(), re.M)[:-1]
        code = source_of("broker", "protocol/security", "clients", "scenarios/file/read", "scenarios/model")
        code += (ROOT / "protocol/settings/api_versions.cpp").read_text()
        page = (ROOT / "docs/fidelity/releases.md").read_text()
        self.assertGreater(len(rules), 50)
        self.assertEqual([rule for rule in rules if f"Rule::{rule}" not in code], [])
        self.assertEqual([rule for rule in rules if f"`{rule}`" not in page], [])
        bugs = re.findall(r'\{"(K[A-Z]+-\d+)", Rule', source_of("protocol/settings"))
        self.assertEqual(re.findall(r"^\| `(K[A-Z]+-\d+)`", page, re.M), bugs)
