// What a client throws or reports: one of the broker's errors, or one of its own.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "protocol/errors.h"

namespace klamm::clients {

// Named after Java's exceptions.
enum class Failure : uint8_t {
  broker,  // see `code`
  timeout,
  config,
  illegal_state,
  closed,
  serialization,
  record_too_large,
  buffer_exhausted,
  queue_full,  // librdkafka
  unknown_partition,
  transaction_aborted,
  commit_failed,
  no_offset_for_partition,
  log_truncation,
};

class ClientError : public std::runtime_error {
 public:
  explicit ClientError(protocol::ErrorCode code);
  // With the broker's own words for it, if any.
  ClientError(protocol::ErrorCode code, const std::string& detail);
  ClientError(Failure failure, const std::string& message);

  Failure failure() const { return failure_; }
  // ErrorCode::none unless the failure is `broker`.
  protocol::ErrorCode code() const { return code_; }
  // "NOT_ENOUGH_REPLICAS", "TIMEOUT", "BUFFER_EXHAUSTED"
  std::string_view name() const;

 private:
  Failure failure_;
  protocol::ErrorCode code_ = protocol::ErrorCode::none;
};

}  // namespace klamm::clients
