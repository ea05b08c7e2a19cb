"""Record batches of format 2, with room to make wrong ones."""

import gzip
import io
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interop.harness.wire import read_varint, varint

CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]
TRANSACTIONAL = 0x10
CONTROL = 0x20
HEAD = struct.Struct(">qiibI")
CHECKED = struct.Struct(">hiqqqhii")


class Producer(NamedTuple):
    id: int = -1
    epoch: int = -1
    sequence: int = -1


class Record(NamedTuple):
    key: bytes | None
    value: bytes | None


class Batch(NamedTuple):
    offset: int
    leader_epoch: int
    attributes: int
    producer: Producer
    size: int  # in records
    records: list[Record]  # empty if the codec is one that Python lacks

    @property
    def codec(self) -> str:
        return CODECS[self.attributes & 7]

    @property
    def marker(self) -> str | None:
        return ("commit" if self.records[0].key == b"\0\0\0\1" else "abort") if self.attributes & CONTROL else None


def _crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF


def _signed(value: int) -> bytes:
    return varint(value << 1 ^ value >> 63)


def _read_signed(source: io.BytesIO) -> int:
    value = read_varint(source)
    return value >> 1 ^ -(value & 1)


def _sized(data: bytes | None) -> bytes:
    return _signed(-1) if data is None else _signed(len(data)) + data


def _read_sized(source: io.BytesIO) -> bytes | None:
    return None if (size := _read_signed(source)) < 0 else source.read(size)


def build(records: Sequence[Record], time: int, producer: Producer | None = None, attributes: int = 0) -> bytes:
    body = b"".join(
        _sized(b"\0" + _signed(index) * 2 + _sized(key) + _sized(value) + b"\0")
        for index, (key, value) in enumerate(records)
    )
    last = len(records) - 1
    checked = CHECKED.pack(attributes, last, time, time + last, *(producer or Producer()), len(records))
    checked += gzip.compress(body, mtime=0) if attributes & 7 == 1 else body
    return HEAD.pack(0, len(checked) + 9, -1, 2, _crc32c(checked)) + checked


def parse(data: bytes) -> Iterator[Batch]:
    """A batch that is cut short ends it."""
    while len(data) >= HEAD.size and len(data) >= (end := HEAD.unpack_from(data)[1] + 12):
        offset, _, leader_epoch, _, _ = HEAD.unpack_from(data)
        attributes, _, _, _, *producer, size = CHECKED.unpack_from(data, HEAD.size)
        body, data = data[HEAD.size + CHECKED.size : end], data[end:]
        source = io.BytesIO(gzip.decompress(body) if attributes & 7 == 1 else body)
        records = [_read_record(source) for _ in range(size if attributes & 7 <= 1 else 0)]
        yield Batch(offset, leader_epoch, attributes, Producer(*producer), size, records)


def _read_record(source: io.BytesIO) -> Record:
    record = io.BytesIO((_read_sized(source) or b"")[1:])
    for _ in ("timestamp", "offset"):
        _read_signed(record)
    return Record(_read_sized(record), _read_sized(record))
