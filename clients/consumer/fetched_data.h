// One partition's part of a fetch response, read record by record. Java's CompletedFetch.
#pragma once

#include <optional>
#include <vector>

#include "clients/consumer/subscriptions.h"
#include "protocol/messages/fetch.h"
#include "protocol/records/record.h"

namespace klamm::clients {

// `storage` holds the bytes that `view` points into.
ConsumerRecord record_of(const PartitionState& partition, protocol::BatchView batch, const protocol::RecordView& view,
                         const sim::Bytes& storage, sim::Instant fetched_at);

// For as long as it exists, its partition is not fetched again.
class FetchedData {
 public:
  FetchedData(PartitionState& partition, protocol::Offset fetch_offset, protocol::FetchResponse::Partition&& answer,
              sim::Instant now);
  FetchedData(const FetchedData&) = delete;
  FetchedData& operator=(const FetchedData&) = delete;
  ~FetchedData() { --partition_.buffered; }

  PartitionState& partition() const { return partition_; }
  protocol::ErrorCode error() const { return error_; }
  // The follower that the leader names in place of giving records, if any.
  protocol::NodeId read_replica() const { return read_replica_; }
  // Whether it holds the start of a batch and no more, as before KIP-74.
  bool is_cut_short() const;
  // Where reading has got to.
  Position position() const { return position_; }

  // The next record for the application, passing over markers and, under read_committed, aborted records. Null at the
  // end. It stays the next one until `pop`. Throws ClientError at a damaged batch.
  const protocol::RecordView* peek(const ConsumerConfig& config);
  ConsumerRecord copy_next() const;
  void pop();

 private:
  bool open_next_batch(const ConsumerConfig& config);
  bool is_aborted(protocol::BatchView batch);
  void pass(protocol::BatchView batch);

  PartitionState& partition_;
  protocol::ErrorCode error_;
  protocol::NodeId read_replica_;
  Position position_;
  sim::Instant fetched_at_;
  sim::Bytes bytes_;
  // Starts with the open batch, if there is one.
  sim::ByteSpan rest_;
  std::optional<protocol::Records> records_;
  const protocol::RecordView* next_ = nullptr;
  // The earliest last.
  std::vector<protocol::FetchResponse::AbortedTransaction> later_aborts_;
  std::vector<protocol::ProducerId> aborting_producers_;
};

}  // namespace klamm::clients
