#include "clients/consumer/consumer.h"

#include <algorithm>

#include "clients/consumer/classic_protocol.h"
#include "clients/consumer/consumer_protocol.h"
#include "clients/consumer/fetcher.h"
#include "clients/consumer/offset_lookup.h"
#include "protocol/messages/list_offsets.h"

namespace klamm::clients {

namespace events = protocol::events;
using events::PositionSource;
using protocol::ListOffsetsRequest;
using protocol::Offset;
using protocol::Rule;
using protocol::TopicPartition;
using Kind = Subscriptions::Kind;

namespace {

std::unique_ptr<GroupProtocol> make_group_protocol(ConsumerContext& context, CoordinatorLink& coordinator) {
  if (context.config.consumer_protocol) return std::make_unique<ConsumerProtocol>(context, coordinator);
  return std::make_unique<ClassicProtocol>(context, coordinator);
}

}  // namespace

struct Consumer::Parts : ConsumerContext {
  Parts(sim::Host& own_host, const ClientConfig& client_config, RecordDecoder decoder)
      : ConsumerContext(own_host, client_config), fetcher(*this, std::move(decoder)) {}

  Deadline api_deadline() const { return network.call_deadline(config.api_timeout); }
  void require_group() const;
  void run_in_background();
  void poll(sim::Duration timeout, std::vector<ConsumerRecord>& records);
  Deadline end_of_turn(const Deadline& deadline) const;
  bool tend_group(const Deadline& deadline);
  bool update_positions(const Deadline& deadline);
  bool poll_for_records(const Deadline& deadline, std::vector<ConsumerRecord>& records);

