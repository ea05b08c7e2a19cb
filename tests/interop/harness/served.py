"""`klamm serve`, on free ports."""

import json
import re
import ssl
from contextlib import closing
from http.client import HTTPConnection
from typing import Any, Literal

from interop.harness.case import PATIENCE, Case, wait_for
from interop.harness.cluster import Cluster
from interop.harness.components import KLAMM
from interop.harness.wire import Connection, Message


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
        self.files: dict[str, str] = dict(re.findall(r" (\w+_file)=(\S+)", ready))
        self.security: Message = scenario.get("cluster", {}).get("security", {})
        super().__init__(ports)

    def connect(self, node: int, seconds: float) -> Connection:
        """As the first of the cluster's users, if it has any."""
        connection = super().connect(node, seconds)
        if self.security.get("protocol", "").endswith("SSL"):
            context = ssl.create_default_context(cafile=self.files["ca_file"])
            if "keystore_file" in self.files:
                context.load_cert_chain(self.files["keystore_file"])
            try:
                connection.socket = context.wrap_socket(connection.socket, server_hostname="127.0.0.1")
            except ssl.SSLEOFError as error:
                raise ConnectionResetError from error
        for user, password in list(self.security.get("users", {}).items())[:1]:
            connection.send("SaslHandshake", 1, {"Mechanism": "PLAIN"})
            connection.send("SaslAuthenticate", 2, {"AuthBytes": f"\0{user}\0{password}".encode()})
            assert [connection.receive()["ErrorCode"] for _ in range(2)] == [0, 0], "the login was refused"
        return connection

    def finish(self) -> Message:
        return dict(http(self.http_port, "POST", "/finish"))

    def do(self, verb: Literal["kill", "stop"], node: int) -> None:
        self.step({verb: f"broker-{node}"})
        self.down.add(node)

    def recover(self) -> None:
        while self.down:
            self.step({"start": f"broker-{self.down.pop()}"})
        wait_for("full ISRs", self.is_whole, every=1)

    def step(self, step: Message) -> None:
        http(self.http_port, "POST", "/steps", step)
