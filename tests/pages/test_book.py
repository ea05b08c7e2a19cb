"""The book and the exercises, for every built-in scenario."""

import json
import re

from browser import PageTest, expect
from support import ROOT, KlammTest

FILES = {path.stem: path.read_text() for path in sorted((ROOT / "scenarios/library").glob("*.yaml"))}


class Book(PageTest):
    def test_the_site(self):
        self.klamm("book", "deep/site")
        self.assertCountEqual([path.stem for path in (self.folder / "deep/site").iterdir()], ["index", *FILES])
        self.check_index()
        self.check_lesson()
        self.check_that_next_leads_through_every_lesson()

    def check_index(self):
        self.visit("deep/site/index.html")
        expect(self.shown(".tour h3")).to_contain_text(["Topics", "Partitions", "Segments", "Replication", "Groups"])
        self.assertCountEqual(self.shown(".lessons code").all_inner_texts(), FILES)
        self.assert_fits(360)

    def check_lesson(self):
        harm, cure = self.result("unclean-leader-election"), self.result("unclean-leader-election", "--fixed")
        self.page.get_by_role("link", name="unclean-leader-election").click()
        expect(self.shown(".belief")).to_contain_text("is on every replica")
        self.wait_for_viewer()

        def row(name):
            return self.page.get_by_role("row").filter(has=self.page.get_by_role("rowheader", name=name, exact=True))

        expect(row("lost").get_by_role("cell")).to_have_text([str(harm["counts"]["lost"]), "0"])
        self.assertEqual([round(run["measures"]["unavailable"]) for run in (harm, cure)], [35, 120])
        expect(row("Longest outage of a partition").get_by_role("cell")).to_have_text(["35 s", "2 min"])
        settings = row("unclean.leader.election.enable").get_by_role("cell")
        expect(settings).to_have_text(["topic orders", "true", "false", "true; from 0.11: false"])
        expect(self.shown(".finding").first).to_contain_text(harm["findings"][0]["cause"])
        self.press("With the cure")
        self.wait_for_viewer()
        self.follow(harm["findings"][0]["records"][0])
        expect(self.shown(".fate")).to_contain_text("no harm")
        self.assert_fits(360)

    def check_that_next_leads_through_every_lesson(self):
        self.visit("deep/site/index.html")
        link = self.page.locator(".lessons a").first.get_attribute("href")
        seen = []
        while link:
            self.visit(f"deep/site/{link}")
            lesson = self.page.evaluate("""() => ({
                name: document.querySelector("h1").textContent,
                listings: [...document.querySelectorAll("pre")].map((listing) => listing.textContent),
                cause: [...document.querySelectorAll(".finding dt")].find((term) => term.textContent == "Cause")
                    .nextElementSibling.textContent,
                journey: document.querySelector(".journey").textContent,
                overflow: document.documentElement.scrollWidth - innerWidth,
                next: document.querySelector("[rel=next]")?.getAttribute("href"),
            })""")
            with self.subTest(link):
                self.assertIn(FILES[lesson["name"]], lesson["listings"])
                self.assertIn("calls send()", lesson["journey"])
                self.assertNotRegex(lesson["journey"], "undefined|NaN")
                self.assertGreater(len(lesson["cause"]), 20)
                self.assertLessEqual(lesson["overflow"], 0)
            seen.append(lesson["name"])
            link = lesson["next"]
        self.assertCountEqual(seen, FILES)


class Exercises(KlammTest):
    def test_each_fails_as_it_is_and_passes_with_the_lessons_fix(self):
        for name, text in FILES.items():
            exercise = self.klamm("show", name, "--exercise").stdout
            self.assertNotIn("fix:", exercise)
            fix = re.sub(r"(?m)^  expect:.*\n", "", text[text.index("\nfix:") :])
            self.write(f"all/{name}.yaml", exercise + fix)
        self.assertEqual([one["scenario"] for one in self.result("all", status=1) if one["passed"]], [])
        mended = self.result("all", "--fixed")
        cured = json.loads(self.klamm("run", *[one["scenario"] for one in mended], "--fixed", "--json", "-").stdout)
        for key in ["trace_hash", "expectations"]:
            self.assertEqual([one[key] for one in mended], [one[key] for one in cured])


class Manual(KlammTest):
    def test_its_commands_succeed(self):
        scripts = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/pages.md").read_text(), re.M | re.S)
        self.assertEqual(len(scripts), 2)
        for script in scripts:
            self.shell(script)
