"""Apache Kafka from its Maven artifacts: three KRaft nodes, each a broker and a controller."""

import time
from collections.abc import Mapping

from interop.harness.case import PATIENCE, Case, Program, free_ports, wait_for
from interop.harness.cluster import Cluster
from interop.harness.components import SHORT_LIVED_JVM, java

NODES = 3
CLUSTER_ID = "a2xhbW0taW50ZXJvcC0wMQ"


class RealKafka(Cluster):
    def __init__(self, case: Case, config: Mapping[str, object], jvm: list[str] | None = None) -> None:
        ports = free_ports(2 * NODES)
        super().__init__(ports[:NODES])
        self.case = case
        self.command = java("kafka", "kafka.Kafka", jvm or [*SHORT_LIVED_JVM, "-Xmx1G"])
        voters = dict(enumerate(ports[NODES:], 1))
        self.files = {
            node: case.write_properties(
                f"kafka-{node}",
                {
                    "node.id": node,
                    "process.roles": "broker,controller",
                    "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{voters[node]}",
                    "advertised.listeners": f"PLAINTEXT://127.0.0.1:{port}",
                    "controller.listener.names": "CONTROLLER",
                    "controller.quorum.voters": ",".join(f"{id}@127.0.0.1:{port}" for id, port in voters.items()),
                    "log.dirs": case.folder / f"kafka-{node}",
                    **config,
                },
            )
            for node, port in self.ports.items()
        }
        for file in self.files.values():
            case.start(
                "format", [*java("kafka", "kafka.tools.StorageTool"), "format", "-t", CLUSTER_ID, "-c", file]
            ).finish()

        began = time.monotonic()
        self.programs = {node: self._launch(node) for node in self.ports}
        wait_for("Kafka", self._is_ready, seconds=3 * PATIENCE, every=0.1)
        self.seconds_to_start = time.monotonic() - began

    def _launch(self, node: int) -> Program:
        return self.case.start(f"kafka-{node}", [*self.command, self.files[node]])

    def _is_ready(self) -> bool:
        for program in self.programs.values():
            program.lines()
        return self.is_whole()
