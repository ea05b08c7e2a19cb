"""Installs each real component under build/interop when a case first needs it, and again when its sources change."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from interop.harness.case import Command

SOURCE = Path(__file__).resolve().parents[1]
ROOT = SOURCE.parents[1]
BUILD = ROOT / "build/interop"
KLAMM = Path(os.environ.get("KLAMM", ROOT / "build/release/klamm")).resolve()

# These JVMs live for seconds, and the optimising compiler would cost more than it saves.
SHORT_LIVED_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
MAVEN_ENV = {"MAVEN_OPTS": " ".join(SHORT_LIVED_JVM)}


def _call(command: Command, cwd: Path = SOURCE) -> None:
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **MAVEN_ENV}, capture_output=True, text=True)
    assert done.returncode == 0, f"{command[0]} failed: {done.stdout[-1500:]}{done.stderr[-1500:]}"


def _installed(name: str, sources: list[Path], install: Callable[[Path], None]) -> Path:
    folder = BUILD / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    wanted = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    with open(f"{folder}.stamp", "a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() != wanted or not folder.exists():
            stamp.truncate(0)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            stamp.write(wanted)
    return folder


def jars(profile: str) -> Path:
    """The folder with the jars of one profile of java/pom.xml."""
    pom = SOURCE / "java/pom.xml"
    maven: Command = ["mvn", "-q", "-B", "-f", pom, "-P", profile, "dependency:copy-dependencies"]
    return _installed(f"jars/{profile}", [pom], lambda folder: _call([*maven, f"-DoutputDirectory={folder}"]))


def java(profile: str, main: str, options: list[str] = SHORT_LIVED_JVM, log: str = "warn") -> list[str]:
    """Runs a class of that profile's jars, or one of java/, which is then compiled against them."""
    class_path = f"{jars(profile)}/*"
    source = SOURCE / f"java/{main}.java"
    if source.exists():
        javac: Command = ["javac", *(f"-J{option}" for option in SHORT_LIVED_JVM), "-proc:none", "-cp", class_path]
        built = _installed(f"classes/{profile}-{main}", [source], lambda folder: _call([*javac, "-d", folder, source]))
        class_path += f":{built}"
    logging = [f"-Dorg.slf4j.simpleLogger.{name}" for name in (f"defaultLogLevel={log}", "showDateTime=true")]
    return ["java", *options, *logging, "-cp", class_path, main]


def go(program: str) -> list[str]:
    sources = sorted(path for path in (SOURCE / "go").rglob("*") if path.is_file())
    folder = _installed("go", sources, lambda folder: _call(["go", "build", "-o", folder, "./..."], SOURCE / "go"))
    return [str(folder / program)]


def node_project(name: str, source: Path) -> Path:
    """A copy of that folder, with its packages."""

    def install(folder: Path) -> None:
        shutil.copytree(source, folder, dirs_exist_ok=True)
        _call(["npm", "install", "--no-audit", "--no-fund", "--no-package-lock"], folder)

    return _installed(name, sorted(path for path in source.iterdir() if path.is_file()), install)
