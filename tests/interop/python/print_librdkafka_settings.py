"""Makes a producer, a consumer and an admin client, and has librdkafka log their settings."""

import sys

from confluent_kafka import Consumer, Producer
from confluent_kafka.admin import AdminClient

bootstrap, password = sys.argv[1:]
common: dict[str, str | int | float | bool] = {
    "bootstrap.servers": bootstrap,
    "debug": "conf",
    "sasl.password": password,
}
Producer({**common, "acks": 1, "linger.ms": 7.5, "message.timeout.ms": 9000}).flush()
Consumer({**common, "group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.commit": False}).close()
AdminClient(common)
