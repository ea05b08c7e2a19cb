"""The program that tests/interop/cases/clients.py describes, without its transactions."""

import asyncio
import sys

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

mode, bootstrap, topic = sys.argv[1:]


async def produce() -> None:
    async with AIOKafkaProducer(bootstrap_servers=bootstrap, enable_idempotence=True) as producer:
        sends = []
        while line := await asyncio.to_thread(sys.stdin.readline):
            sends.append(await producer.send(topic, line.strip().encode(), key=line.encode()))
        await asyncio.gather(*sends)


async def consume() -> None:
    async with AIOKafkaConsumer(
        topic, bootstrap_servers=bootstrap, group_id="billing", auto_offset_reset="earliest"
    ) as consumer:
        async for message in consumer:
            print(message.value.decode(), flush=True)


asyncio.run(produce() if mode == "produce" else consume())
