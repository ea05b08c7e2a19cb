#include "check/brokers/data_watch.h"

#include <algorithm>
#include <ranges>

#include "protocol/events/log.h"
#include "protocol/messages/delete_records.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/offset_for_leader_epoch.h"
#include "protocol/messages/produce.h"
#include "protocol/messages/write_txn_markers.h"
#include "protocol/records/record.h"

namespace klamm::brokers {
namespace {

using protocol::ApiKey;
using protocol::BatchView;

// A leader that stamps its own time on a batch, or compresses it anew, changes its checksum.
bool has_same_records(BatchView left, BatchView right) {
  if (left.record_count() != right.record_count() || left.producer_id() != right.producer_id() ||
      left.base_sequence() != right.base_sequence())
    return false;
  protocol::Records others{right};
  for (const protocol::RecordView& record : protocol::Records{left}) {
    const protocol::RecordView* other = others.next();
    if (other == nullptr || record.key != other->key || record.value != other->value) return false;
  }
  return true;
}

}  // namespace

void DataWatch::hear(WatchedNode& node, const Exchange& exchange) {
  std::vector<Offer>& offers = offered_[node.host.id()];
  std::erase_if(offers, [&](const Offer& offer) { return offer.connection == exchange.link.connection; });
  if (exchange.header.api == ApiKey::produce) {
    for (const auto& topic : exchange.request<protocol::ProduceRequest>().topic_data) {
      for (const auto& data : topic.partition_data) {
        if (protocol::whole_batch_size(data.records.span()) == 0) continue;
        offers.push_back({exchange.link.connection,
                          exchange.header.correlation_id,
                          {watched_.topic_of(topic.name, topic.topic_id), data.index},
                          data.records});
      }
    }
  } else if (exchange.header.api == ApiKey::delete_records) {
    for (const auto& topic : exchange.request<protocol::DeleteRecordsRequest>().topics) {
      for (const auto& cut : topic.partitions) {
        Replica* replica = replicas_.led(node, {topic.name, cut.partition_index});
        if (replica != nullptr) replica->is_asked_to_delete = true;
      }
    }
  }
}

DataWatch::Offer* DataWatch::offer_of(const WatchedNode& node, const Replica& replica, BatchView stored) {
  for (const bool by_checksum : {true, false}) {
    for (Offer& offer : offered_[node.host.id()] | std::views::reverse) {
      if (offer.is_stored || offer.partition != replica.partition) continue;
      const BatchView offered{offer.bytes.data()};
      if (by_checksum ? offered.crc() == stored.crc() : has_same_records(offered, stored)) return &offer;
    }
  }
  return nullptr;
}

void DataWatch::appended(WatchedNode& node, Replica& replica, BatchView batch) {
  Offer* offer = batch.is_control() ? nullptr : offer_of(node, replica, batch);
  if (offer == nullptr) return;
  offer->is_stored = true;
  // Nothing shows that a broker has forgotten a producer, so the checker is told how long it may have seemed idle.
  constexpr int64_t least_idle_ms = 1000;
  const auto last = replica.last_writes.find(batch.producer_id());
  if (last != replica.last_writes.end() && node.latest_calendar - last->second >= least_idle_ms)
    watched_.emit(node,
                  events::ProducerExpired{replica.name, batch.producer_id(), node.latest_calendar - last->second});
  watched_.emit(node, events::BatchAccepted{replica.name, batch.base_offset(), batch.record_count(),
                                            batch.leader_epoch(), offer->connection, offer->correlation_id,
                                            batch.producer_id(), batch.producer_epoch(), batch.base_sequence()});
}

void DataWatch::answer(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
  switch (exchange.header.api) {
    case ApiKey::produce: return answer_produce(node, exchange, body);
    case ApiKey::list_offsets: return answer_list_offsets(node, exchange, body);
    case ApiKey::write_txn_markers: return answer_markers(node, exchange, body);
    case ApiKey::delete_records:
      for (const auto& topic : exchange.read<protocol::DeleteRecordsResponse>(body).topics) {
        for (const auto& cut : topic.partitions) {
          Replica* replica = replicas_.led(node, {topic.name, cut.partition_index});
          if (replica == nullptr) continue;
          replicas_.raise_start(node, *replica, cut.low_watermark);
          replica->is_asked_to_delete = false;
        }
      }
      return;
    default: return;
  }
}

void DataWatch::answer_produce(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
  std::vector<Offer>& offers = offered_[node.host.id()];
  const bool waited_for_isr = exchange.request<protocol::ProduceRequest>().acks == -1;
  for (const auto& topic : exchange.read<protocol::ProduceResponse>(body).responses) {
    for (const auto& told : topic.partition_responses) {
      const TopicPartition partition{watched_.topic_of(topic.name, topic.topic_id), told.index};
      const auto offer = std::ranges::find_if(offers, [&](const Offer& each) {
        return each.connection == exchange.link.connection && each.partition == partition;
      });
      Replica* replica = replicas_.led(node, partition);
      if (replica == nullptr || offer == offers.end()) continue;
      const BatchView batch{offer->bytes.data()};
      const bool is_taken = told.error_code == ErrorCode::none;
      if (!offer->is_stored && batch.has_producer_id() &&
          (is_taken || told.error_code == ErrorCode::out_of_order_sequence_number)) {
        watched_.emit(node, events::SequenceNotNext{replica->name, batch.producer_id(), batch.producer_epoch(),
                                                    batch.base_sequence(), batch.record_count(),
                                                    is_taken ? told.base_offset : protocol::no_offset});
      }
      if (is_taken && waited_for_isr)
        replicas_.raise_high_watermark(node, *replica, told.base_offset + batch.record_count());
    }
  }
  std::erase_if(offers, [&](const Offer& offer) { return offer.connection == exchange.link.connection; });
}

void DataWatch::answer_list_offsets(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
  using protocol::ListOffsetsRequest;
  const auto request = exchange.request<ListOffsetsRequest>();
  std::map<TopicPartition, protocol::Timestamp> asked;
  for (const auto& topic : request.topics) {
    for (const auto& each : topic.partitions) asked[{topic.name, each.partition_index}] = each.timestamp;
  }
  for (const auto& topic : exchange.read<protocol::ListOffsetsResponse>(body).topics) {
    for (const auto& told : topic.partitions) {
      const TopicPartition partition{topic.name, told.partition_index};
      Replica* replica = replicas_.led(node, partition);
      if (replica == nullptr || told.error_code != ErrorCode::none) continue;
      if (asked[partition] == ListOffsetsRequest::earliest) replicas_.raise_start(node, *replica, told.offset);
      // A follower is told the log's end.
      if (asked[partition] != ListOffsetsRequest::latest || request.replica_id != -1 || request.isolation_level != 0)
        continue;
      replicas_.raise_high_watermark(node, *replica, told.offset);
      // Of two requests that overlap, either may have been served first.
      if (std::exchange(end_served_at_[partition], watched_.world.event_count() + 1) <= exchange.events_before)
        watched_.emit(node, events::EndOffsetServed{replica->name, told.offset, replica->led_epoch});
    }
  }
}

void DataWatch::answer_markers(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
  for (const auto& marker : exchange.read<protocol::WriteTxnMarkersResponse>(body).markers) {
    for (const auto& topic : marker.topics) {
      for (const auto& told : topic.partitions) {
        Replica* replica = replicas_.led(node, {topic.name, told.partition_index});
        if (replica != nullptr && told.error_code == ErrorCode::none)
          replicas_.raise_high_watermark(node, *replica, replica->marked_to[marker.producer_id]);
      }
    }
  }
}

void DataWatch::answer(WatchedNode& node, const protocol::FetchResponse& response) {
  for (const auto& topic : response.responses) {
    for (const auto& told : topic.partitions) {
      Replica* replica = replicas_.led(node, {watched_.topic_of(topic.topic, topic.topic_id), told.partition_index});
      if (replica == nullptr || told.error_code != ErrorCode::none) continue;
      replicas_.raise_high_watermark(node, *replica, told.high_watermark, told.last_stable_offset);
      replicas_.raise_start(node, *replica, told.log_start_offset);
    }
  }
}

void DataWatch::follow(WatchedNode& node, const TopicPartition& partition, LeaderEpoch current_epoch) {
  Replica* replica = replicas_.open(node, partition);
  // A request may still leave that was made before the broker took over.
  if (replica != nullptr && current_epoch > replica->led_epoch) replica->leads = false;
  if (LeaderEpoch& highest = node.highest_epochs.try_emplace(partition, current_epoch).first->second;
      highest < current_epoch)
    highest = current_epoch;
}

void DataWatch::ask(WatchedNode& node, const Exchange& exchange) {
  if (exchange.header.api == ApiKey::fetch) {
    for (const auto& topic : exchange.request<protocol::FetchRequest>().topics) {
      for (const auto& asked : topic.partitions)
        follow(node, {watched_.topic_of(topic.topic, topic.topic_id), asked.partition}, asked.current_leader_epoch);
    }
  } else if (exchange.header.api == ApiKey::offset_for_leader_epoch) {
    for (const auto& topic : exchange.request<protocol::OffsetForLeaderEpochRequest>().topics) {
      for (const auto& asked : topic.partitions)
        follow(node, {topic.topic, asked.partition}, asked.current_leader_epoch);
    }
  }
}

void DataWatch::learn(WatchedNode& node, const protocol::FetchResponse& response) {
  for (const auto& topic : response.responses) {
    for (const auto& told : topic.partitions) {
      const auto known = node.replicas.find({watched_.topic_of(topic.topic, topic.topic_id), told.partition_index});
      if (known == node.replicas.end() || known->second.leads) continue;
      Replica& replica = known->second;
      replica.told_to_truncate = told.error_code == ErrorCode::offset_out_of_range
                                     ? events::TruncationReason::out_of_range
                                     : events::TruncationReason::diverging_epoch;
      if (told.error_code != ErrorCode::none || told.diverging_epoch.end_offset >= 0) continue;
      replica.told_high_watermark = told.high_watermark;
      replica.told_start = told.log_start_offset;
      node.unsettled.insert(replica.partition);
    }
  }
}

}  // namespace klamm::brokers
