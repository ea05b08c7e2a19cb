#include "clients/consumer/fetched_data.h"

#include <algorithm>

#include "protocol/records/control.h"

namespace klamm::clients {

using protocol::BatchView;
using protocol::ErrorCode;

FetchedData::FetchedData(PartitionState& partition, protocol::Offset fetch_offset,
                         protocol::FetchResponse::Partition&& answer, sim::Instant now)
    : partition_(partition),
      error_(answer.error_code),
      read_replica_(answer.preferred_read_replica),
      position_{fetch_offset},
      fetched_at_(now),
      bytes_(std::move(answer.records)),
      rest_(bytes_.span()) {
  ++partition_.buffered;
  if (!answer.aborted_transactions) return;
  later_aborts_ = std::move(*answer.aborted_transactions);
  std::sort(later_aborts_.begin(), later_aborts_.end(), [](const auto& left, const auto& right) {
    return std::pair{left.first_offset, left.producer_id} > std::pair{right.first_offset, right.producer_id};
  });
}

bool FetchedData::is_cut_short() const { return !bytes_.empty() && protocol::whole_batch_size(bytes_.span()) == 0; }

const protocol::RecordView* FetchedData::peek(const ConsumerConfig& config) {
  while (next_ == nullptr) {
    if (!records_ && !open_next_batch(config)) return nullptr;
    const protocol::RecordView* record = records_->next();
    if (record == nullptr) {
      if (records_->is_malformed()) throw ClientError(ErrorCode::corrupt_message);
      records_.reset();
      pass(BatchView{rest_.data()});
    } else if (record->offset >= position_.offset) {
      // A batch comes whole, even if the fetch began in the middle of it.
      next_ = record;
    }
  }
  return next_;
}

bool FetchedData::open_next_batch(const ConsumerConfig& config) {
  while (protocol::whole_batch_size(rest_) > 0) {
    const BatchView batch{rest_.data()};
    if (config.check_crcs && !batch.is_intact()) throw ClientError(ErrorCode::corrupt_message);
    const bool aborted = config.read_committed && is_aborted(batch);
    if (!aborted && !batch.is_control()) {
      records_.emplace(batch);
      return true;
    }
    pass(batch);
  }
  return false;
}

bool FetchedData::is_aborted(BatchView batch) {
  if (!batch.has_producer_id()) return false;
  for (; !later_aborts_.empty() && later_aborts_.back().first_offset <= batch.last_offset(); later_aborts_.pop_back()) {
    aborting_producers_.push_back(later_aborts_.back().producer_id);
  }
  if (batch.is_control()) {
    const std::optional<protocol::TransactionMarker> marker = protocol::read_marker(batch);
    if (marker && !marker->is_commit) std::erase(aborting_producers_, batch.producer_id());
    return false;
  }
  return batch.is_transactional() && std::find(aborting_producers_.begin(), aborting_producers_.end(),
                                               batch.producer_id()) != aborting_producers_.end();
}

// Goes by the batch's range, since compaction may have removed its last records.
void FetchedData::pass(BatchView batch) {
  if (batch.next_offset() > position_.offset) position_ = {batch.next_offset(), batch.leader_epoch()};
  rest_ = rest_.subspan(batch.size());
}

ConsumerRecord record_of(const PartitionState& partition, BatchView batch, const protocol::RecordView& view,
                         const sim::Bytes& storage, sim::Instant fetched_at) {
  ConsumerRecord record{.partition = partition.id,
                        .offset = view.offset,
                        .leader_epoch = batch.leader_epoch(),
                        .timestamp = view.timestamp,
                        .key = view.key,
                        .value = view.value,
                        .partition_name = partition.name,
                        .storage = storage,
                        .fetched_at = fetched_at};
  if (view.header_count == 0) return record;
  for (const protocol::HeaderView& header : view.headers()) {
    record.headers.push_back({std::string{header.key}, std::optional<std::string>{header.value}});
  }
  return record;
}

ConsumerRecord FetchedData::copy_next() const {
  return record_of(partition_, BatchView{rest_.data()}, *next_,
                   records_->decompressed().empty() ? bytes_ : records_->decompressed(), fetched_at_);
}

void FetchedData::pop() {
  position_ = {next_->offset + 1, BatchView{rest_.data()}.leader_epoch()};
  next_ = nullptr;
}

}  // namespace klamm::clients
