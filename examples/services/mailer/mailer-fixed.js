// The twin of mailer.js. It sends heartbeats as it works, and lets go of a batch that is no longer its own.
const { consumeOrders, sendReceipt } = require("./service");

consumeOrders(async ({ batch, resolveOffset, heartbeat, isRunning, isStale }) => {
  for (const message of batch.messages) {
    if (!isRunning() || isStale()) break;
    await sendReceipt(message);
    resolveOffset(message.offset);
    await heartbeat();
  }
});
