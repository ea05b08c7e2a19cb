// Stands in for the mail provider, which takes 400 ms for a receipt.
const { createServer } = require("node:http");

createServer((request, response) => {
  request.resume();
  setTimeout(() => response.writeHead(204).end(), 400);
}).listen(8025);
