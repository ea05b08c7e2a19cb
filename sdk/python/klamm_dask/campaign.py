"""Spreads the seeds over a cluster, and then the shrinking of each distinct failure."""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from distributed import Client, as_completed

from .worker import Result, fuzzer

# Dask also runs a task again when its worker dies, whatever this says.
RETRIES = 2


@dataclass
class Campaign:
    klamm: str  # as the workers call it
    scenario: str
    text: bytes | None
    overrides: list[str]
    first_seed: int
    seeds: int
    shards: int
    # By shard, so none can count twice. What is here is valid even if `run` is interrupted.
    results: dict[int, Result] = field(default_factory=dict)

    def run(self, client: Client) -> None:
        self._try_seeds(client)
        self._shrink_failures(client)

    def _try_seeds(self, client: Client) -> None:
        seeds = [f"--first-seed={self.first_seed}", f"--seeds={self.seeds}", "--no-shrink"]
        tasks = {shard: [*seeds, f"--shard={shard}/{self.shards}"] for shard in range(1, self.shards + 1)}
        for shard, result in self._run_all(client, tasks, "shards"):
            for failure in result["failures"]:
                failure["replay_seed"] = self._with_local_path(failure["replay_seed"])
            self.results[shard] = result

    def _shrink_failures(self, client: Client) -> None:
        failures = [failure for result in self.results.values() for failure in result["failures"]]
        # `klamm merge` shows each kind of failure by its lowest seed.
        failures.sort(key=lambda failure: failure["seed"], reverse=True)
        lowest = {(failure["kind"], failure["mechanism"]): failure for failure in failures}
        shown = {failure["seed"]: failure for failure in lowest.values()}
        tasks = {seed: [f"--first-seed={seed}", "--seeds=1", "--shard=1/1"] for seed in shown}
        for seed, result in self._run_all(client, tasks, "failures shrunk"):
            for shrunk in result["failures"]:
                if shrunk["shrunk"]:
                    shown[seed].update(shrunk, seeds=shown[seed]["seeds"], replay_seed=shown[seed]["replay_seed"])

    def _run_all(self, client: Client, tasks: dict[int, list[str]], noun: str) -> Iterator[tuple[int, Result]]:
        fuzz = fuzzer(self.klamm, self.scenario, self.text)
        numbers = {
            client.submit(fuzz, [*self.overrides, *flags], retries=RETRIES, pure=False): number
            for number, flags in tasks.items()
        }
        for done, future in enumerate(as_completed(numbers), 1):
            yield numbers.pop(future), future.result()
            future.release()
            if sys.stderr.isatty():
                print(f"\r{done} of {len(tasks)} {noun}\x1b[K", end="" if numbers else "\n", file=sys.stderr)

    def _with_local_path(self, command: str) -> str:
        if self.text is None:
            return command
        klamm, run, _, *flags = shlex.split(command)
        return shlex.join([klamm, run, self.scenario, *flags])
