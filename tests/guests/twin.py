"""A scenario's producer or consumer, written with real librdkafka. Its one argument is that client's entry, as JSON."""

import contextlib
import itertools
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
    with contextlib.suppress(KafkaException):  # a fatal error, which the scenario's application ignores too
        producer.flush()


def transact():
    """As the scenario's application: aborts a transaction at its first failure, and exits if it cannot go on."""
    producer = Producer({"transactional.id": config["client.id"], **config})
    failures = []

    def fill(lines):
        for name in map(str.strip, lines):
            producer.produce(
                spec["topic"],
                name.ljust(spec["size"]),
                key_of(name),
                on_delivery=lambda error, _: error and failures.append(error),
            )
            producer.poll(0)
            if failures:
                raise KafkaException(failures[0])

    insist(producer.init_transactions)
    while True:
        producer.begin_transaction()
        failures.clear()
        if not (first := sys.stdin.readline()):
            break
        try:
            fill(itertools.chain([first], itertools.islice(sys.stdin, spec["transaction"]["size"] - 1)))
            insist(producer.commit_transaction)
        except KafkaException as error:
            print(error, file=sys.stderr)
            insist(producer.abort_transaction)


def insist(call):
    while True:
        try:
            return call()
        except KafkaException as error:
            if not error.args[0].retriable():
                raise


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
        if config.get("enable.auto.offset.store") is False:
            with contextlib.suppress(KafkaException):  # the partition has been taken away
                consumer.store_offsets(record)
        if by_hand:
            try:
                consumer.commit(record, asynchronous=False)
            except KafkaException as error:
                print(error, file=sys.stderr)
    consumer.close()


if "transaction" in spec:
    transact()
elif "topic" in spec:
    produce()
else:
    consume()
