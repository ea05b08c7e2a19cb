"""`klamm serve`, on free ports."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

from interop.harness.case import PATIENCE, Case, wait_for
from interop.harness.cluster import Cluster, Verb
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

    def step(self, step: Message) -> None:
        http(self.http_port, "POST", "/steps", step)

    def _apply(self, verb: Verb, node: int) -> None:
        self.step({verb: f"broker-{node}"})

    def losing_response(self, node: int) -> int:
        self.step({"intercept": {"api": "Produce", "to": f"broker-{node}", "do": "drop-response"}})
        return self.ports[node]

    def delaying_request(self, node: int, seconds: float) -> int:
        self.step({"intercept": {"api": "Produce", "to": f"broker-{node}", "do": {"delay": f"{seconds * 1000:.0f}ms"}}})
        return self.ports[node]
