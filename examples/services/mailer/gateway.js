// Stands in for the mail provider, which takes 450 ms for a receipt.
const { createServer } = require("node:http");

createServer((request, response) => {
  request.resume();
  setTimeout(() => response.writeHead(204).end(), 450);
}).listen(8025);
