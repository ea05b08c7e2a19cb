"""The program that cases/shares.py describes, with librdkafka's share consumer."""

import signal
import sys

from confluent_kafka import AcknowledgeType, ShareConsumer

signal.signal(signal.SIGTERM, lambda *_: sys.exit())
bootstrap, topic = sys.argv[1:]
settings = {"bootstrap.servers": bootstrap, "group.id": "workers", "share.acknowledgement.mode": "explicit"}
with ShareConsumer(settings) as consumer:
    consumer.subscribe([topic])
    while True:
        for message in consumer.poll(0.5):
            value = (message.value() or b"").decode()
            print(value, message.delivery_count(), flush=True)
            consumer.acknowledge(message, AcknowledgeType.RELEASE if value == "poison" else AcknowledgeType.ACCEPT)
