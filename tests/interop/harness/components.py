"""Installs each real component under build/interop when a case first needs it, and again when its sources change."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from interop.harness.case import Command, Skipped

SOURCE = Path(__file__).resolve().parents[1]
ROOT = SOURCE.parents[1]
BUILD = ROOT / "build/interop"
KLAMM = Path(os.environ.get("KLAMM", ROOT / "build/release/klamm")).resolve()

# These JVMs live for seconds, and the optimising compiler would cost more than it saves.
SHORT_LIVED_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
MAVEN_ENV = {"MAVEN_OPTS": " ".join(SHORT_LIVED_JVM)}
BUILD_COMMANDS = {"pom.xml": ["mvn", "-q", "package"], "go.mod": ["go", "build"], "package.json": ["npm", "install"]}


def _call(command: Command, cwd: Path = SOURCE, env: Mapping[str, str] = MAVEN_ENV) -> None:
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **env}, capture_output=True, text=True)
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


def lone_jar(artifact: str) -> Path:
    """The folder with that jar, without those that it needs."""
    maven: Command = ["mvn", "-q", "-B", "-f", SOURCE / "java/pom.xml", "dependency:copy", f"-Dartifact={artifact}"]
    name = f"jars/{artifact.replace(':', '-')}"
    return _installed(name, [], lambda folder: _call([*maven, f"-DoutputDirectory={folder}"]))


def kafka_release(version: str) -> Path:
    """The folder with the jars of that release's broker."""
    _call([ROOT / "dev", "kafka", version])
    return ROOT / "build/kafka" / version


def jdk(version: int) -> Path:
    """The `bin` of that release's JDK: the one that JAVA<version>_HOME names, or one where distributions put them."""
    named = os.environ.get(f"JAVA{version}_HOME")
    for home in [Path(named)] if named else sorted(Path("/usr/lib/jvm").glob("*")):
        if (home / "bin/javac").exists() and re.search(rf'JAVA_VERSION="{version}\b', (home / "release").read_text()):
            return home / "bin"
    raise Skipped(f"no JDK {version} is in /usr/lib/jvm or in JAVA{version}_HOME")


def classes(profile: str, main: str, javac: str | Path = "javac") -> Path:
    """The folder with a program of java/, compiled against that profile's jars."""
    source = SOURCE / f"java/{main}.java"
    options = [*(f"-J{option}" for option in SHORT_LIVED_JVM), "-proc:none", "-cp", f"{jars(profile)}/*"]
    return _installed(
        f"classes/{profile}-{main}", [source], lambda folder: _call([javac, *options, "-d", folder, source])
    )


def java(profile: str, main: str, options: list[str] = SHORT_LIVED_JVM, log: str = "warn") -> list[str]:
    """Runs a class of that profile's jars, or one of java/."""
    class_path = f"{jars(profile)}/*"
    if (SOURCE / f"java/{main}.java").exists():
        class_path += f":{classes(profile, main)}"
    logging = [f"-Dorg.slf4j.simpleLogger.{name}" for name in (f"defaultLogLevel={log}", "showDateTime=true")]
    return ["java", *options, *logging, "-cp", class_path, main]


def go(program: str, cgo: bool = False) -> list[str]:
    """Without cgo it is linked statically, and with cgo against the C library."""
    sources = sorted(path for path in (SOURCE / "go").rglob("*") if path.is_file())

    def install(folder: Path) -> None:
        _call(["go", "build", "-o", folder], SOURCE / "go" / program, {"CGO_ENABLED": str(int(cgo))})

    return [str(_installed(f"binaries/{program}{'-cgo' * cgo}", sources, install) / program)]


def python_packages(requirement: str) -> Path:
    """A folder with that package and those that it needs, as in site-packages."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement]
    return _installed(f"wheels/{requirement}", [], lambda folder: _call([*pip, "--target", folder]))


def node_packages(requirement: str) -> Path:
    """The same, as in node_modules."""
    npm = ["npm", "install", "--no-audit", "--no-fund", "--no-package-lock", "--prefix", ".", requirement]
    return _installed(f"npm/{requirement}", [], lambda folder: _call(npm, folder)) / "node_modules"


def service(name: str) -> Path:
    """A copy of that folder of examples/services, built as its README says."""
    source = ROOT / "examples/services" / name
    built = {"target", "node_modules", "package-lock.json", "klamm-out", name}
    sources = [path for path in sorted(source.rglob("*")) if path.is_file()]
    sources = [path for path in sources if path.relative_to(source).parts[0] not in built]

    def install(folder: Path) -> None:
        for path in sources:
            copy = folder / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        _call(next(command for file, command in BUILD_COMMANDS.items() if (folder / file).exists()), folder)

    return _installed(f"services/{name}", sources, install)


def node_project(name: str, source: Path) -> Path:
    """A copy of that folder, with its packages."""

    def install(folder: Path) -> None:
        shutil.copytree(source, folder, dirs_exist_ok=True)
        _call(["npm", "install", "--no-audit", "--no-fund", "--no-package-lock"], folder)

    return _installed(name, sorted(path for path in source.iterdir() if path.is_file()), install)
