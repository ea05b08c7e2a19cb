"""The program that tests/interop/cases/clients.py describes. Then come the group protocol, and any settings."""

import signal
import sys

from confluent_kafka import Consumer, Producer

mode, bootstrap, topic, protocol, *settings = sys.argv[1:]
cluster = {"bootstrap.servers": bootstrap, **dict(pair.split("=", 1) for pair in settings)}

if mode == "produce":
    errors = []
    producer = Producer({**cluster, "enable.idempotence": True, "compression.type": "zstd"})
    for line in sys.stdin:
        producer.produce(topic, line.strip(), key=line, on_delivery=lambda error, _: errors.append(error))
    producer.flush()
    sys.exit(next((str(error) for error in errors if error), 0))
elif mode == "consume":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    group = {"group.id": "billing", "group.protocol": protocol, "auto.commit.interval.ms": 500}
    consumer = Consumer({**cluster, **group, "auto.offset.reset": "earliest"})
    consumer.subscribe([topic])
    try:
        while True:
            if (message := consumer.poll(0.5)) and not message.error():
                print((message.value() or b"").decode(), flush=True)
    finally:
        consumer.close()
else:
    producer = Producer({**cluster, "transactional.id": "shop"})
    producer.init_transactions()
    for value, end in (("aborted", producer.abort_transaction), ("committed", producer.commit_transaction)):
        producer.begin_transaction()
        producer.produce(topic, value)
        producer.flush()
        end()
