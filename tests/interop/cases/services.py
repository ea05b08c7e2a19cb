"""The services of examples/services: each repeats, `fuzz` finds and shrinks its bug, and its twin has none."""

import json
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import yaml

from interop.harness.case import CASES, Case, Entry, expect_equal
from interop.harness.components import service
from interop.harness.simulated import expect_one_trace, simulate
from interop.harness.wire import Message

SEEDS = int(os.environ.get("SEEDS", "500"))
SECONDS_TO_FIND = 60
# Each example's program, and the kind of failure that its bug is.
EXAMPLES = {
    "shop": ("shop", "lost"),
    "ledger": ("ledger", "check"),
    "views": ("counter", "check"),
    "mailer": ("mailer", "unprocessed"),
}


def copy_of(name: str, case: Case) -> Path:
    return Path(shutil.copytree(service(name), case.folder / "here", symlinks=True)) / f"{name}.yaml"


def variant(scenario: Path, name: str, without: tuple[str, ...] = (), **further: list[Message]) -> Path:
    kept = {key: value for key, value in yaml.safe_load(scenario.read_text()).items() if key not in without}
    path = scenario.with_name(f"{name}.yaml")
    path.write_text(json.dumps(kept | further, indent=2))
    return path


def repeats(name: str, case: Case) -> str:
    program, _ = EXAMPLES[name]
    scenario = variant(copy_of(name, case), "killed", steps=[{"at": "15s", "kill": program, "for": "2s"}])
    return expect_one_trace(scenario, "--fixed")


def bug(name: str, case: Case) -> str:
    scenario = copy_of(name, case)
    simulate("run", variant(scenario, "calm", without=("faults",)))

    search = simulate("fuzz", scenario, "--stop-at-failure", "--no-shrink", f"--time={SECONDS_TO_FIND}s", passes=False)
    expect_equal("kinds of failure", {failure["kind"] for failure in search["failures"]}, {EXAMPLES[name][1]})
    assert search["wall_seconds"] <= SECONDS_TO_FIND, f"found only after {search['wall_seconds']:.0f} s"

    seed = min(failure["seed"] for failure in search["failures"])
    shrinking = simulate("fuzz", scenario, f"--first-seed={seed}", "--seeds=1", passes=False)
    (failure,) = shrinking["failures"]
    assert 1 <= failure["steps"] <= 3, f"shrunk to {failure['steps']} steps:\n{failure['plan']}"
    shrunk = scenario.parent / failure["file"]
    simulate("run", shrunk, passes=False)
    simulate("run", variant(shrunk, "without-faults", without=("steps", "meanwhile")))
    found = f"seed {seed} fails after {search['wall_seconds']:.0f} s"
    return f"{found}, and shrinks to {failure['steps']} step(s) in {shrinking['wall_seconds']:.0f} s"


def twin(name: str, case: Case) -> str:
    search = simulate("fuzz", copy_of(name, case), "--fixed", f"--seeds={SEEDS}", "--no-shrink")
    expect_equal("seeds run", search["seeds_run"], SEEDS)
    return f"{SEEDS} seeds with {search['drawn_faults_played']} faults pass"


PARTS: list[Callable[[str, Case], str]] = [repeats, bug, twin]
CASES.update(
    {f"services/{name}/{part.__name__}": Entry(partial(part, name), alone=True) for name in EXAMPLES for part in PARTS}
)
