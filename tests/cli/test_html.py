"""What needs no browser to tell about --html, `book` and --exercise. tests/pages has the rest."""

import html
import json
import re

from support import KlammTest


def recordings(page):
    return [json.loads(text) for text in re.findall(r'<script type="application/json">(.*?)</script>', page)]


class Html(KlammTest):
    def test_recording_changes_nothing_in_a_run_and_repeats_exactly(self):
        for name in ["kip-279", "zombie-writer", "kip-211"]:
            with self.subTest(name):
                result = self.result(name, "--html", "page.html")
                self.assertEqual(result["trace_hash"], self.result(name)["trace_hash"])
                page = (self.folder / "page.html").read_text()
                self.assertEqual(self.klamm("run", name, "--html", "-").stdout, page)
                plain = html.unescape(re.sub(r"(?s)<script.*?</script>|<[^>]*>", "", page))
                self.assertIn(result["findings"][0]["cause"], plain)

    def test_a_crowded_run_says_what_its_page_leaves_out(self):
        crowd = "cluster: {brokers: 1}\ntopics: {t: {partitions: 501}}\nproducers: {p: {topic: t, count: 1}}"
        [recording] = recordings(self.klamm("run", self.write("s.yaml", crowd), "--html", "-").stdout)
        self.assertEqual(recording["leftOut"], ["the logs of some partitions"])
        [busy] = [name for name, one in self.result("s.yaml")["partitions"].items() if one["end"] > 0]
        self.assertEqual(recording["partitions"][0]["name"], busy)

    def test_no_page_holds_a_secret(self):
        text = "producers: {p: {topic: t, count: 1, config: {ssl.key.password: hunter2}}}\nexpect: {sent: 0}"
        for command in [["run"], ["fuzz", "--seeds", "1"]]:
            arguments = [*command, self.write("s.yaml", text), "--set", "p:sasl.jaas.config=hunter2", "--html", "-"]
            self.assertNotIn("hunter2", self.klamm(*arguments, status=1).stdout)

    def test_a_bad_place_is_refused_before_anything_is_written(self):
        self.write("s.yaml", "{}")
        for arguments, cause in {
            "run s.yaml --json r.json --html missing/r.html": "cannot write",
            "run s.yaml --html s.yaml": "overwrite the scenario",
            "fuzz s.yaml --html - --json -": "two outputs",
            "book": "name a folder",
            "book s.yaml": "cannot write here",
            "book s.yaml/site": "cannot write here",
            "book a b": "unexpected argument",
            "show acks-on --exercise": "did you mean 'acks-one'?",
        }.items():
            with self.subTest(arguments):
                self.assertIn(cause, self.refusal(*arguments.split()))
        self.assertEqual(self.files(), ["s.yaml"])

    def test_an_exercise_keeps_the_cure_to_itself(self):
        exercise = self.klamm("show", "aborted-read", "--exercise").stdout
        self.assertIn("Aborted records stay in the log", exercise)
        self.assertNotIn("read_committed", exercise)
        self.assertIn(
            "aborted_reads is 20, expected 0", self.klamm("run", self.write("e.yaml", exercise), status=1).stdout
        )
        self.klamm("run", "e.yaml", "--set", "billing:isolation.level=read_committed")
