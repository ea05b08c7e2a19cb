// HTTP/1.1 on one of the ports, for programs on this machine and not for pages in a browser.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/live/sockets.h"

namespace klamm::sim::live {

inline constexpr size_t max_http_body_bytes = size_t{64} << 20;
// To send a whole request, and between requests.
inline constexpr Duration http_patience = 10s;

struct HttpRequest {
  int64_t connection;
  std::string method;
  std::string target;
  std::string body;
};

struct HttpResponse {
  int status = 200;
  std::string body;  // JSON
};

// Refuses by itself what is malformed or too large, and any foreign Host or Origin, by which a web page could reach it.
class HttpServer {
 public:
  // `name` is a Host to accept besides localhost and the addresses of loopback and of the port.
  HttpServer(Sockets& sockets, std::string name);
  ~HttpServer();

  void take(const News& news);
  // Each awaits one response; its connection is not read meanwhile.
  std::vector<HttpRequest> requests() { return std::exchange(requests_, {}); }
  void respond(int64_t connection, const HttpResponse& response);

 private:
  struct Exchange;

  void parse(int64_t connection, Exchange& exchange);
  void refuse(int64_t connection, int status, std::string_view cause);
  bool is_own(int64_t connection, std::string_view host) const;

  Sockets& sockets_;
  std::string name_;
  std::map<int64_t, std::unique_ptr<Exchange>> exchanges_;
  std::vector<HttpRequest> requests_;
};

// Blocks until the answer comes. Throws std::runtime_error.
HttpResponse http_post(const std::string& host, const std::string& port, const std::string& target,
                       const std::string& body);

// "[::1]:80" or "127.0.0.1:80"
std::string with_port(std::string_view host, int port);
// The other way round. The port is empty if there is none.
std::pair<std::string, std::string> split_port(std::string_view text);

}  // namespace klamm::sim::live
