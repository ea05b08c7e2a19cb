"""Bills orders in batches, and has a bug. billing_fixed.py is its twin without it.

librdkafka commits, in the background, the offset of every record that poll() has returned. That includes those
still waiting in `batch`, so a crash skips them.
"""

import os
import signal
import threading
import time

from confluent_kafka import Consumer, Message

BATCH_SECONDS = 10


def bill(batch: list[Message]) -> None:
    for order in batch:
        print("billed", (order.value() or b"").decode())
    batch.clear()


def main() -> None:
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    consumer = Consumer(
        {
            "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
            "group.id": "billing",
            "auto.offset.reset": "earliest",
        }
    )
    batch: list[Message] = []
    consumer.subscribe(["orders"], on_revoke=lambda *_: bill(batch))
    while not stopping.is_set():
        due = time.monotonic() + BATCH_SECONDS
        while time.monotonic() < due:
            order = consumer.poll(0.25)
            if order is not None and order.error() is None:
                batch.append(order)
        bill(batch)
    consumer.close()


if __name__ == "__main__":
    main()
