"""Fills a folder with valid inputs for one fuzzer to start from."""

import pathlib
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]


def golden(name, column):
    lines = (ROOT / "tests/protocol/wire/golden" / name).read_text().splitlines()
    return [bytes.fromhex(line.split()[column]) for line in lines]


def made_inputs(fuzzer):
    if fuzzer == "scenario":
        return [path.read_bytes() for path in sorted(ROOT.glob("scenarios/*/*.yaml"))]
    if fuzzer == "requests":
        framed = [bytes([len(request)]) + request for request in golden("messages.txt", 0) if len(request) < 256]
        return [b"".join(framed[start : start + 8]) for start in range(0, len(framed), 8)]
    if fuzzer == "segment":
        batches = [bytes(8) + batch[8:] for batch in golden("batches.txt", 1)]
        return [bytes([switches, 0, 0, 0]) + batch for switches in range(4) for batch in batches]
    return []


if __name__ == "__main__":
    fuzzer, folder = sys.argv[1], pathlib.Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    kept = [path.read_bytes() for path in sorted(ROOT.glob(f"tests/fuzzers/inputs/{fuzzer}/*"))]
    for number, content in enumerate(kept + made_inputs(fuzzer)):
        (folder / f"start-{number}").write_bytes(content)
