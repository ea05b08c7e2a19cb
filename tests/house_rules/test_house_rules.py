"""The order of the rooms and the ban on what would make a seed differ between runs, checked on the source text."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each room, with the rooms and single headers that it may include. The longest prefix that matches is a file's room.
BASE = ["sim/", "sim/text/", "protocol/"]
# All that others see of the checker.
CHECKER = [
    f"check/{name}.h"
    for name in (
        *("counts", "verdict", "postmortem", "history/history", "history/record_lists", "timeline/timeline"),
        *("explain/story", "explain/measures", "wire/wire_tap", "wire/frame_cutter", "wire/share_watch"),
    )
]
MODEL = [*BASE, "clients/", *CHECKER, "scenarios/model/"]
SCENARIOS = [*MODEL, "scenarios/file/", "scenarios/advice/", "scenarios/workloads/", "scenarios/run/"]
ROOMS = {
    "sim/": [],
    "sim/text/": ["sim/"],
    "sim/live/": ["sim/", "sim/text/"],
    "sim/guest/": ["sim/", "sim/text/", "sim/guest/shared/"],
    "sim/guest/preload/": ["sim/guest/shared/"],
    "sim/guest/shared/": ["sim/random.h"],
    "protocol/": BASE,
    "broker/": BASE,
    "clients/": BASE,
    "check/": BASE,
    "scenarios/model/": MODEL,
    "scenarios/workloads/": MODEL,
    "scenarios/file/": [
        *MODEL,
        "scenarios/programs/command.h",
        "scenarios/programs/installed.h",
        "scenarios/real/installed.h",
    ],
    "scenarios/advice/": [*MODEL, "scenarios/file/"],
    "scenarios/programs/": [
        *MODEL,
        *("sim/guest/", "scenarios/real/properties.h", "scenarios/run/topology.h", "scenarios/run/result.h"),
        "scenarios/run/login_watch.h",
    ],
    "scenarios/real/": [
        *MODEL,
        *("sim/guest/", "sim/guest/shared/paths.h", "check/brokers/broker_watch.h"),
        *("scenarios/file/reader.h", "scenarios/run/run.h"),
    ],
    "scenarios/run/": [*SCENARIOS, "scenarios/programs/", "scenarios/real/", "broker/node.h"],
    "search/": [*SCENARIOS, "sim/guest/snapshot.h"],
    "serve/": [*SCENARIOS, "sim/live/", "broker/node.h"],
    "audit/": [*SCENARIOS, "search/"],
    "sdk/cpp/include/": ["klamm/"],
    "sdk/": [*SCENARIOS, "search/", "klamm/"],
    "reports/": [*SCENARIOS, "search/", "audit/"],
    "cli/": [*SCENARIOS, "sim/live/", "sim/guest/debugger.h", "search/", "serve/", "audit/", "reports/"],
}

UNREPEATABLE = re.compile(
    r"system_clock|steady_clock|high_resolution_clock|gettimeofday|clock_gettime|\bstd::time\b"
    r"|<thread>|<future>|<random>|pthread_|random_device|\brand\(|\bstd::hash\b|\bgetenv\b"
    r"|std::(?:map|set)<[\w: ]+\*"
)
OUTSIDE_THE_WORLD = (
    "cli/",
    "sim/guest/",
    "sim/live/",
    "scenarios/real/installed.",
    "search/workers.",
    "search/fuzz.",
    "serve/server.",
    "search/campaign.",
    "sdk/cpp/explore/",
)
HEAVY_LIBRARY = re.compile(r"#include <(?:boost|spdlog|gtest|gmock|rapidcheck|nlohmann|CLI)\b")
GLUE_FOR_USERS = ("sdk/cpp/include/klamm/gtest.h", "sdk/cpp/include/klamm/rapidcheck.h")
MAX_LINES = 600


def sources():
    for folder in sorted({room.split("/")[0] for room in ROOMS}):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in (".h", ".cpp"):
                yield path.relative_to(ROOT).as_posix(), path.read_text()


def room_of(name):
    return max((room for room in [*ROOMS, "klamm/"] if name.startswith(room)), key=len, default=None)


def wrong_includes(name, text):
    allowed = {room_of(name), *ROOMS[room_of(name)]}
    return [header for header in re.findall(r'#include "([^"]+)"', text) if not allowed & {header, room_of(header)}]


def walked_hash_tables(text, declared):
    names = re.findall(r"std::unordered_\w+<[^;]*> (\w+)[;{]", declared)
    return [name for name in names if re.search(rf": (?:\w+(?:\.|->))*{name}\)|\b{name}\.begin\(\)", text)]


class HouseRules(unittest.TestCase):
    def test_the_rules_can_fail(self):
        self.assertEqual(wrong_includes("clients/a.cpp", '#include "broker/node.h"'), ["broker/node.h"])
        self.assertTrue(wrong_includes("reports/a.cpp", '#include "check/history/facts.h"'))
        self.assertTrue(wrong_includes("scenarios/model/a.h", '#include "scenarios/file/reader.h"'))
        self.assertTrue(UNREPEATABLE.search("std::set<sim::Host*> hosts;"))
        self.assertEqual(walked_hash_tables("for (auto& x : seen_) {}", "std::unordered_set<int> seen_;"), ["seen_"])
        self.assertGreater(len(list(sources())), 100)

    def test_rooms_include_only_from_those_before_them(self):
        self.assertEqual({name: wrong for name, text in sources() if (wrong := wrong_includes(name, text))}, {})

    def test_only_the_checker_sees_its_facts(self):
        outside = [(name, text) for name, text in sources() if not name.startswith("check/")]
        self.assertEqual([name for name, text in outside if re.search(r"\bFacts\b|\bfacts\(\)", text)], [])

    def test_processes_are_forked_in_one_place(self):
        self.assertEqual([name for name, text in sources() if "= fork()" in text], ["sim/child_process.cpp"])

    def test_nothing_in_a_world_is_unrepeatable(self):
        found = {name: UNREPEATABLE.findall(text) for name, text in sources() if not name.startswith(OUTSIDE_THE_WORLD)}
        self.assertEqual({name: words for name, words in found.items() if words}, {})

    def test_no_hash_table_is_walked(self):
        headers = "".join(text for name, text in sources() if name.endswith(".h"))
        found = {name: walked_hash_tables(text, headers + text) for name, text in sources()}
        self.assertEqual({name: tables for name, tables in found.items() if tables}, {})

    def test_headers_leave_out_slow_libraries(self):
        shared = [(name, text) for name, text in sources() if name.endswith(".h") and not name.startswith("cli/")]
        self.assertEqual([name for name, text in shared if HEAVY_LIBRARY.search(text)], list(GLUE_FOR_USERS))

    def test_files_stay_short(self):
        self.assertEqual([name for name, text in sources() if text.count("\n") > MAX_LINES], [])


class Map(unittest.TestCase):
    page = (ROOT / "docs/design.md").read_text()

    def test_every_path_that_it_names_exists(self):
        paths = re.findall(r"`(\w+/[\w/.]*)`", self.page)
        self.assertGreater(len(paths), 50)
        self.assertEqual([path for path in paths if not (ROOT / path).exists()], [])

    def test_every_room_has_a_main_header_that_opens_with_an_example(self):
        headers = dict(re.findall(r"^\| `([\w/]+/)` \|.*\| `(\S+\.h)` \|$", self.page, re.M))
        self.assertLessEqual({room.split("/")[0] + "/" for room in ROOMS}, set(headers))
        openings = {header: (ROOT / header).read_text().split("#pragma once")[0] for header in headers.values()}
        self.assertEqual([header for header, opening in openings.items() if "\n//\n//   " not in opening], [])

    def test_its_verb_is_in_the_table(self):
        table = " ".join((ROOT / "scenarios/run/verbs.cpp").read_text().split())
        for line in re.search(r"```cpp\n(.*?)```", self.page, re.S)[1].split("\n\n"):
            self.assertIn(line.strip(), table)
