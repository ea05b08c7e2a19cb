// One entry of log.dirs, which is a disk of its own.
#pragma once

#include <string>
#include <vector>

#include "protocol/types.h"
#include "sim/disk.h"

namespace klamm::broker {

class Log;

class LogDirectory {
 public:
  const std::string& path() const;
  // KIP-858. A wiped disk gets a new one.
  protocol::Uuid id() const;
  bool is_online() const;
  sim::Disk& disk() const;
  // Current and future; see Log::is_future.
  const std::vector<Log*>& logs() const;
};

}  // namespace klamm::broker
