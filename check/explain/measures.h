// Causes for measures. A delay or a size is no harm by itself, so it is explained only when someone asks about it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "check/verdict.h"

namespace klamm::check {

// What a Mechanism is to a harm. Each says which parts of the Evidence it has.
enum class Reason : uint8_t {
  // exits: fault, host
  exit,

  // Of producers: send, producer
  latency,
  slow_ack,  // by a fault
  no_metadata,
  buffer_full,
  small_batches,

  // unavailable: partition, at, and the explanation's length
  outage,
  no_election,
  refusals,            // with send
  overlapping_faults,  // with fault, and the explanation's earlier_fault

  // Of a partition
  hot_key,  // with the explanation's key
  not_cleaned,
  ever_new_keys,

  // Of a broker: host
  never_reassigned,
  not_preferred,

  // max_delay, max_lag: group, consumer, partition
  open_transaction,  // with producer
  dead_member,
  not_running,
  other_partitions,
  backlog,        // with the explanation's key, if one key makes it
  store_starves,  // its reads of the object store came too late, or failed
  store_is_slow,
  first_rebalance,
  slowest_member,
  next_heartbeat,
  follower_behind,  // with host, the follower; fault, if it had one; and the explanation's length
  dead_end,         // with fault
  not_reading,

  // Of a group
  slow_poll,
  restarts,
  silent_member,
  whole_partitions,  // with partition
  uneven_assignor,
  shared_group,

  // max_rate
  catching_up,
};

struct Explanation {
  Reason reason;
  std::string subject;  // the record, partition or host that it is about
  std::string cause;
  Evidence evidence{};
  sim::Duration length{};
  FaultId earlier_fault = none;
  std::string key{};

  // What was asked about
  Metric metric = Metric::exits;
  std::string scope{};
};

// Why the figure is as high as it is in that scope, or in the whole run. Nothing if the figure is not known, or the
// history shows no reason.
std::optional<Explanation> explain_measure(const History& history, const Verdict& verdict, Metric metric,
                                           std::string_view scope);

// As yet without advice.
Finding finding_of(const Explanation& explanation, const Verdict& verdict);

}  // namespace klamm::check
