// What all the logs of a broker share: its rules, and the background work that they ask for.
#pragma once

#include <deque>
#include <string>

#include "protocol/settings/rules.h"
#include "sim/host.h"
#include "sim/sweep.h"

namespace klamm::protocol {
class Settings;
}

namespace klamm::broker {

class Log;
class LogDirectory;

struct LogContext {
  LogContext(sim::Host& host, const protocol::Settings& broker, const protocol::Rules& rules, std::string cluster_id);

  sim::Host& host;
  protocol::Rules rules;
  std::string cluster_id;
  int64_t producer_id_expiration_ms;
  bool verifies_transactions;
  bool cleaner_is_enabled;
  bool has_object_store;
  sim::Duration initial_task_delay;
  sim::Duration high_watermark_checkpoint_interval;
  sim::Duration recovery_point_checkpoint_interval;
  sim::Duration log_start_checkpoint_interval;

  sim::Sweep retention;
  sim::Sweep cleaning;
  sim::Sweep timed_flush;
  sim::Sweep producer_expiry;

  std::deque<Log*> rolled_logs;
  sim::Signal log_rolled{host};
  std::deque<LogDirectory*> failed_directories;
  sim::Signal directory_failed{host};
};

}  // namespace klamm::broker
