"""Responses with ids and times taken out, so that two clusters' can be compared."""

import json
from typing import Any

from interop.harness import batches
from interop.harness.wire import NO_ID, Message

# Prose, addresses, and what Kafka itself picks at random.
IGNORED = {
    "ErrorMessage",
    "AcknowledgeErrorMessage",
    "BatchIndexErrorMessage",
    "Documentation",
    "ClientHost",
    "Host",
    "Port",
    "ClusterId",
    "ControllerId",
}
# Each is replaced by its number in order of first appearance.
IDS = {"TopicId": "topic", "ProducerId": "producer", "MemberId": "member", "Leader": "member", "SessionId": "session"}
NO_IDS = (NO_ID, "", None, -1)
# Only whether it is set counts.
TIMES = {"LogAppendTimeMs", "LastTimestamp", "TransactionStartTimeMs"}


class Transcript:
    def __init__(self) -> None:
        self.entries: list[tuple[str, Any]] = []
        self._names: dict[tuple[str, object], str] = {}

    def add(self, title: str, response: object) -> None:
        self.entries.append((title, self._clean("", response)))

    def name(self, kind: str, value: object) -> object:
        if value in NO_IDS or (kind, value) == ("session", 0):
            return value
        return self._names.setdefault((kind, value), f"{kind}-{sum(known == kind for known, _ in self._names)}")

    def _clean(self, key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._clean(name, part) for name, part in value.items() if name not in IGNORED}
        if key == "Records":
            return [self._batch(batch) for batch in batches.parse(value or b"")]
        if isinstance(value, list):
            # Kafka lists topics, partitions and members in hash order. The order of replicas counts.
            parts = [self._clean(key, part) for part in value]
            is_ordered = key != "Partitions" and all(isinstance(part, int) for part in parts)
            return parts if is_ordered else sorted(parts, key=json.dumps)
        if key in IDS:
            return self.name(IDS[key], value)
        if key in TIMES:
            return value > 0
        return value.hex() if isinstance(value, bytes) else value

    def _batch(self, batch: batches.Batch) -> Message:
        producer = [self.name("producer", batch.producer.id), *batch.producer[1:]]
        return {**batch._asdict(), "producer": producer, "records": batch.marker or repr(batch.records)}


def differences(kafka: Any, klamm: Any, path: str = "") -> list[str]:
    if isinstance(kafka, dict) and isinstance(klamm, dict):
        keys = {**kafka, **klamm}
        return [found for key in keys for found in differences(kafka.get(key), klamm.get(key), f"{path}.{key}")]
    if path.endswith(".Configs") and kafka and klamm:
        kafka, klamm = ({config["Name"]: config for config in side} for side in (kafka, klamm))
        return differences(kafka, klamm, f"{path}:")
    if isinstance(kafka, list) and isinstance(klamm, list) and len(kafka) == len(klamm):
        return [found for pair in zip(kafka, klamm, strict=True) for found in differences(*pair, f"{path}[]")]
    return [] if kafka == klamm else [f"{path}: Kafka {kafka!r}, Klamm {klamm!r}"]
