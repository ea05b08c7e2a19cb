// A small key-value store on a host's own disk, standing in for an application's database.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "klamm/host.h"

namespace klamm {

using Entries = std::map<std::string, std::string>;

// A write that has returned survives a power loss. One that was cut short is there in full or not at all. The calls
// throw DiskError.
class Store {
 public:
  // A value of none erases the key.
  using Changes = std::map<std::string, std::optional<std::string>>;

  // Opens the file NAME.store, and recovers what earlier processes wrote to it.
  explicit Store(Host& host, const std::string& name = "default");

  std::optional<std::string> get(const std::string& key) const;
  // Those whose keys begin with `prefix`.
  Entries entries(const std::string& prefix = "") const;

  // These block until the disk has the change.
  void put(const std::string& key, const std::string& value) { write({{key, value}}); }
  void erase(const std::string& key) { write({{key, std::nullopt}}); }
  void write(const Changes& changes);

 private:
  File file_;
  sdk::StoreLog& log_;
};

}  // namespace klamm
