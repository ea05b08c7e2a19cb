"""The pages of `run`, `fuzz` and `merge`, as a browser shows them."""

import json
import re
import xml.etree.ElementTree

from browser import PageTest, expect
from support import ROOT

HOSTILE = "</script><script>alert(1)</script><img src=//example.invalid onerror=alert(2)>\"'&amp;<!--\x1b[2J\x07\u202e"
SHOWN = HOSTILE.replace("\x1b", r"\x1b").replace("\x07", r"\x07").replace("\u202e", r"\u202e")
HOSTILE_SCENARIO = {
    "name": HOSTILE,
    "about": HOSTILE,
    "kafka": "2.8",
    "topics": {"products": {"replicas": 3, "config": {"cleanup.policy": "compact"}}},
    "producers": {
        "catalog": {
            "topic": "products",
            "every": "1s",
            "records": [{"key": "a"}, {"key": HOSTILE, "value": HOSTILE}, {"key": HOSTILE, "value": None}],
            "config": {"acks": "all"},
        }
    },
    "consumers": {"search": {"topics": ["products"], "start": "10s", "config": {"group.id": HOSTILE}}},
    "steps": [
        {"at": "500ms", "slow": {"host": "catalog", "latency": "600ms"}, "for": "5s"},
        {"intercept": {"api": "Produce", "from": "catalog", "do": {"error": "NOT_ENOUGH_REPLICAS"}}},
    ],
}
MILLION = (ROOT / "tests/pages/million.yaml").read_text()


def logs_by_trace(events, partition, until):
    """Each broker's high watermark and log end, worked out from a trace file alone."""
    logs = {}
    for event in events:
        if event["us"] > until or event.get("partition") != partition:
            continue
        if event["event"] in ("log_opened", "log_appended", "log_truncated"):
            logs[event["host"]] = (min(logs.get(event["host"], (0, 0))[0], event["end_offset"]), event["end_offset"])
        elif "high_watermark" in event:
            logs[event["host"]] = (event["high_watermark"], logs[event["host"]][1])
    return logs


