// --export DIR: the brokers' disks as Kafka's log directories.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "check/history/history.h"

namespace klamm::reports {

// The folder appears whole or not at all. Every member throws scenarios::BadInput.
class Export {
 public:
  // Checks at once that the folder is new or empty, and can be written. Without one, it does nothing.
  explicit Export(const std::optional<std::string>& folder);

  void write(const check::History& history) const;

 private:
  [[nodiscard]] std::filesystem::path make_sibling() const;

  std::string name_;
  std::filesystem::path folder_;
};

}  // namespace klamm::reports
