"""Kafka's messages as dictionaries, coded by the schemas inside Kafka's own client jar. Nothing here is Klamm's."""

import io
import json
import re
import socket
import struct
import zipfile
from functools import cache
from typing import Any

from interop.harness.components import jars

Message = dict[str, Any]

FORMATS = {"bool": "?", "int8": "b", "int16": "h", "uint16": "H", "int32": "i", "int64": "q", "float64": "d"}
NO_ID = "0" * 32


@cache
def schema(name: str) -> Message:
    with zipfile.ZipFile(jars("clients-4.2.1") / "kafka-clients-4.2.1.jar") as jar:
        return dict(json.loads(re.sub(r"(?m)^\s*//.*$", "", jar.read(f"common/message/{name}.json").decode())))


@cache
def versions(text: str) -> range:
    if text == "none":
        return range(0)
    first, _, last = text.rstrip("+").partition("-")
    return range(int(first), 2**15 if text.endswith("+") else int(last or first) + 1)


def versions_of(api: str) -> range:
    request = schema(f"{api}Request")
    valid = versions(request["validVersions"])
    return valid[:-1] if request.get("latestVersionUnstable") else valid


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def read_varint(source: io.BytesIO) -> int:
    (first,) = source.read(1)
    return first if first < 0x80 else first & 0x7F | read_varint(source) << 7


def _read_number(source: io.BytesIO, code: str) -> Any:
    return struct.unpack(f">{code}", source.read(struct.calcsize(code)))[0]


class Codec:
    def __init__(self, name: str, version: int) -> None:
        self.root = schema(name)
        self.version = version
        self.flexible = version in versions(self.root["flexibleVersions"])
        self.common = {shared["name"]: shared["fields"] for shared in self.root.get("commonStructs", [])}

    def write_struct(self, fields: list[Message], values: Message) -> bytes:
        assert not (unknown := values.keys() - {field["name"] for field in fields}), f"no such fields: {unknown}"
        plain = (field for field in fields if self._has(field, "versions") and not self._has(field, "taggedVersions"))
        body = b"".join(
            self._write(field, field["type"], values.get(field["name"], _default(field))) for field in plain
        )
        return body + b"\0" * self.flexible

    def read_struct(self, fields: list[Message], source: io.BytesIO) -> Message:
        tagged = {int(field["tag"]): field for field in fields if self._has(field, "taggedVersions")}
        plain = (field for field in fields if self._has(field, "versions") and field not in tagged.values())
        values = {field["name"]: self._read(field, field["type"], source) for field in plain}
        for _ in range(read_varint(source) if self.flexible else 0):
            field = tagged[read_varint(source)]
            values[field["name"]] = self._read(field, field["type"], io.BytesIO(source.read(read_varint(source))))
        return values

    def _has(self, field: Message, key: str) -> bool:
        return self.version in versions(field.get(key, "none"))

    def _write(self, field: Message, kind: str, value: Any) -> bytes:
        if kind in FORMATS:
            return struct.pack(f">{FORMATS[kind]}", value)
        if kind == "uuid":
            return bytes.fromhex(value)
        if kind[0].isupper():
            if value is None:
                return b"\xff"
            marker = b"\1" if kind == field["type"] and self._has(field, "nullableVersions") else b""
            return marker + self.write_struct(field.get("fields") or self.common[kind], value)
        content = value.encode() if isinstance(value, str) else value
        size = -1 if content is None else len(content)
        length = varint(size + 1) if self.flexible else struct.pack(">h" if kind == "string" else ">i", size)
        if kind.startswith("[]"):
            content = b"".join(self._write(field, kind[2:], element) for element in content or [])
        return length + (content or b"")

    def _read(self, field: Message, kind: str, source: io.BytesIO) -> Any:
        if kind in FORMATS:
            return _read_number(source, FORMATS[kind])
        if kind == "uuid":
            return source.read(16).hex()
        if kind[0].isupper():
            if kind == field["type"] and self._has(field, "nullableVersions") and _read_number(source, "b") < 0:
                return None
            return self.read_struct(field.get("fields") or self.common[kind], source)
        size = read_varint(source) - 1 if self.flexible else _read_number(source, "h" if kind == "string" else "i")
        if size < 0:
            return None
        if kind.startswith("[]"):
            return [self._read(field, kind[2:], source) for _ in range(size)]
        return source.read(size).decode() if kind == "string" else source.read(size)


def _default(field: Message) -> Any:
    stated, kind = str(field.get("default", "")).lower(), field["type"]
    if stated == "null":
        return None
    if kind in FORMATS:
        return stated == "true" if kind == "bool" else int(stated or "0", 0)
    return NO_ID if kind == "uuid" else [] if kind.startswith("[]") else stated


class Connection:
    def __init__(self, port: int, seconds: float = 60, client_id: str = "interop") -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=seconds)
        self.client_id = client_id.encode()
        self.awaited: list[Codec] = []

    def close(self) -> None:
        self.socket.close()

    def send(self, api: str, version: int, request: Message) -> None:
        codec = Codec(f"{api}Request", version)
        header = struct.pack(">hhih", codec.root["apiKey"], version, 0, len(self.client_id)) + self.client_id
        frame = header + b"\0" * codec.flexible + codec.write_struct(codec.root["fields"], request)
        self.socket.sendall(struct.pack(">i", len(frame)) + frame)
        self.awaited.append(Codec(f"{api}Response", version))

    def receive(self) -> Message:
        codec = self.awaited.pop(0)
        source = io.BytesIO(self._read(struct.unpack(">i", self._read(4))[0]))
        source.read(5 if codec.flexible and codec.root["name"] != "ApiVersionsResponse" else 4)
        response = codec.read_struct(codec.root["fields"], source)
        assert not source.read(), f"{codec.root['name']} has bytes left over"
        return response

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self.socket.recv(size - len(data))):
                raise ConnectionError("the broker closed the connection")
            data += more
        return data
