"""A scenario's producer or consumer, written with real librdkafka. Its one argument is that client's entry, as JSON."""

import contextlib
import json
import os
import signal
import sys
import threading
import time

from confluent_kafka import Consumer, KafkaException, Producer

spec = json.loads(sys.argv[1])
config = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"], **spec["config"]}
stopping = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())


def key_of(name):
    index, keys = int(name.rpartition("-")[2]) - 1, spec.get("keys")
    if isinstance(keys, list):
        return keys[index % len(keys)]
    return f"key-{index % keys + 1}" if keys else None


def produce():
    producer = Producer(config)
    for line in sys.stdin:
        name = line.strip()
        with contextlib.suppress(KafkaException):
            producer.produce(spec["topic"], name.ljust(spec["size"]), key_of(name))
            producer.poll(0)
    producer.flush()


def consume():
    by_hand = spec.get("commit", "auto") != "auto"  # a batch is one record
    consumer = Consumer({**config, "enable.auto.commit": not by_hand})
    consumer.subscribe(spec["topics"])
    while not stopping.is_set():
        record = consumer.poll(1)
        if record is None or record.error():
            continue
        time.sleep(spec["process"])
        print(record.value().split()[0].decode())
        if by_hand:
            try:
                consumer.commit(record, asynchronous=False)
            except KafkaException as error:
                print(error, file=sys.stderr)
    consumer.close()


produce() if "topic" in spec else consume()
