"""The audit reads random applications as the real Spring Boot and its Kafka binder do. SEED names the first one."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from interop.compare.boot_layouts import Layout, binder_layout, boot_layout
from interop.harness.case import Case, case_named
from interop.harness.components import KLAMM, SHORT_LIVED_JVM, java

Clients = dict[str, dict[str, str]]

NOT_KEPT = ("serializer", "bootstrap.servers", ".id")
# A client of the other kind gets these from spring.kafka.properties too, and ignores them.
IGNORED_BY = {"producer": ["max.poll.records", "isolation.level"], "consumer": ["linger.ms"]}
# Each is the same as no value.
DEFAULTS = {
    "isolation.level": "read_uncommitted",
    "enable.auto.commit": "false",
    "batch.size": "16384",
    "compression.type": "none",
}


def comparable(name: str, settings: dict[str, str]) -> dict[str, str]:
    ignored = IGNORED_BY["consumer" if name == "consumer" or "-in-" in name else "producer"]
    return {
        key: "all" if (key, value) == ("acks", "-1") else value
        for key, value in settings.items()
        if not key.endswith(NOT_KEPT) and key not in ignored and DEFAULTS.get(key) != value
    }


def save(folder: Path, layout: Layout) -> None:
    files = {f"files/{path}": text for path, text in layout.files.items()}
    files |= {"variables.json": json.dumps(layout.variables), "system.json": json.dumps(layout.system)}
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def by_boot(folder: Path) -> Clients | None:
    """None if it refused."""
    found = json.loads((folder / "boot.json").read_text())
    return None if "refused" in found else {name: comparable(name, settings) for name, settings in found.items()}


def by_klamm(folder: Path, layout: Layout) -> Clients | None:
    options = " ".join(f"-D{key}={value}" for key, value in layout.system.items())
    variables = layout.variables | {"JAVA_TOOL_OPTIONS": options}
    flags = [f"--env={name}={value}" for name, value in variables.items()]
    command = [str(KLAMM), "audit", "--read-only", layout.main, *flags]
    done = subprocess.run(command, cwd=folder / "files", capture_output=True, text=True)
    (folder / "klamm.txt").write_text(done.stdout + done.stderr)
    assert done.returncode in (0, 2), f"klamm ended with {done.returncode} in {folder}"
    if not done.stdout or json.loads(done.stdout)["not_understood"]:
        return None
    named = {client["name"] or client["role"]: client["config"] for client in json.loads(done.stdout)["in_effect"]}
    return {name: comparable(name, settings) for name, settings in named.items()}


def compare(case: Case, make: Callable[[int], Layout], count: int) -> str:
    first = int(os.environ.get("SEED", "0"))
    layouts = {case.folder / str(seed): make(seed) for seed in range(first, first + count)}
    for folder, layout in layouts.items():
        save(folder, layout)
    (case.folder / "stage").mkdir()
    quiet = [
        "-Dorg.springframework.boot.logging.LoggingSystem=none",
        "-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider",
    ]
    boot = java("boot", "BootSettings", [*SHORT_LIVED_JVM, *quiet], log="off")
    case.start("boot", [*boot, *layouts], cwd=case.folder / "stage").finish(600)
    differing = [folder.name for folder, layout in layouts.items() if by_klamm(folder, layout) != by_boot(folder)]
    assert not differing, f"{count - len(differing)} of {count} agree; these seeds differ: {', '.join(differing)}"
    return f"{count} agree, of which Boot refuses {sum(by_boot(folder) is None for folder in layouts)}"


@case_named("audit/spring-boot")
def boot(case: Case) -> str:
    return compare(case, boot_layout, 200)


@case_named("audit/spring-cloud-stream")
def cloud_stream(case: Case) -> str:
    return compare(case, binder_layout, 60)
