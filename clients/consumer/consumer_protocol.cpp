#include "clients/consumer/consumer_protocol.h"

#include <algorithm>
#include <exception>

#include "clients/consumer/handover.h"

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::Rule;

bool ConsumerProtocol::advance(const Deadline& /*deadline*/) {
  // A listener may block, and the member be dropped meanwhile; it may even unsubscribe.
  while (context_.subscriptions.kind() == Subscriptions::Kind::by_group) {
    if (has_lost_partitions()) {
      give_up(context_, listener_, context_.subscriptions.assignment(), true);
      continue;
    }
    membership_.note_poll();
    if (!reconciliation_ || reconciliation_->term != membership_.term()) reconciliation_ = begin_reconciliation();
    const std::shared_ptr<Reconciliation> current = reconciliation_;
    if (!current || !take_step(*current)) break;
  }
  return true;
}

bool ConsumerProtocol::has_lost_partitions() {
  return membership_.is_dropped() && context_.subscriptions.kind() == Subscriptions::Kind::by_group &&
         !context_.subscriptions.assigned().empty();
}

const std::string* ConsumerProtocol::name_of(const protocol::Uuid& topic) {
  if (const std::string* name = context_.network.metadata().name_of(topic)) names_[topic] = *name;
  const auto found = names_.find(topic);
  return found == names_.end() ? nullptr : &found->second;
}

// Null if there is nothing to do.
std::shared_ptr<ConsumerProtocol::Reconciliation> ConsumerProtocol::begin_reconciliation() {
  const TargetAssignment& target = membership_.target();
  const TargetAssignment& held = membership_.held();
  // A topic whose name is not known yet is left out, so the same number with as many topics is all of it.
  if (held.number == target.number && held.partitions.size() == target.partitions.size()) return nullptr;
  TargetAssignment resolved{.partitions = {}, .number = target.number};
  Partitions partitions;
  for (const auto& [topic, indexes] : target.partitions) {
    const std::string* name = name_of(topic);
    if (name == nullptr) {
      context_.network.request_metadata();
      continue;
    }
    resolved.partitions.emplace(topic, indexes);
    for (const protocol::PartitionIndex index : indexes) partitions.push_back({*name, index});
  }
  std::erase_if(names_, [&](const auto& known) { return !target.partitions.contains(known.first); });
  if (held.number > 0 && resolved.partitions == held.partitions) {
    if (resolved.number != held.number) membership_.acknowledge(std::move(resolved));
    return nullptr;
  }
  // A deleted topic and its successor have one name.
  std::ranges::sort(partitions);
  partitions.erase(std::unique(partitions.begin(), partitions.end()), partitions.end());
  Partitions revoked = without(context_.subscriptions.assignment(), partitions);
  for (const protocol::TopicPartition& partition : revoked)
    context_.subscriptions.state(partition).being_revoked = true;

  // librdkafka commits as it lets go of partitions; Java before every change.
  std::deque steps{Step::revoke, Step::assign, Step::acknowledge};
  if (config_.auto_commit && !config_.has(Rule::librdkafka)) steps.push_front(Step::commit);
  if (config_.auto_commit && config_.has(Rule::librdkafka) && !revoked.empty())
    steps.insert(steps.begin() + 1, Step::commit);
  return std::make_shared<Reconciliation>(
      Reconciliation{membership_.term(), std::move(resolved), std::move(partitions), std::move(revoked),
                     context_.network.call_deadline(config_.max_poll_interval), std::move(steps)});
}

// False if it has to wait.
bool ConsumerProtocol::take_step(Reconciliation& reconciliation) {
  const Step step = reconciliation.steps.front();
  if (step == Step::commit && !commit_positions(reconciliation)) return false;
  reconciliation.steps.pop_front();
  Subscriptions& subscriptions = context_.subscriptions;
  switch (step) {
    case Step::commit: break;
    case Step::revoke:
      if (listener_.on_revoked && !reconciliation.revoked.empty()) listener_.on_revoked(reconciliation.revoked);
      break;
    case Step::assign: {
      const Partitions added = without(reconciliation.partitions, subscriptions.assignment());
      subscriptions.assign(reconciliation.partitions);
      if (!reconciliation.revoked.empty()) committer_.forget_fetch();
      if (listener_.on_assigned) listener_.on_assigned(added);
      break;
    }
    case Step::acknowledge:
      if (!config_.has(Rule::librdkafka)) committer_.restart_interval();
      membership_.acknowledge(std::move(reconciliation.resolved));
      reconciliation_.reset();
      break;
  }
  return true;
}

// Returns whether the commit is behind it, well or badly. A stale epoch is worth another try: a heartbeat mends it.
bool ConsumerProtocol::commit_positions(Reconciliation& reconciliation) {
  if (commit_backoff_.armed()) return false;
  std::shared_ptr<const Commit>& commit = reconciliation.commit;
  if (!commit) commit = committer_.commit_async(context_.subscriptions.consumed(), nullptr);
  if (!commit->done) return false;
  if (!commit->error || context_.network.expired(reconciliation.commit_deadline)) return true;
  const ErrorCode error = commit->error->code();
  const bool may_pass = protocol::is_retriable(error) || error == ErrorCode::stale_member_epoch;
  if (!may_pass || error == ErrorCode::unknown_topic_or_partition) return true;
  commit.reset();
  commit_backoff_.arm(config_.retry_backoff.delay(reconciliation.failed_commits++, context_.host.random()));
  return false;
}

void ConsumerProtocol::leave() {
  reconciliation_.reset();
  try {
    give_up(context_, listener_, context_.subscriptions.assignment(), !membership_.is_active());
  } catch (const std::exception&) {
    // Or the coordinator would keep partitions with a member that no longer reads them.
    membership_.leave();
    context_.subscriptions.set_topics(Subscriptions::Kind::none, {});
    throw;
  }
  membership_.leave();
}

// Java asks in any case, without an epoch if it has none.
std::optional<ClientError> ConsumerProtocol::commit_refusal() const {
  if (config_.has(Rule::librdkafka) && membership_.epoch() == 0) return no_longer_member();
  return std::nullopt;
}

// Only a heartbeat's answer ends a membership.
ClientError ConsumerProtocol::hear_refusal(ErrorCode error, int64_t /*sent_in_term*/) {
  if (error == ErrorCode::unknown_member_id || error == ErrorCode::stale_member_epoch) hasten_librdkafka();
  return error == ErrorCode::unknown_member_id ? no_longer_member() : ClientError{error};
}

// Java leaves its news, and its doubts, to the next heartbeat that is due.
void ConsumerProtocol::hasten_librdkafka() {
  if (config_.has(Rule::librdkafka)) membership_.hasten();
}

}  // namespace klamm::clients
