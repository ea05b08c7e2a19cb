"""The `klamm` fixture: a fresh cluster for each test, judged when the test ends. `klamm` must be on the PATH."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import pytest


class Klamm:
    def __init__(self, ready_line: str) -> None:
        self.bootstrap, self.url = (word.partition("=")[2] for word in ready_line.split()[1:])
        self.allowed: set[str] = set()

    def step(self, **step: object) -> None:
        self._call("/steps", step)

    def report(self, client: str, event: str, id: str) -> None:
        """Tells what the wire cannot show: that a record was `sent`, `failed` or `processed`."""
        self._call("/history", [{"client": client, "event": event, "id": id}])

    def allow(self, *counts: str) -> None:
        """Harm that this test means to cause, such as `dropped`. Any other fails it."""
        self.allowed.update(counts)

    def counts(self) -> dict[str, int | None]:
        """Ends the run, since a loss may show only once all faults have healed."""
        return dict(self._call("/finish", {})["counts"])

    def finish(self) -> None:
        result = self._call("/finish", {})
        unmet = [each for each in result["expectations"] if not each["holds"] and each["name"] not in self.allowed]
        if unmet or result["problems"]:
            lines = [f"{each['name']} is {each['actual']}, not {each['expected']}" for each in unmet]
            lines += [*result["problems"], *(finding["cause"] for finding in result["findings"])]
            pytest.fail("\n".join(lines), pytrace=False)

    def _call(self, path: str, body: object) -> Any:
        data = json.dumps(body).encode()
        with urlopen(Request(self.url + path, data, {"Content-Type": "application/json"})) as response:
            return json.load(response)


@pytest.fixture
def klamm() -> Iterator[Klamm]:
    command = ["klamm", "serve", str(Path(__file__).parents[1] / "orders.yaml"), "--port", "0", "--http-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            cluster = Klamm(process.stdout.readline())
            yield cluster
            cluster.finish()
        finally:
            process.kill()
