// What the mailer and its twin share: the consumer, and the call that sends one receipt.
const { Kafka, logLevel } = require("kafkajs");

async function sendReceipt(message) {
  const order = JSON.parse(message.value);
  const response = await fetch("http://mail.example.com:8025/receipts", {
    method: "POST",
    body: JSON.stringify({ order: order.id }),
    signal: AbortSignal.timeout(3000),
  });
  if (!response.ok) throw new Error(`the mail gateway answered ${response.status}`);
}

async function consumeOrders(eachBatch) {
  const kafka = new Kafka({ brokers: process.env.KAFKA_BOOTSTRAP_SERVERS.split(","), logLevel: logLevel.WARN });
  const consumer = kafka.consumer({
    groupId: "mailer",
    sessionTimeout: 6000,
    heartbeatInterval: 1000,
    maxWaitTimeInMs: 1000,
  });
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
  process.on("SIGTERM", () => consumer.disconnect().finally(() => process.exit()));
  await consumer.connect();
  await consumer.subscribe({ topic: "orders", fromBeginning: true });
  await consumer.run({ eachBatch, eachBatchAutoResolve: false, partitionsConsumedConcurrently: 3 });
}

module.exports = { consumeOrders, sendReceipt };
