// Mails a receipt for each order, and has a bug. It sends no heartbeat during a batch, so with a backlog on every
// partition its session runs out. Its commit is then refused, and the same backlog comes again, for ever.
const { consumeOrders, sendReceipt } = require("./service");

consumeOrders(async ({ batch, resolveOffset }) => {
  for (const message of batch.messages) {
    await sendReceipt(message);
    resolveOffset(message.offset);
  }
});
