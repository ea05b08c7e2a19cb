"""A consumer that does not say what it finishes, and misbehaves in the way that its argument names."""

import os
import sys
import time

from confluent_kafka import Consumer, Producer, TopicPartition

WAY = sys.argv[1]


def consumer_of(group):
    return Consumer(
        {
            "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
            "group.id": group,
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "session.timeout.ms": 6000,
            "max.poll.interval.ms": 10000,
        }
    )


consumer = consumer_of("billing")
if WAY == "assigns":
    consumer.assign([TopicPartition("orders", number, 0) for number in (0, 1)])
else:
    consumer.subscribe(["orders"])
if WAY == "two-groups":
    other = consumer_of("auditors")
    other.subscribe(["audit"])
if WAY == "leaps":
    consumer.commit(offsets=[TopicPartition("orders", 0, 3)], asynchronous=False)

if WAY == "announces":
    producer = Producer({"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]})
    producer.produce("audit", "billing-1")
    producer.flush()
    print("sent billing-1")

count = 0
while True:
    record = consumer.poll(1)
    if record is None or record.error():
        continue
    count += 1
    if WAY == "hangs" and count == 8:
        time.sleep(9999)
    if WAY == "grumbles" and count in (1, 7):
        print("WARN slow database, retrying", record.value().decode())
    if WAY == "prints" and count > 1:
        print("done", record.value().decode())
    if WAY != "assigns" and (WAY != "dawdles" or count % 20 == 0):
        consumer.commit(record, asynchronous=False)
