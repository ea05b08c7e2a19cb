// The file of a Store: one checksummed entry for each write. Reading it takes no simulated time.
#pragma once

#include <tuple>

#include "klamm/store.h"
#include "sim/host.h"

namespace klamm::sdk {

class StoreLog {
 public:
  StoreLog(sim::Host& host, const std::string& name) : host_(host), path_(path_of(name)) {}

  static std::string path_of(const std::string& name) { return name + ".store"; }
  static std::string encode(const Store::Changes& changes);

  const Entries& entries();
  // Up to where a power loss tore it.
  size_t intact_bytes();

 private:
  void catch_up();

  sim::Host& host_;
  std::string path_;
  Entries entries_;
  size_t bytes_read_ = 0;
  // While this stays the same, the file has only grown.
  std::tuple<uint32_t, bool, bool> life_;
};

}  // namespace klamm::sdk
