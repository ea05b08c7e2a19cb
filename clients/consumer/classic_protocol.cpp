#include "clients/consumer/classic_protocol.h"

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::Rule;

bool ClassicProtocol::advance(const Deadline& deadline) {
  const Deadline at_once = context_.network.poll_deadline(sim::Duration{0});
  membership_.note_poll();
  if (config_.has(Rule::librdkafka)) {
    rebalancer_.give_up_if_lost();
  } else if (!coordinator_.await(deadline)) {
    return false;
  }
  return rebalancer_.advance(config_.has(Rule::records_during_rebalance) ? at_once : deadline);
}

bool ClassicProtocol::holds_back_records() {
  if (!config_.has(Rule::records_during_rebalance) && rebalancer_.is_needed()) return true;
  return config_.has(Rule::librdkafka) && !membership_.has_generation() && rebalancer_.is_needed();
}

std::optional<ClientError> ClassicProtocol::commit_refusal() const {
  if (membership_.state() == Membership::State::stable) return std::nullopt;
  if (membership_.is_rebalancing() && config_.has(Rule::records_during_rebalance)) {
    return ClientError{ErrorCode::rebalance_in_progress};
  }
  return no_longer_member();
}

ClientError ClassicProtocol::hear_refusal(ErrorCode error, int64_t sent_in_term) {
  const bool is_current = sent_in_term == membership_.term();
  switch (error) {
    case ErrorCode::rebalance_in_progress:
      if (!config_.has(Rule::cooperative_rebalancing)) membership_.reject(error);
      membership_.request_rejoin();
      if (!config_.has(Rule::records_during_rebalance)) return no_longer_member();
      break;
    case ErrorCode::fenced_instance_id:
      if (!is_current) return no_longer_member();
      membership_.note_fenced();
      break;
    case ErrorCode::unknown_member_id:
    case ErrorCode::illegal_generation:
      if (!is_current && membership_.is_rebalancing()) return ClientError{ErrorCode::rebalance_in_progress};
      membership_.reject(error);
      return no_longer_member();
    default: break;
  }
  return ClientError{error};
}

}  // namespace klamm::clients
