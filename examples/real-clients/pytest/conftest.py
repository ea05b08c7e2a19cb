"""The `klamm` fixture: a fresh cluster for each test. `klamm` must be on the PATH."""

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

    def step(self, **step: object) -> None:
        self._call("/steps", step)

    def report(self, client: str, event: str, id: str) -> None:
        """Tells what the wire cannot show: that a record was `sent`, `failed` or `processed`."""
        self._call("/history", [{"client": client, "event": event, "id": id}])

    def counts(self) -> dict[str, int | None]:
        return dict(self._call("/result")["counts"])

    def _call(self, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(self.url + path, data, {"Content-Type": "application/json"})) as response:
            return json.load(response)


@pytest.fixture
def klamm() -> Iterator[Klamm]:
    command = ["klamm", "serve", str(Path(__file__).parents[1] / "orders.yaml"), "--port", "0", "--http-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        yield Klamm(process.stdout.readline())
        process.kill()
