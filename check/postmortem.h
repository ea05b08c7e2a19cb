// What the ids in a finding's evidence stand for, in plain values, for whoever has to choose a cure.
//
//   const Postmortem run{history};
//   const Evidence& evidence = finding.harm->evidence;
//   if (run.partitions[evidence.partition].was_elected_unclean) ...
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/harm.h"
#include "check/history/fault.h"
#include "protocol/events/log.h"
#include "protocol/events/producer.h"

namespace klamm::check {

class History;
struct Facts;

// It holds until the world runs again.
class Postmortem {
 public:
  struct Host {
    std::string name;
    std::string client;  // empty for a broker or a controller
    int64_t broker;      // its id, or -1
  };
  // One producer client; a restart makes another.
  struct Producer {
    std::string client;
    int64_t acks;
    int64_t retries;
    int64_t delivery_timeout_ms;
    bool idempotent;
    bool transactional;
    bool is_of_pipeline;
    bool had_transaction_time_out;
    FaultId ending;  // of its process
  };
  struct Partition {
    PartitionId id;
    std::string topic;
    std::vector<int32_t> assigned;
    std::vector<sim::HostId> replicas;  // that have its log
    int64_t min_isr;
    bool exists;
    bool internal;
    bool was_added_late;  // after time 0
    bool was_elected_unclean;
    bool was_led_from_damaged_disk;
    bool was_cut;  // a leader lacked what had been readable
    bool met_retention;
  };
  struct Topic {
    int64_t partitions;
    bool exists;
    bool auto_created;
    bool internal;
  };
  struct Record {
    std::string client;
    RecordId origin;       // itself, unless it was made from another
    SendId first_failure;  // that gave its application a reason to send it again, or to give it up
  };
  struct Send {
    ProducerId producer;
    sim::HostId host;
    std::string topic;
    std::vector<PartitionId> destinations;  // all of the topic's, unless it was transmitted
    sim::Instant at;
    sim::Instant answered_at;
    sim::Instant awaited_until;
    std::optional<events::SendFailure> failure;
    std::string error;
    std::string retried_for;
    bool was_transmitted;
    bool lacks_key_for_compaction;
  };
  struct Copy {
    RecordId record;
    ProducerId producer;
    PartitionId partition;
    std::optional<events::LogStartReason> removed_for{};
    sim::Duration removed_after{};
    int64_t retention_limit = 0;
  };
  struct Group {
    std::string name;
    std::vector<std::string> clients;
    int64_t members;
    PartitionId offsets;
    bool is_queue = false;
  };
  // The consumer that a harm befell.
  struct Reader {
    std::string client;
    std::string earlier_client{};  // of a repeat: who had finished the record before
    std::string error{};           // that stopped it
    bool had_no_committed_offset = false;
  };
  // The hold on a record that a harm in a share group is about.
  struct Hold {
    Mechanism ended_by;  // see why_returned
    sim::Duration lock;
    FaultId holders_end;
  };
  // Why a process ended itself.
  struct Exit {
    std::string error;
    SendId failed_send;  // the first to fail with that error; else the last to fail at all
    bool was_ahead_of_leader;
    bool outgrew_its_disk;  // which no fault had filled
  };

  explicit Postmortem(const History& history);

  Host host(sim::HostId id) const;
  Topic topic(std::string_view name) const;
  Record record(RecordId id) const;
  Send send(SendId id) const;
  Copy copy(CopyId id) const;
  Group group(GroupId id) const;
  Reader reader(const Evidence& evidence) const;
  Exit exit(FaultId id) const;
  // Whether one of the client's hosts has joined a group with the protocol of KIP-848.
  bool speaks_consumer_protocol(std::string_view client) const;
  Hold hold(const Evidence& evidence) const;

  // Its disk ran full while a fault of the object store kept it from deleting segments.
  bool filled_for_want_of_store(sim::HostId broker) const;
  // That a fetch made before it gave up on the object store; 0 if none did.
  sim::Duration longest_store_wait(PartitionId id) const;
  bool isr_shrank(PartitionId id, sim::Instant from, sim::Instant to) const;
  // Its leader was down for long, and no controller was there to elect another.
  bool lacked_election(PartitionId id, sim::Instant from, sim::Instant to) const;
  // Whether the host made a send in that time and had it acked.
  bool got_through(sim::HostId host, sim::Instant from, sim::Instant to) const;
  // The connection that led nowhere and held the host up in that time, if any.
  FaultId dead_end_of(sim::HostId host, sim::Instant from, sim::Instant to) const;

  sim::Instant origin;
  sim::Instant now;
  // Each by its id.
  std::span<const Fault> faults;
  std::vector<Producer> producers;
  std::vector<Partition> partitions;

 private:
  const Facts& facts_;
};

}  // namespace klamm::check
