// What a scenario's consumer does with one record, and the database that it does it in.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "clients/consumer/record.h"
#include "clients/schemas/avro_serializer.h"
#include "protocol/events/application.h"
#include "scenarios/model/client_spec.h"
#include "sim/host.h"

namespace klamm::check {
class History;
}

namespace klamm::scenarios {

// shop-23, with the producer's name interned.
using RecordId = std::pair<sim::Name, int64_t>;

// Shared by a consumer's instances, and outside all of them, so no fault reaches it.
struct ConsumerDatabase {
  std::map<protocol::TopicPartition, clients::PartitionOffset> offsets;
  std::set<RecordId> done;
  // How often each record has failed, for `fail.times`.
  std::map<RecordId, int64_t> failures;
};

class RecordWork {
 public:
  RecordWork(sim::Host& host, const ConsumerSpec& spec, const check::History& history, ConsumerDatabase& database);

  // Throws ClientError for a record that its schema cannot read, or that is to fail in the deserializer.
  void decode(const clients::ConsumerRecord& record);
  // Takes its time. False if the record failed.
  bool process(const clients::ConsumerRecord& record);
  // Finishes all of them, or none. Returns the one that failed, or null.
  const clients::ConsumerRecord* process_together(std::span<const clients::ConsumerRecord> batch);
  // These count and publish a failure, and say what is to be done about it.
  OnError::Action note_failure(std::span<const clients::ConsumerRecord> batch, const clients::ConsumerRecord& culprit);
  OnError::Action note_failure(const clients::ConsumerRecord& record, FailSpec::In stage);
  // The wait before a retry. Without a backoff, a record that always fails would be fetched thousands of times a
  // second.
  sim::Duration retry_delay() const { return spec_.on_error.backoff > 0s ? spec_.on_error.backoff : 100ms; }
  bool passes_filter(const clients::ConsumerRecord& record) const;

 private:
  RecordId id_of(const clients::ConsumerRecord& record) const;
  bool is_to_fail(const clients::ConsumerRecord& record, FailSpec::In stage) const;
  bool is_done(const clients::ConsumerRecord& record) const;
  // False if the record throws.
  bool work_on(const clients::ConsumerRecord& record);
  void finish(const clients::ConsumerRecord& record);
  OnError::Action count_attempt(const clients::ConsumerRecord& first, const clients::ConsumerRecord& culprit);

  sim::Host& host_;
  const ConsumerSpec& spec_;
  const check::History& history_;
  ConsumerDatabase& database_;
  std::optional<clients::AvroSerializer> avro_;
  std::set<RecordId> failing_;
  std::set<RecordId> slow_;
  // By partition and offset. A restart forgets them.
  std::map<std::pair<sim::Name, protocol::Offset>, int64_t> attempts_;
};

void publish_handling(sim::Host& host, const clients::ConsumerRecord& record, protocol::events::Handling handling);

}  // namespace klamm::scenarios
