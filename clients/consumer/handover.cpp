#include "clients/consumer/handover.h"

#include <algorithm>
#include <exception>
#include <iterator>

namespace klamm::clients {

Partitions without(const Partitions& all, const Partitions& some) {
  Partitions rest;
  std::set_difference(all.begin(), all.end(), some.begin(), some.end(), std::back_inserter(rest));
  return rest;
}

void give_up(ConsumerContext& context, const RebalanceListener& listener, const Partitions& partitions, bool lost) {
  using protocol::events::Ownership;
  if (partitions.empty()) return;
  const bool tells_of_loss = lost && listener.on_lost && context.config.has(protocol::Rule::cooperative_rebalancing);
  std::exception_ptr failure;
  try {
    if (const auto& hook = tells_of_loss ? listener.on_lost : listener.on_revoked) hook(partitions);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  Subscriptions& subscriptions = context.subscriptions;
  subscriptions.assign(without(subscriptions.assignment(), partitions), lost ? Ownership::lost : Ownership::revoked);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace klamm::clients
