// Where a server listens, and what its brokers tell clients.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace klamm::serve {

struct Ports {
  uint16_t port = 9092;  // of the first broker; 0: free ones
  std::optional<uint16_t> http_port;
  std::string listen = "127.0.0.1";
  std::string advertised_host;  // empty: the address that it listens on
  std::optional<uint16_t> advertised_port;
};

}  // namespace klamm::serve
