"""Bills orders in batches. Unlike billing.py, it offers an offset for committing only once its order is billed.

A crash can then repeat an order, but never skip one.
"""

import os
import signal
import threading
import time

from confluent_kafka import Consumer, Message

BATCH_SECONDS = 10


def bill(consumer: Consumer, batch: list[Message]) -> None:
    for order in batch:
        print("billed", (order.value() or b"").decode())
        consumer.store_offsets(order)
    batch.clear()


def main() -> None:
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    consumer = Consumer(
        {
            "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
            "group.id": "billing",
            "auto.offset.reset": "earliest",
            "enable.auto.offset.store": False,
        }
    )
    batch: list[Message] = []
    consumer.subscribe(["orders"], on_revoke=lambda *_: bill(consumer, batch))
    while not stopping.is_set():
        due = time.monotonic() + BATCH_SECONDS
        while time.monotonic() < due:
            order = consumer.poll(0.25)
            if order is not None and order.error() is None:
                batch.append(order)
        bill(consumer, batch)
    consumer.close()


if __name__ == "__main__":
    main()
