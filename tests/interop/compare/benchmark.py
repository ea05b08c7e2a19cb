"""Three brokers of Kafka and of Klamm, one after the other: time to be ready, idle cost, and Kafka's producer test."""

import os
import re
import statistics
import time
from pathlib import Path
from typing import NamedTuple

from interop.harness.case import Case, Program, case_named, wait_for
from interop.harness.cluster import Cluster
from interop.harness.components import java
from interop.harness.real import RealKafka
from interop.harness.served import Served

# The options of bin/kafka-server-start.sh.
BROKER_JVM = ["-Xmx1G", "-Xms1G", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-XX:InitiatingHeapOccupancyPercent=35"]
IDLE_SECONDS = 15
RECORDS = 500_000
ROUNDS = 3


class Figures(NamedTuple):
    ready_seconds: float
    idle_megabytes: float
    idle_cores: float
    records_a_second: float


def cpu_seconds(program: Program) -> float:
    user, system = Path(f"/proc/{program.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(program: Program) -> float:
    """Pages that the nodes share count once."""
    return int(re.findall(r"Pss:\s+(\d+)", Path(f"/proc/{program.process.pid}/smaps_rollup").read_text())[0]) / 1024


def produce(case: Case, kafka: Cluster) -> float:
    options = f"--topic perf --num-records {RECORDS} --record-size 100 --throughput -1 --bootstrap-server"
    command = [*java("kafka", "org.apache.kafka.tools.ProducerPerformance", []), *options.split(), kafka.bootstrap]
    summary = case.start("perf", command).finish(600)[-1]
    return float(re.findall(rf"^{RECORDS} records sent, ([\d.]+) records/sec", summary)[0])


def measure(case: Case, kafka: Cluster, programs: list[Program], ready_seconds: float) -> Figures:
    time.sleep(IDLE_SECONDS)
    before = sum(map(cpu_seconds, programs))
    time.sleep(IDLE_SECONDS)
    cores, memory = (sum(map(cpu_seconds, programs)) - before) / IDLE_SECONDS, sum(map(megabytes, programs))
    kafka.create_topic("perf", [[1, 2, 3], [2, 3, 1], [3, 1, 2]], {"min.insync.replicas": "2"})
    produce(case, kafka)  # warms the brokers' JVMs
    speed = statistics.median(produce(case, kafka) for _ in range(ROUNDS))
    for program in programs:
        program.kill()
    return Figures(ready_seconds, memory, cores, speed)


@case_named("kafka/benchmark", alone=True)
def benchmark(case: Case) -> str:
    real = RealKafka(case, {}, BROKER_JVM)
    kafka = measure(case, real, list(real.programs.values()), real.seconds_to_start)
    began = time.monotonic()
    served = Served(case, {"cluster": {"controllers": "combined"}})
    wait_for("Klamm", served.is_whole, every=0.001)
    klamm = measure(case, served, [served.program], time.monotonic() - began)

    report = ", ".join(
        f"{name} {one:.4g}/{other:.4g}" for name, one, other in zip(Figures._fields, kafka, klamm, strict=True)
    )
    targets = {
        "ready 100 times sooner": klamm.ready_seconds * 100 <= kafka.ready_seconds,
        "a twentieth of the memory": klamm.idle_megabytes * 20 <= kafka.idle_megabytes,
        "under 2% of a core": klamm.idle_cores < 0.02,
        "no slower": klamm.records_a_second >= kafka.records_a_second,
    }
    assert all(targets.values()), f"missed {[name for name, met in targets.items() if not met]}; Kafka/Klamm: {report}"
    return f"Kafka/Klamm: {report}"
