#include "broker/replication/fetch_session.h"

#include <algorithm>

#include "broker/remote/remote_fetch.h"
#include "broker/replication/replica_manager.h"

namespace klamm::broker {
namespace {

using protocol::FetchRequest;
using protocol::FetchResponse;

template <class Entries>
auto position_of(Entries& entries, PartitionIndex index) {
  return std::partition_point(entries.begin(), entries.end(),
                              [index](const auto& entry) { return entry->fetch.partition < index; });
}

}  // namespace

FetchSession::Entry::~Entry() {
  if (partition) partition->unwatch(*this, session.source_);
}

void FetchSession::Entry::on_change(PartitionChange change) {
  const bool is_follower = session.source_.is_follower();
  if (change == PartitionChange::log_end && !is_follower) return;
  session.mark_due(*this);
  // A follower hears of a new high watermark only with the next records, or when its wait runs out.
  const bool can_end_wait =
      change == PartitionChange::high_watermark ? !is_follower : change != PartitionChange::details;
  if (can_end_wait) session.changed_.notify();
}

FetchSession::FetchSession(Broker& broker, bool uses_topic_ids)
    : broker_(broker), uses_topic_ids_(uses_topic_ids), changed_(broker.host) {}

void FetchSession::update(const FetchRequest& request, NodeId replica_id, bool may_read_followers) {
  // A session stays with whoever opened it.
  if (topics_.empty()) source_.replica_id = replica_id;
  const Isolation isolation = source_.is_follower() ? Isolation::log_end : consumer_isolation(request.isolation_level);
  source_.may_read_followers = may_read_followers && !source_.is_follower();
  if (source_.may_read_followers && request.rack_id != rack_) {
    rack_ = request.rack_id;
    mark_all_due();
  }
  if (isolation != isolation_ || request.replica_state.replica_epoch != source_.broker_epoch) mark_all_due();
  isolation_ = isolation;
  source_.broker_epoch = request.replica_state.replica_epoch;

  for (const FetchRequest::Topic& named : request.topics) {
    Topic& topic = topic_for(named.topic, named.topic_id);
    for (const FetchRequest::Partition& fetch : named.partitions) put(topic, fetch);
  }
  for (const FetchRequest::ForgottenTopic& named : request.forgotten_topics_data) {
    Topic& topic = topic_for(named.topic, named.topic_id);
    for (const PartitionIndex index : named.partitions) forget(topic, index);
  }
  // Last, so that this fetch counts only for the idle partitions that it left alone.
  source_.last_fetch = broker_.host.pulse_now();
}

FetchSession::Topic& FetchSession::topic_for(const std::string& name, const Uuid& id) {
  for (Topic& topic : topics_) {
    if (uses_topic_ids_ ? topic.id == id : topic.name == name) return topic;
  }
  return topics_.emplace_back(Topic{name, id});
}

void FetchSession::put(Topic& topic, const FetchRequest::Partition& fetch) {
  auto position = position_of(topic.entries, fetch.partition);
  if (position == topic.entries.end() || (*position)->fetch.partition != fetch.partition) {
    position = topic.entries.insert(position, std::make_unique<Entry>(*this, topic));
    (*position)->turn = next_turn_++;
    ++size_;
  }
  Entry& entry = **position;
  if (entry.partition && source_.is_follower()) entry.partition->end_idling(source_);
  entry.fetch = fetch;
  mark_due(entry);
}

void FetchSession::forget(Topic& topic, PartitionIndex index) {
  const auto position = position_of(topic.entries, index);
  if (position == topic.entries.end() || (*position)->fetch.partition != index) return;
  if ((*position)->is_due) std::erase(due_, position->get());
  topic.entries.erase(position);
  --size_;
}

void FetchSession::mark_due(Entry& entry) {
  if (!std::exchange(entry.is_due, true)) due_.push_back(&entry);
}

void FetchSession::mark_all_due() {
  for (Topic& topic : topics_) {
    for (const auto& entry : topic.entries) mark_due(*entry);
  }
}

void FetchSession::check(Entry& entry) {
  entry.read_replica = protocol::no_node;
  if (entry.partition && entry.partition->role() == Partition::Role::deleted) {
    std::exchange(entry.partition, nullptr)->unwatch(entry, source_);
  }
  if (!entry.partition) {
    const ReplicaManager& replicas = *broker_.replicas;
    const KnownTopic* topic = uses_topic_ids_ ? replicas.topic(entry.topic.id) : replicas.topic(entry.topic.name);
    entry.partition = topic ? topic->partition(entry.fetch.partition) : nullptr;
    if (!entry.partition) {
      const ErrorCode unknown = uses_topic_ids_ ? ErrorCode::unknown_topic_id : ErrorCode::unknown_topic_or_partition;
      entry.check = {topic ? topic->error_for(entry.fetch.partition) : unknown};
      return;
    }
    entry.partition->watch(entry);
  }
  entry.check = entry.partition->check_fetch(source_, entry.fetch);
  if (!rack_.empty() && entry.check.passed())
    entry.read_replica = entry.partition->preferred_read_replica(rack_, entry.fetch.fetch_offset);
}

void FetchSession::await_data(int32_t min_bytes, sim::Duration max_wait) {
  // By index: recording progress can make more entries due.
  for (size_t next = 0; next < due_.size(); ++next) {
    Entry& entry = *due_[next];
    check(entry);
    if (entry.partition && source_.is_follower()) entry.partition->record_fetch(source_, entry.fetch, entry.check);
  }
  if (empty()) return;
  const auto is_sent_away = [](const Entry* entry) { return entry->read_replica != protocol::no_node; };
  if (!rack_.empty() && broker_.has(protocol::Rule::read_replica_named_at_once) &&
      std::ranges::any_of(due_, is_sent_away))
    return;

  const sim::PulseInstant give_up_at = source_.last_fetch + max_wait;
  while (!has_enough(min_bytes)) {
    const sim::Duration left = give_up_at - broker_.host.pulse_now();
    if (left <= sim::Duration{0}) return;
    changed_.wait_for(left, sim::TimerKind::background);
    for (Entry* entry : due_) check(*entry);
  }
}

bool FetchSession::is_in_store(const Entry& entry) {
  return entry.check.passed() && entry.read_replica == protocol::no_node &&
         entry.fetch.fetch_offset < entry.partition->log()->local_log_start_offset();
}

bool FetchSession::has_enough(int32_t min_bytes) const {
  int64_t bytes = 0;
  for (const Entry* entry : due_) {
    if (!entry->check.passed()) return true;
    if (entry->read_replica != protocol::no_node) continue;
    Log& log = *entry->partition->log();
    if (entry->fetch.fetch_offset >= log.end_offset(isolation_)) continue;
    if (is_in_store(*entry)) {
      if (entry->fetch.partition_max_bytes > 0) return true;
      continue;
    }
    if (min_bytes <= 1) return true;
    const int64_t readable = log.readable_bytes(entry->fetch.fetch_offset, isolation_);
    if (readable == unlimited) return true;
    bytes += std::min<int64_t>(readable, entry->fetch.partition_max_bytes);
  }
  return bytes >= min_bytes;
}

void FetchSession::read(int64_t max_bytes, FetchResponse& response, RemoteFetch& remote) {
  if (due_.empty()) return;
  std::sort(due_.begin(), due_.end(), [](const Entry* left, const Entry* right) { return left->turn < right->turn; });
  const Topic* open_topic = nullptr;
  bool has_records = false;
  for (Entry* entry : due_) {
    const bool is_remote =
        is_in_store(*entry) && entry->fetch.fetch_offset < entry->partition->log()->end_offset(isolation_);
    FetchResponse::Partition answer = read(*entry, max_bytes, !has_records);
    if (!answer.records.empty()) {
      has_records = true;
      max_bytes = std::max<int64_t>(0, max_bytes - static_cast<int64_t>(answer.records.size()));
      entry->turn = next_turn_++;
    } else if (!is_remote && entry->check.passed() && entry->read_replica == protocol::no_node &&
               answer.high_watermark == entry->sent_high_watermark &&
               answer.log_start_offset == entry->sent_log_start) {
      continue;
    }
    entry->sent_high_watermark = answer.high_watermark;
    entry->sent_log_start = answer.log_start_offset;
    if (open_topic != &entry->topic) {
      open_topic = &entry->topic;
      response.responses.push_back({open_topic->name, open_topic->id});
    }
    response.responses.back().partitions.push_back(std::move(answer));
    if (!is_remote) continue;
    const int64_t limit = std::min<int64_t>(max_bytes, entry->fetch.partition_max_bytes);
    if (!remote.add(broker_, response, *entry->partition, entry->fetch.fetch_offset, limit, isolation_, !has_records))
      continue;
    entry->turn = next_turn_++;
    // The store's answer may fail the partition, which must then be named again.
    entry->sent_high_watermark = protocol::no_offset;
    if (!broker_.has(protocol::Rule::remote_fetch_reads_all_partitions)) continue;
    has_records = true;
    max_bytes -= limit;
  }
  std::erase_if(due_, [this](Entry* entry) {
    entry->is_due = !may_rest(*entry);
    return !entry->is_due;
  });
}

FetchResponse::Partition FetchSession::read(Entry& entry, int64_t max_bytes, bool is_first_with_records) const {
  FetchResponse::Partition answer{.partition_index = entry.fetch.partition, .high_watermark = protocol::no_offset};
  Log* log = entry.check.error == ErrorCode::none ? entry.partition->log() : nullptr;
  answer.preferred_read_replica = entry.read_replica;
  if (entry.check.passed() && entry.read_replica == protocol::no_node &&
      entry.fetch.fetch_offset < log->end_offset(isolation_) && !is_in_store(entry)) {
    const bool batches_come_whole = broker_.has(protocol::Rule::first_batch_comes_whole);
    ReadResult result =
        log->read(entry.fetch.fetch_offset, std::min<int64_t>(max_bytes, entry.fetch.partition_max_bytes), isolation_,
                  batches_come_whole && is_first_with_records);
    entry.check.error = result.error;
    // Before KIP-74 the fetcher got the useless front of a batch that was too large, again and again.
    if (!result.first_batch_incomplete || !batches_come_whole) answer.records = std::move(result.records);
    if (isolation_ == Isolation::last_stable_offset) answer.aborted_transactions = on_wire(result.aborted);
  }
  answer.error_code = entry.check.error;
  if (answer.error_code == ErrorCode::offset_moved_to_tiered_storage) {
    answer.high_watermark = entry.partition->log()->high_watermark();
    answer.log_start_offset = entry.partition->log()->log_start_offset();
  }
  if (answer.error_code != ErrorCode::none) return answer;
  answer.high_watermark = log->high_watermark();
  answer.last_stable_offset = log->last_stable_offset();
  answer.log_start_offset = log->log_start_offset();
  answer.diverging_epoch = {entry.check.divergence.epoch, entry.check.divergence.end_offset};
  return answer;
}

// Whether another fetch at the same offset would find nothing and change nothing.
bool FetchSession::may_rest(Entry& entry) {
  if (!entry.check.passed() || entry.fetch.fetch_offset < entry.partition->log()->end_offset(isolation_)) return false;
  // The leader's choice of a follower changes without a word to the session.
  if (!rack_.empty() && entry.partition->may_send_consumers_away()) return false;
  return !source_.is_follower() || entry.partition->begin_idling(source_);
}

}  // namespace klamm::broker
