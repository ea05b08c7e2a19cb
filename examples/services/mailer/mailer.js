// Mails a receipt for each order, and has a bug. KafkaJS sends no heartbeat during a batch unless it is asked to, so a
// backlog takes longer than the session. Its commit is then refused, and the same backlog comes again, for ever.
const { consumeOrders, sendReceipt } = require("./service");

consumeOrders(async ({ batch, resolveOffset }) => {
  for (const message of batch.messages) {
    await sendReceipt(message);
    resolveOffset(message.offset);
  }
});
