#include "check/brokers/quorum_watch.h"

#include <algorithm>

#include "protocol/records/control.h"
#include "protocol/records/record.h"

namespace klamm::brokers {
namespace {

// -1 unless the batch announces a new leader of the quorum.
int32_t leader_announced_by(protocol::BatchView batch) {
  if (!batch.is_control()) return -1;
  for (const protocol::RecordView& record : protocol::Records{batch}) {
    protocol::Reader key{sim::Bytes::copy_of(record.key.value_or(""))};
    protocol::Reader value{sim::Bytes::copy_of(record.value.value_or(""))};
    key.int16();
    if (static_cast<protocol::ControlType>(key.int16()) != protocol::ControlType::leader_change) continue;
    value.int16();
    return value.int32();
  }
  return -1;
}

protocol::Uuid read_uuid(protocol::Reader& reader) { return {reader.integer<uint64_t>(), reader.integer<uint64_t>()}; }

}  // namespace

void QuorumWatch::started(const WatchedNode& node) {
  voters_.insert_or_assign(node.host.id(), Voter{{*node.layout.quorum_disk, std::string{topic} + "-0"}});
}

void QuorumWatch::file_changed(const WatchedNode& node, const FileTouch& touch) {
  if (touch.error != 0 || !touch.path.ends_with(".log")) return;
  Voter& voter = voters_.at(node.host.id());
  for (const protocol::BatchView batch : voter.tail.look().appended) {
    if (batch.leader_epoch() == voter.led_epoch) continue;
    voter.led_epoch = -1;
    // One that has lost its log copies its own old announcements too.
    const bool is_copy = majority_ > 1 && batch.leader_epoch() <= latest_epoch_;
    if (!is_copy && leader_announced_by(batch) == node.layout.id) take_over(node, voter, batch);
  }
  if (!touch.is_sync || voter.led_epoch < 0) return;
  voter.reached[NodeId::of(node.layout.id)] = voter.tail.end();
  count_votes(node, voter);
}

void QuorumWatch::take_over(const WatchedNode& node, Voter& voter, protocol::BatchView batch) {
  if (batch.leader_epoch() <= latest_epoch_) {
    decisions_.forget_all();
    committed_ = 0;
  }
  voter.led_epoch = latest_epoch_ = batch.leader_epoch();
  voter.elected_at = batch.base_offset();
  voter.read_to = std::min(committed_, voter.elected_at);
  voter.reached.clear();
  watched_.emit(node, events::ControllerElected{watched_.cluster, node.layout.id, voter.led_epoch});
}

void QuorumWatch::hear(const WatchedNode& node, const protocol::FetchRequest& request) {
  Voter& voter = voters_.at(node.host.id());
  const NodeId from = request.replica_id >= 0 ? request.replica_id : request.replica_state.replica_id;
  const auto is_that_voter = [&](const auto& each) {
    return each.second.layout.id == from && each.second.layout.quorum_disk != nullptr;
  };
  if (voter.led_epoch < 0 || std::ranges::none_of(watched_.nodes, is_that_voter)) return;
  const auto& asked = request.topics.at(0).partitions.at(0);
  if (asked.current_leader_epoch != voter.led_epoch || asked.last_fetched_epoch != voter.led_epoch) return;
  voter.reached[from] = asked.fetch_offset;
  count_votes(node, voter);
}

// A lone voter serves what it has yet to sync.
void QuorumWatch::answer(const WatchedNode& node, const protocol::FetchResponse& response) {
  Voter& voter = voters_.at(node.host.id());
  if (voter.led_epoch < 0 || response.responses.empty()) return;
  const auto& told = response.responses.front().partitions.at(0);
  if (told.error_code == ErrorCode::none && told.high_watermark > voter.elected_at)
    commit(node, voter, told.high_watermark);
}

// It also acts on it, so a leader can hear that its ISR has shrunk before any fetch or sync shows that.
void QuorumWatch::answer(const WatchedNode& node) {
  Voter& voter = voters_.at(node.host.id());
  if (majority_ == 1 && voter.led_epoch >= 0) commit(node, voter, voter.tail.end());
}

void QuorumWatch::count_votes(const WatchedNode& node, Voter& voter) {
  std::vector<Offset> ends;
  ends.reserve(voter.reached.size());
  for (const auto& [id, end] : voter.reached) ends.push_back(end);
  if (ends.size() < majority_) return;
  std::ranges::sort(ends, std::greater{});
  if (ends[majority_ - 1] > voter.elected_at) commit(node, voter, ends[majority_ - 1]);
}

void QuorumWatch::commit(const WatchedNode& node, Voter& voter, Offset end) {
  if (end <= voter.read_to) return;
  voter.tail.for_each_batch(std::exchange(voter.read_to, end), [&](protocol::BatchView batch) {
    if (batch.next_offset() > end) return;
    const uint64_t events_before = watched_.world.event_count();
    if (batch.base_offset() >= committed_ && !batch.is_control()) {
      for (const protocol::RecordView& record : protocol::Records{batch}) apply(node, record.value.value_or(""));
    }
    // An idle quorum writes twice a second, which must not keep `skip` from jumping.
    if (batch.is_control() || watched_.world.event_count() != events_before) {
      watched_.emit(node, events::MetadataCommitted{watched_.cluster, batch.base_offset(), batch.next_offset(),
                                                    batch.leader_epoch()});
    }
  });
  committed_ = std::max(committed_, end);
}

void QuorumWatch::apply(const WatchedNode& node, std::string_view record) {
  using enum stored::MetadataType;
  using events::BrokerStanding;
  protocol::Reader reader{sim::Bytes::copy_of(record)};
  reader.unsigned_varint();  // the version of this framing
  const auto type = static_cast<stored::MetadataType>(reader.unsigned_varint());
  const auto version = static_cast<int16_t>(reader.unsigned_varint());
  const auto stands = [&](BrokerStanding standing) {
    decisions_.set_standing(node, NodeId::of(reader.int32()), standing);
  };
  switch (type) {
    case register_broker: return stands(BrokerStanding::registered_fenced);
    case unregister_broker:
    case fence_broker: return stands(BrokerStanding::fenced);
    case unfence_broker: return stands(BrokerStanding::unfenced);
    case register_controller: return decisions_.register_controller(node, NodeId::of(reader.int32()));
    case feature_level: {
      const std::string_view name = reader.raw(reader.unsigned_varint() - 1);
      return decisions_.set_feature(node, name, reader.int16());
    }
    case broker_change: {
      const auto change = protocol::decode<stored::BrokerChange>(reader, version);
      if (change.shuts_down > 0) decisions_.set_standing(node, change.broker, BrokerStanding::shutting_down);
      if (change.fenced != 0)
        decisions_.set_standing(node, change.broker,
                                change.fenced > 0 ? BrokerStanding::fenced : BrokerStanding::unfenced);
      return;
    }
    case stored::MetadataType::topic: {
      const auto made = protocol::decode<stored::Topic>(reader, version);
      return decisions_.add_topic(node, made.name, made.id);
    }
    case remove_topic: return decisions_.remove_topic(node, watched_.topic_of("", read_uuid(reader)));
    case partition: {
      const auto made = protocol::decode<stored::Partition>(reader, version);
      return decisions_.set_partition(node, {watched_.topic_of("", made.topic_id), made.index},
                                      {made.replicas, made.isr, made.eligible, made.last_known_eligible, made.leader,
                                       made.leader_epoch, made.partition_epoch});
    }
    case partition_change: return change_partition(node, protocol::decode<stored::PartitionChange>(reader, version));
    case config: return change_config(node, protocol::decode<stored::Config>(reader, version));
    case clear_eligible: {
      const std::string_view only = reader.raw(reader.unsigned_varint() - 1);
      for (auto& [name, cleared] : watched_.topics) {
        if (!only.empty() && only != name) continue;
        for (auto& [index, state] : cleared.partitions) state.eligible = state.last_known_eligible = {};
      }
    }
  }
}

void QuorumWatch::change_partition(const WatchedNode& node, const stored::PartitionChange& change) {
  const TopicPartition partition{watched_.topic_of("", change.topic_id), change.index};
  const DecidedPartition* known = watched_.decided(partition);
  if (known == nullptr) return;
  const bool has_new_epoch = change.leader != stored::PartitionChange::same_leader;
  decisions_.set_partition(
      node, partition,
      {change.replicas.value_or(known->replicas), change.isr.value_or(known->isr),
       change.eligible.value_or(known->eligible), change.last_known_eligible.value_or(known->last_known_eligible),
       has_new_epoch ? change.leader : known->leader, known->leader_epoch + (has_new_epoch ? 1 : 0),
       known->partition_epoch + 1});
}

void QuorumWatch::change_config(const WatchedNode& node, const stored::Config& change) {
  const bool is_default = change.resource_type == stored::Config::of_broker && change.resource.empty();
  if (change.resource_type != stored::Config::of_topic && !is_default) return;
  StatedConfig config = watched_.configs[change.resource];
  if (change.value) {
    config[change.name] = *change.value;
  } else {
    config.erase(change.name);
  }
  decisions_.set_config(node, change.resource, config);
}

}  // namespace klamm::brokers
