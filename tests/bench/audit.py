"""Prints the table of docs/performance.md on `klamm audit`: each job beside a floor that only reads the same bytes."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from interop.harness.case import Command, expect_equal
from interop.harness.components import KLAMM

SPRING = """\
spring.kafka:
  producer: {acks: 1}
  consumer: {group-id: billing, enable-auto-commit: true}
"""
COMPOSE = """\
services:
  kafka:
    image: apache/kafka:3.9.0
    deploy: {replicas: 3}
    environment: {KAFKA_NODE_ID: 1, KAFKA_DEFAULT_REPLICATION_FACTOR: 3}
  topics:
    image: apache/kafka:3.9.0
    entrypoint: [sh, -c]
    command:
    - |
      kafka-topics.sh --create --topic orders --replication-factor 3 --config min.insync.replicas=2
      kafka-topics.sh --create --topic clicks --replication-factor 2
      kafka-topics.sh --create --topic scratch --replication-factor 1
"""
CLASS = "class Part {\n" + "  int count(List<Order> orders) { return orders.size(); }\n" * 100 + "}\n"
MANIFEST = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports: [{port: 80}]\n"
START_UP = """\
12:00:00 INFO o.a.k.c.producer.ProducerConfig - ProducerConfig values:
\tacks = 1
\tdelivery.timeout.ms = 120000
\tenable.idempotence = false
\tmax.in.flight.requests.per.connection = 5
\trequest.timeout.ms = 30000
\tretries = 2147483647
\ttransactional.id = null
\tvalue.serializer = class org.apache.kafka.common.serialization.StringSerializer

12:00:00 INFO o.a.k.common.utils.AppInfoParser - Kafka version: 3.9.0
"""
CHATTER = "12:00:01 INFO [http-nio-8080-exec-1] com.example.shop.Orders - accepted order 1234567 for 10 euros\n"


def cost_of(command: Command, folder: Path, status: int) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    expect_equal(f"the status of {command}", process.returncode, status)
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def row(title: str, folder: Path, arguments: Command, floor: Command | None = None) -> None:
    status = 0 if "--read-only" in arguments else 1
    seconds, megabytes = cost_of([KLAMM, "audit", *arguments, "--jobs=2"], folder, status)
    ratio = f"{seconds / cost_of(floor, folder, 0)[0]:.1f} times" if floor else ""
    print(f"| {title} | {seconds:.1f} s | {ratio} | {megabytes:.0f} MB |")


def fill_repository(folder: Path) -> None:
    for module in range(500):
        (part := folder / f"module-{module}").mkdir()
        for number in range(90):
            (part / f"Part{number}.java").write_text(CLASS)
        for number in range(10):
            (part / f"part-{number}.yaml").write_text(MANIFEST)


def main() -> None:
    print("| Audit | Time | Against `grep` over the same bytes | Peak memory |")
    print("|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "application.yml").write_text(SPRING)
        (folder / "compose.yaml").write_text(COMPOSE)
        row("An unsafe Spring application, on two releases of its client", folder, ["application.yml"])
        row("That, with three kinds of topic in Compose", folder, ["application.yml", "compose.yaml"])
        fill_repository(folder)
        row(
            "Finding those among 50,000 files (270 MB)",
            folder,
            ["--read-only", "."],
            ["sh", "-c", "grep -ril kafka . | cat"],
        )
        for megabytes in (100, 1000):
            with (folder / "shop.log").open("w") as log:
                for _ in range(megabytes // 10):
                    log.write(START_UP + CHATTER * (10**7 // len(CHATTER)))
            floor: Command = ["sh", "-c", "grep -c 'Config values' shop.log | cat"]
            row(f"Reading a log of {megabytes:,} MB", folder, ["--read-only", "shop.log"], floor)


if __name__ == "__main__":
    main()
