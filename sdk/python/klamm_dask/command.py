"""klamm-dask SCENARIO: arguments in, the exit status of `klamm fuzz` out."""

import argparse
import json
import logging
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from distributed import Client, LocalCluster

from .campaign import Campaign
from .worker import Result

FAILED = 1
BAD_INPUT = 2
STATUS_BEFORE_SIGNALS = 128
SEEDS_IN_A_SHARD = 100
USUAL_MOST_SHARDS = 1000
MOST_SHARDS = 10_000


class Refusal(Exception):
    """The run cannot go on, for a reason that the user can mend."""


class Interrupt(KeyboardInterrupt):
    """A signal asks for the end."""

    def __init__(self, signal_number: int):
        self.status = STATUS_BEFORE_SIGNALS + signal_number


def interrupt(signal_number: int, _frame: object) -> None:
    raise Interrupt(signal_number)


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="klamm-dask", description="Runs klamm fuzz on a Dask cluster.")
    add = parser.add_argument
    add("scenario", help="a file or a built-in name")
    place = parser.add_mutually_exclusive_group().add_argument
    place("--scheduler", metavar="ADDRESS", help="of a running cluster; without it, a local one is started")
    place("--jobs", type=count, metavar="N", help="the local cluster's threads (one for each core)")
    add("--seeds", type=count, default=1000, metavar="N", help="how many seeds (1000)")
    add("--first-seed", type=int, default=1, metavar="N", help="the first of them (1)")
    add("--shards", type=count, metavar="N", help="how many tasks (one for 100 seeds, and at most 1000)")
    add("--klamm", default="klamm", metavar="PATH", help="the program, here and on the workers (klamm)")
    add("--fixed", action="store_true", help="apply the file's fix")
    add("--kafka", metavar="RELEASE", help="use this release in place of the file's")
    add("--bug", action="append", default=[], metavar="ID[=off]", help="restore a historic bug, or cure it")
    add("--set", action="append", default=[], metavar="TARGET:KEY=VALUE", help="override a Kafka setting")
    add("--out", metavar="DIR", help="where failing scenarios are written (klamm-out)")
    add("--json", metavar="FILE", help="write the result as JSON; - is standard output")
    add("--junit", metavar="FILE", help="write the result as JUnit XML")
    add("--html", metavar="FILE", help="write the result as a page")
    arguments = parser.parse_args()
    if (arguments.shards or 0) > MOST_SHARDS:
        parser.error(f"--shards is above the limit of {MOST_SHARDS}")
    return arguments


def stated_flags(arguments: argparse.Namespace, *names: str) -> list[str]:
    return [f"--{name}={value}" for name in names if (value := getattr(arguments, name)) is not None]


def plan_campaign(arguments: argparse.Namespace) -> Campaign:
    if shutil.which(arguments.klamm) is None:
        raise Refusal(f"there is no program '{arguments.klamm}'; install Klamm, or name it with --klamm")
    overrides = stated_flags(arguments, "kafka") + ["--fixed"] * arguments.fixed
    overrides += [f"--bug={bug}" for bug in arguments.bug] + [f"--set={setting}" for setting in arguments.set]
    # A shard with no seed in it, so that klamm itself checks the file and the flags before any worker starts.
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--first-seed={arguments.first_seed}", "--seeds=1", "--shard=2/2", f"--out={folder}", *overrides]
        check = subprocess.run([arguments.klamm, "fuzz", *flags, "--", arguments.scenario], stdout=subprocess.DEVNULL)
    # Having run no seed, it fails.
    if check.returncode not in (0, FAILED):
        sys.exit(check.returncode)
    path = Path(arguments.scenario)
    shards = arguments.shards or min(-(-arguments.seeds // SEEDS_IN_A_SHARD), USUAL_MOST_SHARDS)
    return Campaign(
        klamm=str(Path(arguments.klamm).absolute()) if "/" in arguments.klamm else arguments.klamm,
        scenario=arguments.scenario,
        text=path.read_bytes() if path.is_file() else None,
        overrides=overrides,
        first_seed=arguments.first_seed,
        seeds=arguments.seeds,
        shards=min(shards, arguments.seeds),
    )


def connect(arguments: argparse.Namespace, stack: ExitStack) -> Client:
    # Threads will do, since each only waits for its klamm.
    cluster = arguments.scheduler or stack.enter_context(
        LocalCluster(
            n_workers=1,
            threads_per_worker=arguments.jobs,
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )
    )
    client: Client = stack.enter_context(Client(cluster))
    if not client.nthreads():
        print("klamm-dask: waiting for the scheduler to have a worker", file=sys.stderr)
    return client


def merge(arguments: argparse.Namespace, results: dict[int, Result], interrupted: bool) -> int:
    root = Path(tempfile.mkdtemp(prefix="klamm-shards-"))
    folders = [root / str(shard) for shard in results]
    for folder, result in zip(folders, results.values(), strict=True):
        folder.mkdir()
        (folder / "result.json").write_text(json.dumps({**result, "interrupted": interrupted}))
    outputs = stated_flags(arguments, "out", "json", "junit", "html")
    status = subprocess.run([arguments.klamm, "merge", *outputs, *folders]).returncode
    if status == BAD_INPUT:
        print(f"klamm-dask: the results are kept; join them with: klamm merge {root}/*", file=sys.stderr)
    else:
        shutil.rmtree(root)
    return status


def run(arguments: argparse.Namespace) -> int:
    campaign = plan_campaign(arguments)
    trouble: BaseException | None = None
    try:
        with ExitStack() as stack:
            campaign.run(connect(arguments, stack))
    # Dask raises whatever a worker, the scheduler or a connection did.
    except (Interrupt, Exception) as error:
        trouble = error
    if trouble is None:
        return merge(arguments, campaign.results, interrupted=False)
    if campaign.results:
        merge(arguments, campaign.results, interrupted=True)
    if not isinstance(trouble, Interrupt):
        raise Refusal(f"the cluster could not finish the run: {trouble}")
    if not campaign.results:
        print("klamm-dask: interrupted before any shard had finished", file=sys.stderr)
    return trouble.status


def main() -> int:
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, interrupt)
    # Under nohup the search is meant to go on.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, interrupt)
    try:
        return run(parse_arguments())
    except Interrupt as interruption:
        return interruption.status
    except Refusal as refusal:
        print(f"klamm-dask: {refusal}", file=sys.stderr)
        return BAD_INPUT