class RunPage(PageTest):
    def clock(self):
        return int(self.shown(".clock").get_attribute("data-microseconds")) / 1e6

    def expect_logs(self, logs):
        wanted = [re.compile(rf"^{host}.*HW {mark} end {end}\s*$") for host, (mark, end) in sorted(logs.items())]
        expect(self.shown(".replica:not(.group)")).to_have_text(wanted)

    def journey(self, record):
        self.follow(record)
        return self.shown(".journey").text_content()

    def test_the_verdict_comes_first_and_the_timeline_has_a_lane_for_each_host(self):
        result = self.open_run("unclean-leader-election")
        finding = result["findings"][0]
        text = self.page.inner_text("main")
        self.assert_in_order(
            text, "Harm shown", f"{finding['count']} records lost", finding["cause"], "Timeline", "Logs of"
        )
        self.assertIn(result["replay"], text)
        lanes = {lane.locator(".label").inner_text(): lane.text_content() for lane in self.shown(".lane").all()}
        self.assertCountEqual(lanes, ["broker-1", "broker-2", "broker-3", "controller-1", "shop"])
        self.assert_in_order(lanes["broker-1"], "killed", "leader, epoch 0", "out of ISR", "in ISR")
        self.assert_in_order(lanes["broker-2"], "in ISR", "out of ISR", "leader, epoch")
        expect(self.shown(".story li")).to_contain_text([line["text"] for line in result["story"]])

    def test_the_slider_shows_the_logs_that_the_trace_has_at_that_time(self):
        self.open_run("acks-one", "--trace", "trace.jsonl")
        events = [json.loads(line) for line in (self.folder / "trace.jsonl").read_text().splitlines()]
        origin = next(event["us"] for event in events if event["event"] == "network_changed") - 2_000_000
        seen = set()
        for position in [0, 21, 47, 90, 333, 500, 1000]:
            self.page.get_by_role("slider").fill(str(position))
            logs = logs_by_trace(events, "orders-0", origin + round(self.clock() * 1e6))
            self.expect_logs(logs)
            seen.add(str(logs))
        self.assertGreaterEqual(len(seen), 5)

    def test_it_opens_on_the_records_that_are_about_to_be_cut(self):
        first = self.open_run("acks-one")["findings"][0]["records"][0]
        expect(self.shown(".cells tbody tr").first.locator(".doomed").first).to_have_text(f"{first}e0 ✕ lost")
        expect(self.shown(".cells tbody tr").nth(1).locator(".doomed")).to_have_count(0)
        self.press("Next change of the logs")
        expect(self.shown(".cells .doomed")).to_have_count(0)
        expect(self.shown(".caption")).to_contain_text("broker-1 truncates")

    def test_everything_works_by_keyboard(self):
        story = self.open_run("acks-one")["story"]

        def tab_to(label):
            for _ in range(60):
                self.page.keyboard.press("Tab")
                if self.page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.title").startswith(
                    label
                ):
                    return
            self.fail(f"Tab never reaches {label}")

        tab_to("Time")
        self.page.keyboard.press("Home")
        self.assertEqual(self.clock(), 0)
        self.page.keyboard.press("ArrowRight")
        self.assertGreater(self.clock(), 0)
        tab_to("Follow shop-")
        name = self.page.evaluate("document.activeElement.title").removeprefix("Follow ")
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("textbox", name="Record")).to_have_value(name)
        expect(self.page.get_by_role("group", name="Sequence diagram")).to_be_focused()
        self.page.get_by_role("button", name="Next moment of the story").press("Space")
        self.assertEqual(self.clock(), next(line["at"] for line in story if line["at"] > 0.1))
        before = self.shown(".clock").inner_text()
        self.page.get_by_role("button", name="Play").press("Enter")
        expect(self.shown(".clock")).not_to_have_text(before)

    def test_zooming_narrows_the_slider_around_the_time(self):
        self.open_run("acks-one")
        middle = self.clock()
        for _ in range(4):
            self.press("Zoom in")
        self.page.get_by_role("slider").fill("0")
        self.assertTrue(middle - 1 < self.clock() < middle)

    def test_a_journey_tells_how_a_record_was_lost_or_kept(self):
        lost = self.open_run("acks-one")["findings"][0]["records"][0]
        offset = f"offset {int(lost.removeprefix('shop-')) - 1}"
        steps = ["shop: calls send()", "shop to broker-1: Produce", f"broker-1: appends it at {offset}, epoch 0"]
        steps += ["broker-1 to shop: acknowledged", "broker-1 is killed", f"broker-1: truncates {offset}"]
        text = self.journey(lost)
        self.assert_in_order(text, "lost", "not in the leader's final log", *steps)
        self.assertNotIn("replicates", text)
        self.assert_in_order(
            self.journey("shop-1"), "no harm", "final log", "to broker-3: replicates", "watermark passes"
        )
        self.page.get_by_role("textbox").fill("shop-301")
        self.press("Follow")
        expect(self.shown(".fate")).to_contain_text("shop-1 to shop-300")

    def test_journeys_of_other_fates(self):
        for scenario, steps in {
            "network-pull": ["dropped", "No broker stored it", "never stored", "will retry", "gives up"],
            "retry-duplicates": ["duplicated", "appends it", "will retry", "appends it", "acknowledged"],
            "aborted-read": ["aborted_reads", "appends it", "abort marker"],
            "offset-expiry": ["reprocessed", "finishes it", "commits an offset", "expire", "again", "finishes it"],
            "retention-missing-zero": ["skipped", "retention.ms deletes it", "out of range"],
            "zombie-writer": ["duplicated", "replacement-1: sends its output", "original-1: sends its output"],
        }.items():
            with self.subTest(scenario):
                self.open_run(scenario)
                self.assert_in_order(self.shown(".journey").text_content(), *steps)

    def test_a_groups_offsets_rebalances_and_lag(self):
        result = self.open_run("worker-pool-commits-early")
        self.shown(".story li").filter(has_text="is killed").get_by_role("button").click()
        expect(self.shown(".clock")).to_have_text("15 s")
        expect(self.shown(".status")).to_contain_text("leads")
        committed, worked = map(int, re.findall(r"\d+", self.shown(".group .offsets").inner_text()))
        self.assertGreater(committed, worked)
        self.assert_in_order(
            self.shown(".lane").filter(has_text="billing-1").text_content(), "killed", "2 partitions", "rebalance"
        )
        expect(self.page.get_by_role("img", name="Lag")).to_have_attribute(
            "aria-label", f"Lag, in records, at most {result['measures']['max_lag']}"
        )
        self.shown(".story li").filter(has_text="sends").get_by_role("button").click()
        self.page.get_by_role("slider").fill("60")
        expect(self.shown(".plots li").first).to_have_text("sent100")

    def test_skipped_days_are_folded(self):
        self.open_run("offset-expiry")
        expect(self.shown(".timeline .fold")).to_have_count(2)
        self.page.get_by_role("slider").fill("1000")
        expect(self.shown(".clock")).to_contain_text("2 d 16 h")

    def test_a_page_of_several_runs_opens_on_the_one_that_failed(self):
        self.open_run("acks-zero", self.write("empty.yaml", "expect: {sent: 1}"), "hot-key", status=1)
        expect(self.shown("h1")).to_have_text("empty")
        expect(self.shown(".complaints")).to_contain_text("sent is 0, expected 1")
        self.press("hot-key")
        self.wait_for_viewer()
        expect(self.shown("h1")).to_have_text("hot-key")
        self.page.get_by_role("combobox").select_option(label="orders-3")
        expect(self.shown(".replica:not(.group)")).to_have_count(3)

    def test_it_fits_a_phone_and_follows_the_colour_scheme(self):
        self.open_run("mirror-duplicates")
        self.assert_fits(360)
        colours = set()
        for scheme in ["light", "dark"]:
            self.page.emulate_media(color_scheme=scheme)
            colours.add(self.page.evaluate("getComputedStyle(document.body).backgroundColor"))
        self.assertEqual(len(colours), 2)

    def test_a_users_text_stays_text(self):
        name = self.write("<b>'\x1b.yaml", json.dumps(HOSTILE_SCENARIO))
        for command in [["fuzz", name, "--seeds", "1", "--no-shrink"], ["run", name]]:
            done = self.klamm(*command, "--html", "page.html", "--junit", "page.xml", status=1)
            self.assertNotRegex(done.stdout + done.stderr, "[\x00-\x09\x0b-\x1f\u202e]")
            self.assertIn(SHOWN, xml.etree.ElementTree.parse(self.folder / "page.xml").find(".//testcase").get("name"))
            self.visit("page.html")
            self.assertEqual(self.page.text_content("h1"), SHOWN)
            self.assertTrue(self.page.title().partition(": ")[2].startswith(SHOWN))
        self.follow("catalog-2")
        expect(self.shown(".content code")).to_have_text([SHOWN, SHOWN])
        expect(self.shown(".plots")).to_contain_text(SHOWN)
        expect(self.page.locator("img")).to_have_count(0)
        expect(self.page.locator("script")).to_have_count(1)
        self.assert_fits(360)

    def test_a_million_records_fit_in_ten_megabytes_with_every_journey(self):
        result = self.open_run(self.write("million.yaml", MILLION))
        self.assertEqual(result["counts"]["sent"], 1_000_000)
        self.assertLess((self.folder / "run.html").stat().st_size, 10_000_000)
        self.assertNotIn("leaves out", self.page.inner_text("main"))
        self.assert_in_order(self.journey(result["findings"][0]["records"][-1]), "lost", "truncates")
        self.assert_in_order(self.journey("shop-1000000"), "Key key-50", "999.999 s", "replicates", "finishes it")
        self.page.get_by_role("slider").fill("1000")
        end = result["partitions"][self.page.text_content("option:checked")]["end"]
        expect(self.shown(".replica:not(.group)")).to_contain_text([f"end {end}"] * 3)

    def test_a_page_that_is_short_of_room_keeps_the_harmed_records(self):
        self.write("all/long.yaml", MILLION.replace("1000000", "30000").replace("500s", "15s").replace("> 0", "0"))
        for number in range(79):
            self.write(f"all/other-{number}.yaml", "cluster: {brokers: 1}")
        lost = self.open_run("all", status=1)[0]["findings"][0]["records"][0]
        expect(self.shown(".viewer > .note")).to_contain_text("leaves out the journeys of some records")
        self.assert_in_order(self.journey(lost), "lost", "truncates")
        self.assertIn("no room", self.journey("shop-30000"))


class FuzzPage(PageTest):
    def test_merged_shards_show_each_cause_with_its_plan_and_the_probes(self):
        name = self.write("s.yaml", self.klamm("show", "acks-one", "--exercise").stdout)
        for shard in ["1", "2"]:
            self.klamm("fuzz", name, "--seeds", "2", "--shard", f"{shard}/2", "--out", shard, "--jobs", "1", status=1)
        summary = json.loads(self.klamm("merge", "1", "2", "--html", "all.html", "--json", "-", status=1).stdout)
        self.visit("all.html")
        expect(self.shown(".badge")).to_contain_text("Failed on 2 of 2 seeds")
        expect(self.shown(".finding")).to_contain_text([failure["cause"] for failure in summary["failures"]])
        plans = [(self.folder / failure["file"]).read_text() for failure in summary["failures"]]
        self.assertEqual(self.shown("details pre").all_text_contents(), plans)
        for probe, seeds in summary["probes"].items():
            row = self.page.get_by_role("row").filter(has=self.page.get_by_role("rowheader", name=probe, exact=True))
            expect(row).to_contain_text(f"{seeds} (" if seeds else "never")
        self.assert_fits(360)
