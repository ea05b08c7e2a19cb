#include "scenarios/workloads/record_work.h"

#include "check/history/history.h"
#include "protocol/events/batches.h"

namespace klamm::scenarios {

using clients::ConsumerRecord;
using protocol::events::Handling;

namespace {

std::set<RecordId> ids_of(sim::Host& host, const std::vector<RecordName>& names) {
  std::set<RecordId> ids;
  for (const RecordName& name : names) ids.emplace(host.intern(name.producer), name.number);
  return ids;
}

void publish_batch_failure(sim::Host& host, const ConsumerRecord& culprit) {
  host.emit(protocol::events::BatchFailed{culprit.partition_name, culprit.offset, culprit.leader_epoch});
}

}  // namespace

void publish_handling(sim::Host& host, const ConsumerRecord& record, Handling handling) {
  host.emit(protocol::events::RecordHandled{record.partition_name, record.offset, record.leader_epoch, handling});
}

RecordWork::RecordWork(sim::Host& host, const ConsumerSpec& spec, const check::History& history,
                       ConsumerDatabase& database)
    : host_(host), spec_(spec), history_(history), database_(database) {
  if (spec.schema) avro_.emplace(host, clients::AvroSchema{*spec.schema});
  if (spec.fail) failing_ = ids_of(host, spec.fail->records);
  if (spec.slow) slow_ = ids_of(host, spec.slow->records);
}

// A real application would read this from the record. One that no known producer sent goes by its place in the log.
RecordId RecordWork::id_of(const ConsumerRecord& record) const {
  const auto name = history_.record_at(record.partition_name, record.offset, record.leader_epoch);
  return name ? RecordId{name->producer, name->number} : RecordId{record.partition_name, record.offset + 1};
}

bool RecordWork::is_to_fail(const ConsumerRecord& record, FailSpec::In stage) const {
  if (!spec_.fail || spec_.fail->in != stage) return false;
  const FailSpec& fail = *spec_.fail;
  const RecordId id = id_of(record);
  if (!failing_.contains(id) && (fail.every == 0 || id.second % fail.every != 0)) return false;
  return !fail.times || database_.failures[id] < *fail.times;
}

void RecordWork::decode(const ConsumerRecord& record) {
  if (avro_ && record.value) avro_->deserialize(record.partition.topic, *record.value);
  if (is_to_fail(record, FailSpec::In::deserialize)) {
    throw clients::ClientError(clients::Failure::serialization, "the value cannot be deserialised");
  }
}

bool RecordWork::is_done(const ConsumerRecord& record) const {
  if (spec_.deduplicate && database_.done.contains(id_of(record))) return true;
  if (spec_.commit != CommitMode::external) return false;
  const auto stored = database_.offsets.find(record.partition);
  // A later epoch at an earlier offset is another record: the log was truncated.
  return stored != database_.offsets.end() && record.offset < stored->second.offset &&
         record.leader_epoch <= stored->second.leader_epoch;
}

bool RecordWork::work_on(const ConsumerRecord& record) {
  const bool is_slow = !slow_.empty() && slow_.contains(id_of(record));
  const sim::Duration time = is_slow ? spec_.slow->process : spec_.process_record;
  if (time > 0s && !is_done(record)) host_.sleep(time);
  // The check and the update are one transaction of the database, so they come after the wait.
  return is_done(record) || !is_to_fail(record, FailSpec::In::process);
}

void RecordWork::finish(const ConsumerRecord& record) {
  if (is_done(record)) return publish_handling(host_, record, Handling::deduplicated);
  const bool stores_offset = spec_.commit == CommitMode::external;
  if (spec_.deduplicate) database_.done.insert(id_of(record));
  if (stores_offset) database_.offsets[record.partition] = record.next();
  publish_handling(host_, record, Handling::processed);
  if (stores_offset) host_.emit(protocol::events::OffsetStored{record.partition_name, record.offset + 1});
}

bool RecordWork::process(const ConsumerRecord& record) { return process_together({&record, 1}) == nullptr; }

const ConsumerRecord* RecordWork::process_together(std::span<const ConsumerRecord> batch) {
  for (const ConsumerRecord& record : batch) {
    if (!work_on(record)) return &record;
  }
  for (const ConsumerRecord& record : batch) finish(record);
  return nullptr;
}

// Attempts are counted for the first of the records that are tried together.
OnError::Action RecordWork::count_attempt(const ConsumerRecord& first, const ConsumerRecord& culprit) {
  ++database_.failures[id_of(culprit)];
  const std::pair place{first.partition_name, first.offset};
  // A share group's record may have had its earlier attempts on other instances.
  const OnError::Action action = spec_.on_error.after(std::max<int64_t>(++attempts_[place], first.delivery_count));
  if (action != OnError::Action::retry) attempts_.erase(place);
  return action;
}

OnError::Action RecordWork::note_failure(std::span<const ConsumerRecord> batch, const ConsumerRecord& culprit) {
  const OnError::Action action = count_attempt(batch.front(), culprit);
  publish_batch_failure(host_, culprit);
  const Handling handling = action == OnError::Action::skip ? Handling::given_up : Handling::failed;
  publish_handling(host_, culprit, handling);
  for (const ConsumerRecord& record : batch) {
    if (&record != &culprit) publish_handling(host_, record, handling);
  }
  return action;
}

OnError::Action RecordWork::note_failure(const ConsumerRecord& record, FailSpec::In stage) {
  const OnError::Action action = count_attempt(record, record);
  if (spec_.on_error.whole_batch) publish_batch_failure(host_, record);
  const Handling failure = stage == FailSpec::In::process ? Handling::failed : Handling::undecodable;
  publish_handling(host_, record, action == OnError::Action::skip ? Handling::given_up : failure);
  return action;
}

bool RecordWork::passes_filter(const ConsumerRecord& record) const {
  return spec_.output && (spec_.output->drop_every == 0 || id_of(record).second % spec_.output->drop_every != 0);
}

}  // namespace klamm::scenarios
