"""What the audit's tests share."""

import json
import re
import shlex
import textwrap

from support import KlammTest

SECRET = "hunter2"
# In a value that is not in quotes, and in one that is.
ENTRY_END = r"""(?:"[^"]*"|'[^']*'|(?:\$\{[^}]*\}|[^\s,}\]"'])*)"""


def pasted(text, edit):
    """The text with an edit of the JSON made, as a user would make it."""
    lines = text.splitlines(keepends=True)
    line, column = lines[edit["line"] - 1], edit["column"] - 1
    if edit["kind"] == "insert_above":
        line = textwrap.indent(edit["text"], " " * column) + "\n" + line
    elif edit["kind"] == "insert_before":
        line = line[:column] + edit["text"] + line[column:]
    else:
        assert edit["kind"] == "replace", edit
        old = re.match(r"""(?:--[\w-]+ +(?=\d)|[^=:]*[=:] *)""" + ENTRY_END, line[column:]).group()
        # The quote that a whole NAME=VALUE opens with closes behind it.
        closing = old[0] if old[0] in "\"'" and old.count(old[0]) == 1 else ""
        line = line[:column] + edit["text"] + line[column + len(old + closing) :]
    lines[edit["line"] - 1] = line
    return "".join(lines)


class AuditTest(KlammTest):
    def save(self, files):
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return list(files)

    def reading(self, *arguments):
        """All that is read of files that are saved. No fault is played."""
        done = self.klamm("audit", "--read-only", *arguments)
        self.assertNotIn(SECRET, done.stdout + done.stderr)
        self.warnings = done.stderr
        self.report = json.loads(done.stdout)
        return self.report

    def read(self, text, *flags, name="settings"):
        """What one file states, all of it understood."""
        self.assertEqual(self.reading(*self.save({name: text}), *flags)["not_understood"], [])
        return self.report["settings"][name.rpartition("/")[2]]

    def in_effect(self, role):
        return [client for client in self.report["in_effect"] if client["role"] == role]

    def refused(self, text, *flags, name="settings"):
        """Why there is no verdict on one file."""
        done = self.klamm("audit", *self.save({name: text}), *flags, status=2)
        self.assertNotIn(SECRET, done.stdout + done.stderr)
        return done.stderr

    def verdict(self, *arguments, status):
        done = self.klamm("audit", *arguments, "--outage", "15s", "--json", "-", status=status)
        self.assertNotIn(SECRET, done.stdout + done.stderr)
        self.report = json.loads(done.stdout)
        return {(risk["fault"], risk["kind"]): risk for risk in self.report["risks"]}

    def assert_advice_pastes(self, *arguments, risk=("leader-wipe", "lost")):
        """The audit fails with that risk, and no longer has it once its edits are made. Returns them."""
        edits = self.verdict(*arguments, status=1)[risk]["edits"]
        self.assertNotEqual(edits, [])
        for edit in sorted(edits, key=lambda edit: (edit["line"], edit["column"]), reverse=True):
            path = self.folder / edit["file"]
            path.write_text(pasted(path.read_text(), edit))
        done = self.shell(f"klamm audit --outage 15s --json - {shlex.join(arguments)} || true")
        self.assertNotEqual(done.stdout, "", done.stderr)
        self.assertNotIn(risk, {(each["fault"], each["kind"]) for each in json.loads(done.stdout)["risks"]})
        return edits
