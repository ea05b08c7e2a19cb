#include "clients/common/client_error.h"

namespace klamm::clients {

ClientError::ClientError(protocol::ErrorCode code) : ClientError(code, "") {}

ClientError::ClientError(protocol::ErrorCode code, const std::string& detail)
    : std::runtime_error(std::string{protocol::error_name(code)} + (detail.empty() ? "" : ": " + detail)),
      failure_(Failure::broker),
      code_(code) {}

ClientError::ClientError(Failure failure, const std::string& message)
    : std::runtime_error(message), failure_(failure) {}

std::string_view ClientError::name() const {
  switch (failure_) {
    case Failure::broker: break;
    case Failure::timeout: return "TIMEOUT";
    case Failure::config: return "CONFIG";
    case Failure::illegal_state: return "ILLEGAL_STATE";
    case Failure::closed: return "CLOSED";
    case Failure::serialization: return "SERIALIZATION";
    case Failure::record_too_large: return "RECORD_TOO_LARGE";
    case Failure::buffer_exhausted: return "BUFFER_EXHAUSTED";
    case Failure::queue_full: return "QUEUE_FULL";
    case Failure::unknown_partition: return "UNKNOWN_PARTITION";
    case Failure::transaction_aborted: return "TRANSACTION_ABORTED";
    case Failure::commit_failed: return "COMMIT_FAILED";
    case Failure::no_offset_for_partition: return "NO_OFFSET_FOR_PARTITION";
    case Failure::log_truncation: return "LOG_TRUNCATION";
  }
  return protocol::error_name(code_);
}

}  // namespace klamm::clients
