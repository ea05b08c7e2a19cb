"""The table of cases, and the folder and processes that each one owns."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from os import environ
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")
Command = Sequence[str | Path]

# Generous, because the machine may be busy. Only a failure waits this long.
PATIENCE = 180.0


class Skipped(Exception):
    """The machine lacks something that the case cannot install."""


class Program:
    """A child process whose standard output and error go to files."""

    def __init__(self, log: Path, command: Command, env: Mapping[str, str], cwd: Path) -> None:
        self.name = log.name
        self.output = log.with_name(f"{log.name}.out")
        self.errors = log.with_name(f"{log.name}.err")
        with self.output.open("w") as output, self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=errors, text=True, env={**environ, **env}, cwd=cwd
            )

    def feed(self, lines: Iterable[str]) -> None:
        assert self.process.stdin
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()

    def lines(self) -> list[str]:
        """The whole lines printed so far. Fails if the program has."""
        assert not self.process.poll(), f"{self.name} ended with {self.process.returncode}: {self._last_words()}"
        return self.output.read_text(errors="replace").split("\n")[:-1]

    def finish(self, seconds: float = PATIENCE) -> list[str]:
        """Ends its input, and waits for it to succeed."""
        self.process.communicate(timeout=seconds)
        return self.lines()

    def terminate(self) -> None:
        self.process.terminate()
        self.process.wait(PATIENCE)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _last_words(self) -> str:
        return (self.output.read_text(errors="replace")[-600:] + self.errors.read_text(errors="replace")[-900:]).strip()


class Case(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._started = 0

    def start(self, name: str, command: Command, env: Mapping[str, str] = {}, cwd: Path | None = None) -> Program:
        self._started += 1
        program = Program(self.folder / f"{self._started:02}-{name}", command, env, cwd or self.folder)
        self.callback(program.kill)
        return program

    def write_properties(self, name: str, settings: Mapping[str, object]) -> Path:
        path = self.folder / f"{name}.properties"
        path.write_text("".join(f"{pair}\n" for pair in pairs(settings)))
        return path


class Entry(NamedTuple):
    run: Callable[[Case], str | None]  # returns a note for the report
    alone: bool = False


CASES: dict[str, Entry] = {}


def case_named(name: str, alone: bool = False) -> Callable[[Callable[[Case], str | None]], None]:
    return lambda run: CASES.update({name: Entry(run, alone)})


def pairs(settings: Mapping[str, object]) -> list[str]:
    return [f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in settings.items()]


def wait_for(what: str, probe: Callable[[], T | None], seconds: float = PATIENCE, every: float = 0.25) -> T:
    """Returns the first true result. A connection that fails counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if result := probe():
                return result
        except (ConnectionError, TimeoutError):
            pass
        time.sleep(every)
    raise AssertionError(f"waited {seconds:.0f} s in vain for {what}")


def expect_equal(what: str, found: object, wanted: object) -> None:
    assert found == wanted, f"{what}: {found!r}, not {wanted!r}"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
