// Run it as: klamm serve ../orders.yaml --port 0 --http-port 0 -- npm test
// Afterwards Klamm judges the run too, and fails it if an acknowledged record was lost.
const assert = require("node:assert");
const { test } = require("node:test");
const { Kafka, Partitioners, logLevel } = require("kafkajs");

async function step(step) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(step) };
  const response = await fetch(`${process.env.KLAMM_URL}/steps`, request);
  assert.ok(response.ok, await response.text());
}

test("orders survive the leader's death", async (t) => {
  const brokers = process.env.KAFKA_BOOTSTRAP_SERVERS.split(",");
  const kafka = new Kafka({ brokers, logLevel: logLevel.NOTHING, retry: { retries: 30, maxRetryTime: 1000 } });
  const shop = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await shop.connect();
  t.after(() => shop.disconnect());

  for (let number = 0; number < 20; ++number) {
    if (number === 10) await step({ kill: "leader of orders-0" });
    const [stored] = await shop.send({ topic: "orders", messages: [{ value: `order-${number}` }] });
    assert.equal(stored.baseOffset, number);
  }
});
