"""The order of the rooms and the ban on what would make a seed differ between runs, checked on the source text."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each room, with the others that it may include. The longest prefix that matches is a file's room.
BASE = ["sim/", "sim/text/", "protocol/"]
SCENARIOS = [*BASE, "clients/", "check/", "scenarios/model/", "scenarios/file/", "scenarios/run/", "scenarios/"]
ROOMS = {
    "sim/": [],
    "sim/text/": ["sim/"],
    "sim/live/": ["sim/", "sim/text/"],
    "sim/guest/": ["sim/", "sim/text/"],
    "sim/guest/preload/": ["sim/guest/channel.h"],
    "protocol/": BASE,
    "broker/": BASE,
    "clients/": BASE,
    "check/": BASE,
    "scenarios/model/": [*BASE, "clients/", "check/"],
    "scenarios/file/": SCENARIOS,
    "scenarios/run/": [*SCENARIOS, "broker/"],
    "scenarios/": [*SCENARIOS, "sim/guest/"],
    "search/": SCENARIOS,
    "serve/": [*SCENARIOS, "sim/live/", "broker/node.h"],
    "audit/": [*SCENARIOS, "search/"],
    "sdk/cpp/include/": ["klamm/"],
    "sdk/": [*SCENARIOS, "search/", "klamm/"],
    "reports/": [*SCENARIOS, "search/", "audit/"],
    "cli/": [*SCENARIOS, "sim/live/", "search/", "serve/", "audit/", "reports/"],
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
        self.assertTrue(UNREPEATABLE.search("std::set<sim::Host*> hosts;"))
        self.assertEqual(walked_hash_tables("for (auto& x : seen_) {}", "std::unordered_set<int> seen_;"), ["seen_"])
        self.assertGreater(len(list(sources())), 100)

    def test_rooms_include_only_from_those_before_them(self):
        self.assertEqual({name: wrong for name, text in sources() if (wrong := wrong_includes(name, text))}, {})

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
