// Stands in for the mail provider, which takes 1.3 s for a receipt.
const { createServer } = require("node:http");

createServer((request, response) => {
  request.resume();
  setTimeout(() => response.writeHead(204).end(), 1300);
}).listen(8025);
