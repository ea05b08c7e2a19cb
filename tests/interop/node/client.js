// The program that tests/interop/cases/clients.py describes, with KafkaJS.
const { createInterface } = require("node:readline");
const { CompressionTypes, Kafka, Partitioners } = require("kafkajs");

const [mode, bootstrap, topic] = process.argv.slice(2);
const kafka = new Kafka({
  brokers: bootstrap.split(","),
  retry: { retries: 30, maxRetryTime: 1000 },
  logCreator:
    () =>
    ({ log }) =>
      console.error(JSON.stringify(log)),
});
const idempotent = { idempotent: true, maxInFlightRequests: 1, createPartitioner: Partitioners.DefaultPartitioner };

async function produce() {
  const producer = kafka.producer(idempotent);
  await producer.connect();
  for await (const value of createInterface({ input: process.stdin })) {
    await producer.send({ topic, compression: CompressionTypes.GZIP, messages: [{ key: value, value }] });
  }
  await producer.disconnect();
}

async function consume() {
  const consumer = kafka.consumer({ groupId: "billing" });
  process.on("SIGTERM", () => consumer.disconnect().then(() => process.exit()));
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachMessage: async ({ message }) => console.log(message.value.toString()) });
}

async function transact() {
  const producer = kafka.producer({ ...idempotent, transactionalId: "shop" });
  await producer.connect();
  for (const [value, end] of [
    ["aborted", "abort"],
    ["committed", "commit"],
  ]) {
    const transaction = await producer.transaction();
    await transaction.send({ topic, messages: [{ value }] });
    await transaction[end]();
  }
  await producer.disconnect();
}

({ produce, consume, transact })[mode]();
