// Which stored segments belong to a log, and reading from them.
#include "broker/remote/remote_log.h"

#include <algorithm>
#include <map>

#include "protocol/records/batch.h"

namespace klamm::broker {
namespace {

Offset end_of_stored_epoch(const StoredSegment& segment, size_t index) {
  return index + 1 < segment.epochs.size() ? segment.epochs[index + 1].start_offset : segment.id.end_offset;
}

}  // namespace

RemoteLog::RemoteLog(Broker& broker, StoreClient& store, Partition& partition)
    : broker_(broker),
      store_(store),
      partition_(partition),
      name_(partition.log()->name()),
      expiry_(broker.host, sim::TimerKind::deadline, [] {}) {}

Log* RemoteLog::log() const {
  Log* log = partition_.log();
  return log && log->is_online() && log->config().is_tiered ? log : nullptr;
}

StoreResponse RemoteLog::call(StoreRequest request) {
  request.partition = {partition_.topic().name, partition_.index(), partition_.topic().id};
  StoreResponse response = store_.call(request);
  // Another leader has deleted it, and perhaps more.
  if (response.error == ErrorCode::offset_out_of_range && segments_.erase(request.id)) knows_all_ = false;
  return response;
}

void RemoteLog::report(protocol::events::StoreUse use, protocol::events::StoreOutcome outcome,
                       sim::PulseInstant since) {
  broker_.host.emit(
      protocol::events::StoreAwaited{name_, use, outcome, sim::to_millis(broker_.host.pulse_now() - since)});
}

// Where the segment stops holding the log's records; no_offset if it holds none.
Offset RemoteLog::agreed_end(const StoredSegment& segment, const Log& log) {
  for (size_t index = segment.epochs.size(); index-- > 0;) {
    const LeaderEpoch epoch = segment.epochs[index].epoch;
    const EpochEnd own = log.end_offset_for_epoch(epoch);
    const Offset end = std::min(own.end_offset, end_of_stored_epoch(segment, index));
    if (end > segment.epochs[index].start_offset && log.epoch_at(end - 1) == epoch) return end;
  }
  return protocol::no_offset;
}

// Of several, the one that a later leader wrote, which goes on where the others may part from the log.
const StoredSegment* RemoteLog::segment_holding(Offset offset, LeaderEpoch epoch) const {
  const StoredSegment* best = nullptr;
  for (const auto& [id, segment] : segments_.from(offset)) {
    if (id.base_offset > offset) break;
    if (id.end_offset <= offset || (best && best->id.last_epoch > id.last_epoch)) continue;
    for (size_t index = 0; index < segment.epochs.size(); ++index) {
      const EpochStart& entry = segment.epochs[index];
      if (entry.epoch == epoch && entry.start_offset <= offset && offset < end_of_stored_epoch(segment, index))
        best = &segment;
    }
  }
  return best;
}

bool RemoteLog::list_from(Offset offset) {
  StoreResponse response = call({.kind = StoreRequest::Kind::list, .offset = offset});
  if (response.error != ErrorCode::none) return false;
  for (StoredSegment& segment : response.segments) segments_.add(std::move(segment));
  return true;
}

// A new leader, or a follower that has restarted, may not have heard of all that it needs for a read.
bool RemoteLog::list_up_to_local_start() {
  const auto reaches_local_start = [&] {
    Offset end = log()->log_start_offset();
    for (const auto& [id, segment] : segments_) {
      if (id.base_offset <= end && id.end_offset > end) end = std::max(end, agreed_end(segment, *log()));
    }
    return end >= log()->local_log_start_offset();
  };
  return log() && (knows_all_ || reaches_local_start() || list_from(Offset{0})) && log();
}

void RemoteLog::note_stored(Log& log) const {
  for (const auto& [id, segment] : segments_.from(log.stored_end_offset())) {
    if (id.end_offset > log.stored_end_offset()) log.note_stored_up_to(agreed_end(segment, log));
  }
}

ReadResult RemoteLog::read(Offset offset, int64_t max_bytes, Isolation isolation, bool at_least_one_batch) {
  if (!list_up_to_local_start()) return {ErrorCode::unknown_server_error};
  const StoredSegment* segment = segment_holding(offset, log()->epoch_at(offset));
  if (!segment) return {ErrorCode::offset_out_of_range};
  StoreResponse response = call({.kind = StoreRequest::Kind::read,
                                 .id = segment->id,
                                 .offset = offset,
                                 .end_offset = agreed_end(*segment, *log()),
                                 .max_bytes = max_bytes});
  if (response.error != ErrorCode::none) return {response.error};
  if (!at_least_one_batch && static_cast<int64_t>(response.batches.size()) > max_bytes) return {};
  ReadResult result{.records = std::move(response.batches)};
  if (isolation != Isolation::last_stable_offset) return result;

  // Local retention may have gone on meanwhile, and taken a marker's segment.
  if (!list_up_to_local_start()) return {ErrorCode::unknown_server_error};
  Offset end = offset;
  for (const protocol::BatchView batch : protocol::Batches(result.records)) end = batch.next_offset();
  try {
    result.aborted = aborted_between(*log(), offset, end);
  } catch (const sim::DiskError&) {
    return {ErrorCode::kafka_storage_error};
  }
  return result;
}

// A transaction is in the index of the segment that has its marker, be that stored or local.
std::vector<AbortedTransaction> RemoteLog::aborted_between(Log& log, Offset from, Offset to) const {
  std::map<Offset, AbortedTransaction> by_marker;
  for (const auto& [id, segment] : segments_.from(from)) {
    if (id.end_offset <= from || segment.aborted.empty()) continue;
    const Offset end = agreed_end(segment, log);
    for (const AbortedTransaction& each : segment.aborted) {
      if (each.first_offset < to && each.last_offset >= from && each.last_offset < end)
        by_marker.emplace(each.last_offset, each);
    }
  }
  for (const AbortedTransaction& each : log.aborted_between(from, to)) by_marker.emplace(each.last_offset, each);
  std::vector<AbortedTransaction> aborted;
  aborted.reserve(by_marker.size());
  for (const auto& [marker, each] : by_marker) aborted.push_back(each);
  return aborted;
}

std::pair<ErrorCode, TimestampedOffset> RemoteLog::offset_for_timestamp(Timestamp timestamp) {
  if (!list_up_to_local_start()) return {ErrorCode::unknown_server_error, {}};
  const Log& own = *log();
  for (const auto& [id, segment] : segments_) {
    if (id.base_offset >= own.local_log_start_offset()) break;
    const Offset end = agreed_end(segment, own);
    if (segment.largest_timestamp < timestamp || end <= own.log_start_offset()) continue;
    const StoreResponse response = call(
        {.kind = StoreRequest::Kind::find_time, .id = id, .offset = own.log_start_offset(), .timestamp = timestamp});
    if (response.error != ErrorCode::none) return {ErrorCode::unknown_server_error, {}};
    return {ErrorCode::none, response.found.offset < end ? response.found : TimestampedOffset{}};
  }
  return {ErrorCode::none, {}};
}

std::optional<LogState> RemoteLog::state_after(Offset offset, LeaderEpoch epoch) {
  const sim::PulseInstant began = broker_.host.pulse_now();
  StoreResponse response{.error = ErrorCode::unknown_server_error};
  if (list_from(offset)) {
    const StoredSegment* segment = segment_holding(offset, epoch);
    // Retention has got there first, as the leader's next answer will show.
    if (!segment) return std::nullopt;
    response = call({.kind = StoreRequest::Kind::fetch_state, .id = segment->id});
  }
  if (response.error == ErrorCode::none) return std::move(response.state);
  report(protocol::events::StoreUse::rebuild, protocol::events::StoreOutcome::failed, began);
  return std::nullopt;
}

}  // namespace klamm::broker
