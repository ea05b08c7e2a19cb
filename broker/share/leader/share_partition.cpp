#include "broker/share/leader/share_partition.h"

#include <algorithm>

#include "broker/metadata/cluster_link.h"
#include "broker/remote/remote_log_manager.h"
#include "protocol/records/batch.h"
#include "protocol/settings/by_duration.h"

namespace klamm::broker {

using namespace protocol;

namespace {

// What a consumer is told of the share coordinator's answer.
ErrorCode for_share_consumer(ErrorCode error) {
  switch (error) {
    case ErrorCode::none:
    case ErrorCode::group_id_not_found:
    case ErrorCode::unknown_topic_or_partition: return error;
    case ErrorCode::not_coordinator:
    case ErrorCode::coordinator_not_available:
    case ErrorCode::coordinator_load_in_progress: return ErrorCode::coordinator_not_available;
    case ErrorCode::fenced_leader_epoch:
    case ErrorCode::fenced_state_epoch: return ErrorCode::not_leader_or_follower;
    default: return ErrorCode::unknown_server_error;
  }
}

bool ends_share_partition(ErrorCode error) {
  return error == ErrorCode::not_leader_or_follower || error == ErrorCode::group_id_not_found ||
         error == ErrorCode::unknown_topic_or_partition;
}

std::vector<DeliveryWindow::LogBatch> outline_of(const ReadResult& read) {
  std::vector<DeliveryWindow::LogBatch> batches;
  for (const BatchView batch : Batches(read.records)) {
    // A damaged disk can have any offsets.
    const Offset floor = batches.empty() ? no_offset : batches.back().last;
    if (batch.base_offset() <= floor || batch.next_offset() <= batch.base_offset()) break;
    const auto covers = [&](const AbortedTransaction& aborted) {
      return aborted.producer_id == batch.producer_id() && aborted.first_offset <= batch.last_offset() &&
             batch.base_offset() < aborted.last_offset;
    };
    batches.push_back({batch.base_offset(), batch.last_offset(),
                       batch.is_transactional() && std::ranges::any_of(read.aborted, covers)});
  }
  return batches;
}

// The batches from the first acquired record to the last.
sim::Bytes batches_around(const sim::Bytes& records, const DeliveryWindow::Acquired& acquired) {
  size_t begin = 0;
  size_t end = 0;
  for (const BatchView batch : Batches(records)) {
    if (batch.base_offset() > acquired.back().last_offset) break;
    if (batch.base_offset() <= acquired.front().first_offset) begin = end;
    end += batch.size();
  }
  return records.slice(begin, end - begin);
}

}  // namespace

SharePartition::SharePartition(Broker& broker, Persister& persister, ShareKey key, Partition& partition)
    : broker_(broker),
      persister_(persister),
      key_(std::move(key)),
      partition_(partition),
      settings_(broker, key_.group),
      leader_epoch_(partition.leader_epoch()),
      lock_timer_(broker.host, sim::TimerKind::deadline, [this] { expire_locks(); }) {
  KLAMM_ASSERT(partition.is_leader());
  partition.watch(*this);
}

SharePartition::~SharePartition() { partition_.unwatch(*this, {}); }

void SharePartition::on_change(PartitionChange change) {
  if (change == PartitionChange::resigned) end();
  if (change == PartitionChange::high_watermark) wake_fetches();
}

void SharePartition::end() {
  has_ended_ = true;
  lock_timer_.cancel();
}

void SharePartition::load() {
  const auto& [topic_id, index] = key_.partition;
  persister_.reads.send({key_.group, {{topic_id, {{index, leader_epoch_}}}}},
                        [self = shared_from_this()](const ReadShareGroupStateResponse& response) {
                          if (self->has_ended_) return;
                          self->load_error_ = self->restore(response.results.front().partitions.front());
                          if (self->load_error_ != ErrorCode::none) self->end();
                          self->wake_fetches();
                        });
}

ErrorCode SharePartition::restore(const ReadShareGroupStateResponse::Partition& stored) {
  if (stored.error_code != ErrorCode::none) return for_share_consumer(stored.error_code);
  // The offset of a reset is stored only with the first change. A leader that comes before that resets again.
  const std::optional<Offset> start = stored.start_offset == no_offset ? reset_offset() : stored.start_offset;
  if (!start) return ErrorCode::offset_not_available;
  state_epoch_ = stored.state_epoch;
  window_ = DeliveryWindow::restore(*start, stored.state_batches);
  return window_ ? ErrorCode::none : ErrorCode::unknown_server_error;
}

std::optional<Offset> SharePartition::reset_offset() {
  Log& log = *partition_.log();
  const std::string& reset = settings_.now().auto_offset_reset;
  if (reset == "earliest") return log.log_start_offset();
  if (const std::optional<int64_t> look_back = look_back_ms(reset)) {
    // Kafka searches a tiered log in the background, and here does not wait for the result.
    if (log.config().is_tiered) return std::nullopt;
    const auto found = log.offset_for_timestamp(std::max<Timestamp>(0, broker_.host.calendar_ms() - *look_back));
    return found && found->offset < log.high_watermark() ? std::optional{found->offset} : std::nullopt;
  }
  // KIP-207
  if (log.high_watermark() < partition_.epoch_start_offset()) return std::nullopt;
  return log.high_watermark();
}

bool SharePartition::may_fetch() { return !has_ended_ && window_ && window_->has_room(limits()); }

int64_t SharePartition::fetchable_bytes() {
  Log& log = *partition_.log();
  const Isolation isolation = settings_.now().isolation;
  const Offset next = window_->next_offset();
  if (next < log.log_start_offset() || next > log.end_offset(isolation)) return unlimited;
  if (is_in_object_store()) return has_read_from_object_store() ? unlimited : 0;
  return log.readable_bytes(next, isolation);
}

bool SharePartition::is_in_object_store() const {
  const Log& log = *partition_.log();
  return window_->next_offset() >= log.log_start_offset() && window_->next_offset() < log.local_log_start_offset();
}

// Whether remote_read_ has an error, or begins with the next offset's batch. If not, a read is under way.
bool SharePartition::has_read_from_object_store() {
  constexpr int64_t read_bytes = 1 << 20;
  const Offset next = window_->next_offset();
  if (remote_read_ && remote_read_from_ <= next) {
    size_t passed = 0;
    for (const BatchView batch : Batches(remote_read_->records)) {
      if (batch.last_offset() >= next) break;
      passed += batch.size();
    }
    remote_read_->records = remote_read_->records.slice(passed, std::dynamic_extent);
    remote_read_from_ = next;
    if (remote_read_->error != ErrorCode::none || !remote_read_->records.empty()) return true;
  }
  remote_read_.reset();
  if (remote_reader_.running()) return false;
  remote_reader_ = broker_.host.spawn([this, next] {
    const auto job = RemoteLogManager::read(partition_, next, read_bytes, settings_.now().isolation, true);
    broker_.remote->complete({job}, broker_.cluster->settings().duration("remote.fetch.max.wait.ms"));
    remote_read_from_ = next;
    if (job->is_done) remote_read_ = std::move(job->result);
    wake_fetches();
  });
  return false;
}

// Kafka reads all of `max_bytes`, which costs it nothing. Here reading copies, so it stops once more cannot matter.
ReadResult SharePartition::read_enough(int64_t max_records, int64_t max_bytes, bool is_first) {
  constexpr int64_t first_try_bytes = 64 << 10;
  for (int64_t bytes = std::min(first_try_bytes, max_bytes);; bytes = std::min(4 * bytes, max_bytes)) {
    ReadResult read = partition_.log()->read(window_->next_offset(), bytes, settings_.now().isolation, is_first);
    if (bytes == max_bytes || static_cast<int64_t>(read.records.size()) < bytes) return read;
    std::optional<Offset> first_new;
    for (const BatchView batch : Batches(read.records)) {
      if (!first_new) first_new = std::max(batch.base_offset(), window_->end());
      if (batch.next_offset() - *first_new >= max_records) return read;
    }
  }
}

SharePartition::Answer SharePartition::fetch(DeliveryWindow::Demand demand, int64_t max_bytes, bool is_first) {
  const bool is_remote = is_in_object_store();
  if (is_remote && !has_read_from_object_store()) return {};
  const ReadResult read = is_remote ? *remote_read_ : read_enough(demand.max_records, max_bytes, is_first);
  if (read.error != ErrorCode::none) remote_read_.reset();
  if (read.error == ErrorCode::offset_out_of_range) {
    window_->skip_to(partition_.log()->log_start_offset());
    arm_lock_timer();
    return {};
  }
  Answer answer{.error_code = read.error};
  const std::vector<DeliveryWindow::LogBatch> batches = outline_of(read);
  demand.batches = batches;
  answer.acquired_records = window_->acquire(demand, limits(), broker_.host.now());
  if (answer.acquired_records.empty()) return answer;
  answer.records = batches_around(read.records, answer.acquired_records);
  arm_lock_timer();
  return answer;
}

void SharePartition::acknowledge(DeliveryWindow::Holder holder, std::span<const AcknowledgementBatch> batches,
                                 const Done& done) {
  if (!window_) return done(ErrorCode::invalid_record_state);
  store(window_->acknowledge(holder, batches, limits(), broker_.host.now()), done);
}

void SharePartition::release(DeliveryWindow::Holder holder) {
  if (window_) store(window_->release(holder, limits()), [](ErrorCode /*error*/) {});
}

void SharePartition::store(DeliveryWindow::Change change, const Done& done) {
  arm_lock_timer();
  if (change.batches.empty()) return done(change.error);
  write(std::move(change.batches), [this, id = change.id, done](ErrorCode error) {
    window_->settle(id, error == ErrorCode::none, limits(), broker_.host.now());
    if (ends_share_partition(error)) end();
    done(error);
  });
}

// The start that is written is the one before the change, so the coordinator's lags by one write.
void SharePartition::write(DeliveryWindow::StateBatches batches, Done done) {
  WriteShareGroupStateRequest request{key_.group, {{key_.partition.topic_id}}};
  request.topics.front().partitions.push_back({key_.partition.index, state_epoch_, leader_epoch_, window_->start(),
                                               window_->complete_count(), std::move(batches)});
  persister_.writes.send(std::move(request), [self = shared_from_this(),
                                              done = std::move(done)](const WriteShareGroupStateResponse& response) {
    done(for_share_consumer(first_error(response.results)));
    self->arm_lock_timer();
    self->wake_fetches();
  });
}

void SharePartition::expire_locks() {
  DeliveryWindow::StateBatches expired = window_->expire(limits(), broker_.host.now());
  if (!expired.empty()) write(std::move(expired), [this](ErrorCode /*error*/) { window_->advance(); });
  arm_lock_timer();
  wake_fetches();
}

void SharePartition::arm_lock_timer() {
  const sim::Instant expiry = has_ended_ ? sim::Instant::max() : window_->next_expiry();
  lock_timer_.arm(expiry == sim::Instant::max() ? sim::forever : expiry - broker_.host.now());
}

void SharePartition::wake_fetches() {
  for (sim::Signal* waiter : waiters_) waiter->notify();
}

}  // namespace klamm::broker