  Fetcher fetcher;
  OffsetLookup offsets{*this};
  CoordinatorLink coordinator{*this, [this](bool found) {
                                if (found) group->note_coordinator_found();
                                committer.note_lookup(found);
                              }};
  const std::unique_ptr<GroupProtocol> group = make_group_protocol(*this, coordinator);
  Committer& committer = group->committer();
  bool closing = false;
  sim::Task background = host.spawn([this] { run_in_background(); });
};

void Consumer::Parts::require_group() const {
  if (config.group_id.empty()) throw ClientError(Failure::config, "subscribing and committing need a group.id");
}

void Consumer::Parts::run_in_background() {
  for (;;) {
    group->tend();
    if (config.has(Rule::librdkafka) && !closing) committer.auto_commit_if_due();
    if ((config.has(Rule::librdkafka) || config.consumer_protocol) && committer.awaits_coordinator())
      coordinator.look_up();
    network.serve();
  }
}

void Consumer::Parts::poll(sim::Duration timeout, std::vector<ConsumerRecord>& records) {
  const Deadline deadline = network.poll_deadline(timeout);
  // Before KIP-266 the timeout bounds only the wait for records.
  const bool bounds_all = config.has(Rule::consumer_api_timeout);
  do {
    const Deadline turn = end_of_turn(deadline);
    const Deadline group_deadline = bounds_all ? turn : network.poll_deadline(sim::forever);
    const bool ready = tend_group(group_deadline) && update_positions(group_deadline);
    if (!ready && !config.has(Rule::records_during_rebalance)) return;
    if (poll_for_records(turn, records)) {
      // The next fetch travels while the application works.
      fetcher.send();
      return;
    }
  } while (!network.expired(deadline));
}

// Each turn of a long poll renews max.poll.interval.ms. Under the classic protocol, the answers to heartbeats end a
// turn often enough.
Deadline Consumer::Parts::end_of_turn(const Deadline& deadline) const {
  if (!config.consumer_protocol) return deadline;
  return {std::min(deadline.at, network.poll_deadline(config.max_poll_interval / 2).at), true};
}

// Returns whether the consumer has its partitions.
bool Consumer::Parts::tend_group(const Deadline& deadline) {
  committer.run_callbacks();
  if (subscriptions.kind() == Kind::by_group && !group->advance(deadline)) return false;
  if (!config.has(Rule::librdkafka)) committer.auto_commit_if_due();
  return true;
}

// Returns false if the committed offsets did not come in time. Resets and checks go on in the background.
bool Consumer::Parts::update_positions(const Deadline& deadline) {
  offsets.validate_positions();
  if (subscriptions.has_all_positions()) return true;
  Partitions unplaced = subscriptions.assignment();
  std::erase_if(unplaced,
                [&](const auto& id) { return subscriptions.state(id).phase != Reading::Phase::initializing; });
  if (!unplaced.empty() && !config.group_id.empty()) {
    const auto committed = committer.fetch(unplaced, deadline);
    if (!committed) return false;
    for (const PartitionOffset& offset : *committed) {
      PartitionState& partition = subscriptions.state(offset.partition);
      if (partition.phase != Reading::Phase::initializing) continue;
      partition.committed = {offset.offset, offset.leader_epoch};
      subscriptions.seek(partition, partition.committed, PositionSource::committed);
    }
    offsets.validate_positions();
  }
  for (PartitionState* partition : subscriptions.assigned()) {
    if (partition->phase == Reading::Phase::initializing &&
        !subscriptions.request_auto_reset(*partition, PositionSource::no_committed_offset)) {
      throw ClientError(Failure::no_offset_for_partition,
                        protocol::to_string(partition->id) + " has no committed offset, and auto.offset.reset is none");
    }
  }
  offsets.reset_positions();
  return true;
}

// Returns whether `poll` has something to report.
bool Consumer::Parts::poll_for_records(const Deadline& deadline, std::vector<ConsumerRecord>& records) {
  const auto collect = [&] {
    const bool moved = fetcher.collect(records);
    return !records.empty() || (moved && config.has(Rule::poll_returns_when_position_moves));
  };
  // It may have been dropped while it waited for its committed offsets.
  if (config.consumer_protocol && group->holds_back_records()) return false;
  const bool had_all_positions = subscriptions.has_all_positions();
  if (collect()) return true;
  sim::Duration wait = fetcher.send();
  if (!subscriptions.has_all_positions()) {
    // A position that has only just been lost is seen to at once.
    if (had_all_positions) return false;
    wait = std::min(wait, config.retry_backoff.initial);
  }
  if (!fetcher.has_data()) network.await_news(deadline, wait);
  return !group->holds_back_records() && collect();
}

Consumer::Consumer(sim::Host& host, const ClientConfig& config, RecordDecoder decoder)
    : parts_(std::make_unique<Parts>(host, config, std::move(decoder))) {
  const ConsumerConfig& own = parts_->config;
  const sim::Name group =
      own.group_id.empty() ? sim::Name::none : host.intern(events::scoped_name(config.cluster_id, own.group_id));
  host.emit(events::ConsumerStarted{parts_->id, parts_->network.client().client_name(), group, own.read_committed,
                                    own.auto_commit, own.offset_reset, sim::to_millis(own.session_timeout),
                                    sim::to_millis(own.max_poll_interval)});
}

Consumer::~Consumer() = default;

Consumer::Parts& Consumer::open() const {
  if (!parts_) throw ClientError(Failure::closed, "the consumer is closed");
  return *parts_;
}

void Consumer::subscribe(std::vector<std::string> topics, RebalanceListener listener) {
  Parts& parts = open();
  parts.require_group();
  if (topics.empty()) return unsubscribe();
  const std::vector<std::string> before = parts.subscriptions.topics();
  parts.subscriptions.set_topics(Kind::by_group, std::move(topics));
  parts.group->set_listener(std::move(listener));
  if (parts.subscriptions.topics() != before) parts.group->note_new_topics();
}

void Consumer::assign(const Partitions& partitions) {
  Parts& parts = open();
  if (partitions.empty()) return unsubscribe();
  std::vector<std::string> topics;
  for (const TopicPartition& partition : partitions) {
    if (partition.partition < 0) throw ClientError(Failure::unknown_partition, "partitions are numbered from 0");
    topics.push_back(partition.topic);
  }
  parts.subscriptions.set_topics(Kind::by_hand, std::move(topics));
  parts.committer.auto_commit_if_due();
  parts.subscriptions.assign(partitions);
}

void Consumer::unsubscribe() {
  Parts& parts = open();
  if (parts.subscriptions.kind() == Kind::by_group) parts.group->leave();
  parts.subscriptions.assign({});
  parts.subscriptions.watch_group_topics({});
  parts.subscriptions.set_topics(Kind::none, {});
}

Partitions Consumer::assignment() const { return open().subscriptions.assignment(); }

std::vector<ConsumerRecord> Consumer::poll(sim::Duration timeout) {
  Parts& parts = open();
  if (parts.subscriptions.kind() == Kind::none) {
    throw ClientError(Failure::illegal_state, "poll() needs a subscribe() or an assign() first");
  }
  std::vector<ConsumerRecord> records;
  parts.poll(std::max(timeout, shortest_wait), records);
  parts.network.end_poll();
  for (const ConsumerRecord& record : records) {
    parts.host.emit(events::RecordHanded{parts.id, record.partition_name, record.offset, record.leader_epoch,
                                         (parts.host.now() - record.fetched_at).count()});
  }
  return records;
}

void Consumer::wakeup() {
  if (parts_) parts_->network.wakeup();
}

void Consumer::commit_sync() { commit_sync(open().subscriptions.consumed()); }

void Consumer::commit_sync(const std::vector<PartitionOffset>& offsets) {
  Parts& parts = open();
  parts.require_group();
  if (const auto error = parts.committer.commit_sync(offsets, parts.api_deadline())) throw ClientError(*error);
}

void Consumer::commit_async(CommitCallback callback) {
  commit_async(open().subscriptions.consumed(), std::move(callback));
}

void Consumer::commit_async(std::vector<PartitionOffset> offsets, CommitCallback callback) {
  Parts& parts = open();
  parts.require_group();
  parts.committer.run_callbacks();
  parts.committer.commit_async(std::move(offsets), std::move(callback));
}

void Consumer::store_offset(const PartitionOffset& offset) {
  open().subscriptions.assigned_state(offset.partition).stored = {offset.offset, offset.leader_epoch};
}

std::optional<PartitionOffset> Consumer::committed(const TopicPartition& partition) {
  Parts& parts = open();
  parts.require_group();
  auto found = parts.committer.fetch({partition}, parts.api_deadline());
  if (!found) throw ClientError(Failure::timeout, "the coordinator did not name the committed offset in time");
  if (found->empty()) return std::nullopt;
  return std::move(found->front());
}

const GroupIdentity& Consumer::group_identity() const { return open().group->identity(); }

Offset Consumer::position(const TopicPartition& partition) {
  Parts& parts = open();
  const PartitionState& state = parts.subscriptions.assigned_state(partition);
  const Deadline deadline = parts.api_deadline();
  while (!state.has_valid_position()) {
    if (parts.network.expired(deadline)) {
      throw ClientError(Failure::timeout,
                        "the position in " + protocol::to_string(partition) + " was not found in time");
    }
    parts.update_positions(deadline);
    if (!state.has_valid_position()) parts.network.await_news(deadline, parts.config.retry_backoff.initial);
  }
  return state.position.offset;
}

void Consumer::seek(const PartitionOffset& to) {
  Subscriptions& subscriptions = open().subscriptions;
  if (to.offset < 0) throw ClientError(Failure::illegal_state, "cannot seek to a negative offset");
  subscriptions.seek(subscriptions.assigned_state(to.partition), {to.offset, to.leader_epoch}, PositionSource::seek);
}

void Consumer::seek_to_beginning(const TopicPartition& partition) {
  Subscriptions& subscriptions = open().subscriptions;
  subscriptions.request_reset(subscriptions.assigned_state(partition), ListOffsetsRequest::earliest,
                              PositionSource::seek);
}

void Consumer::seek_to_end(const TopicPartition& partition) {
  Subscriptions& subscriptions = open().subscriptions;
  subscriptions.request_reset(subscriptions.assigned_state(partition), ListOffsetsRequest::latest,
                              PositionSource::seek);
}

void Consumer::pause(const TopicPartition& partition) { open().subscriptions.assigned_state(partition).paused = true; }

void Consumer::resume(const TopicPartition& partition) {
  open().subscriptions.assigned_state(partition).paused = false;
}

int32_t Consumer::partition_count(std::string_view topic) {
  Parts& parts = open();
  TopicMetadata& known = parts.network.metadata().topic(topic);
  parts.network.metadata().use(known);
  if (!parts.network.await(parts.api_deadline(), [&] { return known.answered; })) {
    throw ClientError(Failure::timeout, "no broker described " + known.name + " in time");
  }
  return known.partitions.size();
}

Offset Consumer::beginning_offset(const TopicPartition& partition) {
  return offset_for_time(partition, ListOffsetsRequest::earliest).value_or(protocol::no_offset);
}

Offset Consumer::end_offset(const TopicPartition& partition) {
  return offset_for_time(partition, ListOffsetsRequest::latest).value_or(protocol::no_offset);
}

std::optional<Offset> Consumer::offset_for_time(const TopicPartition& partition, protocol::Timestamp time) {
  Parts& parts = open();
  const Offset offset = parts.offsets.offset_at(parts.subscriptions.state(partition), time, parts.api_deadline());
  return offset == protocol::no_offset ? std::nullopt : std::optional{offset};
}

void Consumer::close(sim::Duration timeout) {
  if (!parts_ || parts_->closing) return;
  Parts& parts = *parts_;
  parts.closing = true;
  const Deadline deadline = parts.network.call_deadline(std::min(timeout, parts.config.request_timeout));
  parts.committer.close(deadline);
  unsubscribe();
  parts.network.await(deadline, [&] { return !parts.coordinator.has_requests(); });
  parts.committer.run_callbacks();
  parts.fetcher.close(deadline);
  sim::Host& host = parts.host;
  const events::ConsumerClosed closed{parts.id};
  parts_.reset();
  host.emit(closed);
}

}  // namespace klamm::clients
