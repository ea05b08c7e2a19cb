"""`klamm serve`, on free ports."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection
from typing import Any, Literal

from interop.harness.case import PATIENCE, Case, wait_for
from interop.harness.cluster import Cluster
from interop.harness.components import KLAMM
from interop.harness.wire import Message


def http(port: int, method: str, path: str, body: object = None) -> Any:
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request(
            method, path, None if body is None else json.dumps(body), {"Content-Type": "application/json"}
        )
        response = connection.getresponse()
        text = response.read().decode()
    if response.status >= 300:
        raise ConnectionError(f"{method} {path} gave {response.status}: {text}")
    return json.loads(text or "null")


class Served(Cluster):
    def __init__(self, case: Case, scenario: Message, *options: str, name: str = "klamm") -> None:
        path = case.folder / f"{name}.yaml"
        path.write_text(json.dumps(scenario))
        self.program = case.start(name, [KLAMM, "serve", path, "--port", "0", "--http-port", "0", *options])
        ready = wait_for("klamm serve", self.program.lines, every=0.001)[0]
        *ports, self.http_port = map(int, re.findall(r"127\.0\.0\.1:(\d+)", ready))
        super().__init__(ports)

    def do(self, verb: Literal["kill", "stop"], node: int) -> None:
        self.step({verb: f"broker-{node}"})
        self.down.add(node)

    def recover(self) -> None:
        while self.down:
            self.step({"start": f"broker-{self.down.pop()}"})
        wait_for("full ISRs", self.is_whole, every=1)

    def step(self, step: Message) -> None:
        http(self.http_port, "POST", "/steps", step)
