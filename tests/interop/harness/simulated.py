"""`klamm run` and `klamm fuzz` on a scenario with real programs."""

import json
import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from interop.harness.components import KLAMM, jars, node_packages, python_packages
from interop.harness.wire import Message

CORES = len(os.sched_getaffinity(0))
REPEATS = int(os.environ.get("REPEATS", "30"))


def simulate(command: str, scenario: Path, *options: str, passes: bool = True, env: Mapping[str, str] = {}) -> Message:
    """Runs it in the scenario's folder, and gives its JSON."""
    arguments = [command, scenario.name, "--allow-exec", *options]
    done = subprocess.run(
        [KLAMM, *arguments, "--json", "-"],
        cwd=scenario.parent,
        env={**os.environ, **env},
        capture_output=True,
        text=True,
    )
    told = f"in {scenario.parent}, klamm {' '.join(arguments)} ended with {done.returncode}"
    assert done.returncode in (0, 1), f"{told}: {done.stderr[-1500:]}"
    result: Message = json.loads(done.stdout)
    causes = [finding["cause"] for finding in result.get("failures", result.get("findings", []))]
    assert done.returncode == (0 if passes else 1), f"{told}: {result.get('headline', '')} {causes}"
    return result


def copy_as_checked_out(source: str, target: str) -> None:
    """Gives the copy a new time, unless it is Python, whose compiled form would then be stale."""
    (shutil.copy2 if source.endswith(".py") else shutil.copy)(source, target)


def install_unrelated(folder: Path) -> None:
    """Adds a package wherever that folder keeps any, and a file beside the program."""
    (folder / "NOTES.txt").write_text("Nothing reads this.\n")
    for packages in folder.glob("venv/lib/*/site-packages"):
        shutil.copytree(python_packages("six==1.16.0"), packages, dirs_exist_ok=True)
    for packages in folder.glob("node_modules"):
        shutil.copytree(node_packages("is-number@7.0.0"), packages, dirs_exist_ok=True)
    for packages in [*folder.glob("lib"), *folder.glob("target/dependency")]:
        shutil.copy(next(jars("netty").glob("netty-common-*.jar")), packages / "unrelated.jar")


def expect_one_trace(scenario: Path, *options: str) -> str:
    """Plays seed 1 REPEATS times on all cores: in place, in another folder, and in place with a further package."""
    elsewhere = scenario.parent.with_name("a-folder-with-a-much-longer-name") / "and" / "deeper"
    shutil.copytree(scenario.parent, elsewhere, symlinks=True, copy_function=copy_as_checked_out)

    def play(file: Path, seed: int = 1) -> str:
        result = simulate("run", file, "--seed", str(seed), *options)
        assert result["counts"]["acked"] > 0, "no record was acknowledged"
        assert result["faults_played"].get("kill"), "nothing was killed"
        return str(result["trace_hash"])

    third = max(REPEATS // 3, 1)
    # One run more than there are cores keeps them all busy.
    with ThreadPoolExecutor(CORES + 1) as pool:
        other_seed = pool.submit(play, scenario, 2)
        in_place = pool.map(play, [scenario] * max(REPEATS - 2 * third, 1))
        moved = pool.map(play, [elsewhere / scenario.name] * third)
        hashes = {"in place": Counter(in_place), "in another folder": Counter(moved)}
        other_hash = other_seed.result()
        install_unrelated(scenario.parent)
        hashes["with an unrelated package"] = Counter(pool.map(play, [scenario] * third))
    together = sum(hashes.values(), Counter[str]())
    assert len(together) == 1, f"seed 1 gave {len(together)} traces: {hashes}"
    assert other_hash not in together, "seeds 1 and 2 gave one trace"
    return f"{together.total()} runs gave {next(iter(together))}"
