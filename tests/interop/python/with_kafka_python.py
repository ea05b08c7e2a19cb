"""The program that tests/interop/cases/clients.py describes."""

import signal
import sys

from kafka import KafkaConsumer, KafkaProducer

mode, bootstrap, topic = sys.argv[1:]
servers = bootstrap.split(",")

if mode == "produce":
    producer = KafkaProducer(bootstrap_servers=servers, acks="all", enable_idempotence=True, compression_type="gzip")
    for sent in [producer.send(topic, line.strip().encode(), key=line.encode()) for line in sys.stdin]:
        sent.get()
    producer.close()
elif mode == "consume":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    consumer = KafkaConsumer(
        topic, bootstrap_servers=servers, group_id="billing", auto_offset_reset="earliest", auto_commit_interval_ms=500
    )
    try:
        for message in consumer:
            print(message.value.decode(), flush=True)
    finally:
        consumer.close()
else:
    producer = KafkaProducer(bootstrap_servers=servers, transactional_id="shop")
    producer.init_transactions()
    for value, end in ((b"aborted", producer.abort_transaction), (b"committed", producer.commit_transaction)):
        producer.begin_transaction()
        producer.send(topic, value).get()
        end()
    producer.close()
