// The world's log, apart so that only this file compiles spdlog.
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "sim/world.h"

namespace klamm::sim {

void World::set_log_level(LogLevel level) {
  log_level_ = level;
  if (level == LogLevel::off || logger_) return;
  logger_ = std::make_shared<spdlog::logger>("klamm", std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger_->set_pattern("%L %v");
  logger_->set_level(spdlog::level::trace);
}

void World::write_log(LogLevel level, HostId host, std::string_view message) {
  const std::string_view name = host == no_host ? std::string_view{"-"} : hosts_[host]->name();
  logger_->log(static_cast<spdlog::level::level_enum>(level), "{:11.6f} {:<12} {}", to_seconds(now() - origin_), name,
               message);
}

}  // namespace klamm::sim
