"""One run of `klamm fuzz`, as a worker does it."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

# The object in result.json.
Result = dict[str, Any]


def fuzzer(klamm: str, scenario: str, text: bytes | None) -> Callable[[list[str]], Result]:
    """`text` is the scenario's file, or None for a built-in name. The flags must include --shard."""
    # A scenario without a `name` takes that of its file.
    name = Path(scenario).name

    # Dask sends a closure by value, so the cluster need not have this package.
    def fuzz(flags: list[str]) -> Result:
        with tempfile.TemporaryDirectory(prefix="klamm-dask-") as folder:
            if text is not None:
                Path(folder, name).write_bytes(text)
            command = [klamm, "fuzz", *flags, "--jobs=1", "--out=.out", "--", name]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
            path = Path(folder, ".out", "result.json")
            if not path.exists():
                raise RuntimeError(done.stderr.strip() or f"klamm ended with status {done.returncode}")
            result: Result = json.loads(path.read_bytes())
        if result["interrupted"]:
            raise RuntimeError("klamm was interrupted")
        return result

    return fuzz
