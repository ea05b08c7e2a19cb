"""Runs the cases whose names match, and prints a line for each. See also `./dev interop confirm --help`."""

import argparse
import shutil
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch

from interop.cases import (  # noqa: F401
    clients,
    examples,
    frameworks,
    printed,
    programs,
    real_brokers,
    security,
    services,
    shares,
    spring_boot,
    tools,
)
from interop.compare import acl_requests, benchmark, confirm, requests, share_requests, tiering  # noqa: F401
from interop.harness.case import CASES, Case, Skipped
from interop.harness.components import BUILD


def run(name: str) -> str:
    folder = BUILD / "runs" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    began = time.monotonic()
    try:
        with Case(folder) as case:
            outcome, note = "ok", CASES[name].run(case) or ""
    except Skipped as reason:
        outcome, note = "skip", str(reason)
    except Exception as error:
        (folder / "failure.txt").write_text(traceback.format_exc())
        outcome, note = "FAIL", f"{type(error).__name__}: {str(error)[:2000]} (logs are in {folder})"
    print(f"{outcome:4} {name:44} {time.monotonic() - began:4.0f}s  {note}", flush=True)
    return outcome


def main() -> int:
    if sys.argv[1:2] == ["confirm"]:
        return confirm.main(sys.argv[2:])
    parser = argparse.ArgumentParser(prog="./dev interop", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a case, a group such as clients, or a glob")
    parser.add_argument("--list", action="store_true", help="only print the names")
    parser.add_argument("--jobs", type=int, default=3, help="cases at a time; they mostly wait (default 3)")
    arguments = parser.parse_args()

    chosen: dict[str, None] = {}
    for pattern in arguments.names or ["*"]:
        matches = [name for name in CASES if fnmatch(name, pattern) or name.startswith(f"{pattern}/")]
        if not matches:
            parser.error(f"no case matches {pattern}; --list names them")
        chosen |= dict.fromkeys(matches)
    if arguments.list:
        print("\n".join(chosen))
        return 0

    with ThreadPoolExecutor(max(arguments.jobs, 1)) as pool:
        outcomes = list(pool.map(run, [name for name in chosen if not CASES[name].alone]))
    outcomes += [run(name) for name in chosen if CASES[name].alone]
    print(f"{outcomes.count('ok')} passed, {outcomes.count('FAIL')} failed, {outcomes.count('skip')} skipped")
    return 1 if "FAIL" in outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
