"""Each client and runtime, as a program inside the simulation, gives one trace for a seed with faults.

A case fills a folder with all that its scenario needs, so that the folder can be moved.
"""

import json
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from interop.harness.case import CASES, Case, Entry, pairs
from interop.harness.components import SOURCE, classes, go, jars, jdk, python_packages
from interop.harness.simulated import expect_one_trace
from interop.harness.wire import Message

BROKERS = "$KAFKA_BOOTSTRAP_SERVERS"
ORDERS = {"count": 100, "every": "200ms"}
TOPICS = {"orders": {"partitions": 3, "replicas": 3, "config": {"min.insync.replicas": 2}}}
Stage = Callable[[Path], Message]


def under_faults(victim: str, **hosts: Message) -> Message:
    return {
        "topics": TOPICS,
        **hosts,
        "steps": [
            {"at": "6s", "kill": "leader of orders-0", "for": "5s"},
            {"at": "9s", "pause": victim, "for": "1s"},
            {"at": "12s", "isolate": victim, "for": "2s"},
            {"at": "16s", "kill": victim, "for": "2s"},
        ],
    }


def producer_and_consumer(command: list[str], *settings: str) -> Message:
    """For a program as cases/clients.py describes."""
    programs = {
        "shop": {"run": [*command, "produce", BROKERS, "orders", *settings], "input": ORDERS},
        "billing": {"run": [*command, "consume", BROKERS, "orders", *settings], "group": "billing"},
    }
    return under_faults("billing", programs=programs) | {"expect": {"acked": 100, "processed": ">= 100"}}


def http_service(command: list[str]) -> Message:
    web = {"post": "http://shop:8080/orders", "body": "{id}", "topic": "orders", **ORDERS}
    scenario = under_faults("shop", programs={"shop": {"run": [*command, BROKERS]}}, callers={"web": web})
    return scenario | {"expect": {"acked": ">= 50"}}


def jar(folder: Path, profile: str, main: str, compiled: Path | None = None) -> list[str]:
    """Makes app.jar, whose manifest names the jars in lib/."""
    libraries = sorted(shutil.copytree(jars(profile), folder / "lib").iterdir())
    class_path = "".join(f"\n  lib/{library.name}" for library in libraries)
    with zipfile.ZipFile(folder / "app.jar", "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", f"Main-Class: {main}\nClass-Path: {class_path}\n")
        archive.writestr("simplelogger.properties", "org.slf4j.simpleLogger.defaultLogLevel=warn\n")
        for file in sorted(compiled.iterdir()) if compiled else []:
            archive.write(file, file.name)
    return ["-jar", "app.jar"]


def kafka_clients(version: str, protocol: str, folder: Path, release: int | None = None) -> Message:
    profile = f"clients-{version}"
    java = str(jdk(release) / "java") if release else "java"
    command = [java, *jar(folder, profile, "Client", classes(profile, "Client"))]
    settings = {"acks": "all", "enable.idempotence": True, "group.id": "billing", "group.protocol": protocol}
    settings |= {"auto.offset.reset": "earliest", "enable.auto.commit": False}
    return producer_and_consumer(command, *pairs(settings))


def netty(transport: str, folder: Path) -> Message:
    return http_service(["java", *jar(folder, "netty", "NettyShop", classes("netty", "NettyShop")), transport])


def virtual_threads(folder: Path) -> Message:
    compiled = classes("clients-4.2.1", "VirtualThreadShop", jdk(25) / "javac")
    return http_service([str(jdk(25) / "java"), *jar(folder, "clients-4.2.1", "VirtualThreadShop", compiled)])


def connect(folder: Path) -> Message:
    settings = {
        "config.providers": "env",
        "config.providers.env.class": "org.apache.kafka.common.config.provider.EnvVarConfigProvider",
        "bootstrap.servers": "${env:KAFKA_BOOTSTRAP_SERVERS}",
        "group.id": "connect",
        "plugin.discovery": "service_load",
        **{f"{part}.converter": "org.apache.kafka.connect.storage.StringConverter" for part in ("key", "value")},
        **{f"{kind}.storage.topic": f"connect-{kind}" for kind in ("config", "offset", "status")},
    }
    (folder / "worker.properties").write_text("\n".join(pairs(settings)))
    shutil.copy(SOURCE / "python/add_connector.py", folder)
    worker = ["java", *jar(folder, "kafka", "org.apache.kafka.connect.cli.ConnectDistributed"), "worker.properties"]
    programs = {
        "worker": {"run": worker, "group": "connect-billing", "topics": ["orders"]},
        "operator": {"run": [sys.executable, "add_connector.py"]},
    }
    scenario = under_faults("worker", programs=programs, producers={"shop": {"topic": "orders", **ORDERS}})
    return scenario | {"expect": {"shop.acked": 100, "processed": ">= 100"}}


def go_client(program: str, cgo: bool, folder: Path) -> Message:
    client = Path(shutil.copy(go(program, cgo)[0], folder / "client"))
    dynamic = b"/ld-linux" in client.read_bytes()[:4096]
    assert dynamic == cgo, f"{program} is linked {'dynamically' if dynamic else 'statically'}"
    return producer_and_consumer(["./client"])


def shell_wrapper(folder: Path) -> Message:
    shutil.copy(go("franz")[0], folder / "client")
    shutil.copy(SOURCE / "shell/wrapper", folder)
    return producer_and_consumer(["./wrapper"])


def aiokafka(folder: Path, python: str = "venv/bin/python") -> Message:
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    shutil.copytree(python_packages("aiokafka==0.14.0"), packages, dirs_exist_ok=True)
    shutil.copy(SOURCE / "python/with_aiokafka.py", folder)
    return producer_and_consumer([python, "with_aiokafka.py"])


def python_shim(folder: Path) -> Message:
    shutil.copy(SOURCE / "shell/shim", folder)
    return aiokafka(folder, "./shim")


STAGES: dict[str, Stage] = {
    "java-2.8": partial(kafka_clients, "2.8.2", "classic"),
    "java-4.2": partial(kafka_clients, "4.2.1", "classic"),
    "java-2.8-on-jdk-25": partial(kafka_clients, "2.8.2", "classic", release=25),
    "java-4.2-kip-848-on-jdk-25": partial(kafka_clients, "4.2.1", "consumer", release=25),
    "netty-nio": partial(netty, "nio"),
    "netty-epoll": partial(netty, "epoll"),
    "virtual-threads": virtual_threads,
    "connect": connect,
    "franz-go": partial(go_client, "franz", False),
    "franz-go-cgo": partial(go_client, "franz", True),
    "sarama": partial(go_client, "sarama", False),
    "kafka-go": partial(go_client, "kafkago", False),
    "aiokafka": aiokafka,
    "shell-wrapper": shell_wrapper,
    "python-shim": python_shim,
}


def write_scenario(stage: Stage, folder: Path) -> Path:
    folder.mkdir(parents=True)
    scenario = folder / "scenario.yaml"
    scenario.write_text(json.dumps(stage(folder), indent=2))
    return scenario


def repeats(stage: Stage, case: Case) -> str:
    return expect_one_trace(write_scenario(stage, case.folder / "here"))


CASES.update({f"programs/{name}": Entry(partial(repeats, stage), alone=True) for name, stage in STAGES.items()})
