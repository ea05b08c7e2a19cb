// The names of everything that the checker counts or measures. docs/results.md defines each.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace klamm::check {

enum class Metric : uint8_t {
  // Counts
  sent,
  acked,
  failed,
  lost,
  dropped,
  unnoticed,
  expired,
  ghosts,
  duplicated,
  reordered,
  processed,
  skipped,
  dead_lettered,
  unprocessed,
  reprocessed,
  repeated,
  out_of_order,
  stale_keys,
  aborted_reads,
  diverged,
  stuck,
  violations,

  // Invariants
  one_leader_per_epoch,
  isr_holds_committed,
  leader_holds_committed,
  end_offset_monotonic,
  compaction_keeps_latest,
  stored_as_sent,
  local_deletion_is_stored,
  replicas_catch_up,
  clean_handover,
  one_controller_per_epoch,
  committed_metadata_is_kept,
  acked_commit_survives,
  stale_commit_is_refused,
  input_has_output,
  tombstone_reaches_replicas,
  tombstone_reaches_consumers,
  retry_is_recognised,
  poll_follows_position,
  acknowledgement_is_final,
  one_holder_per_record,
  deliveries_are_limited,

  // Measures of clients
  errors,
  exits,
  aborted,
  retries,
  produce_requests,
  max_ack_time,
  max_send_block,
  max_lag,
  max_delay,
  max_queue,
  max_rate,
  rebalances,
  revoked,
  failed_commits,
  idle_instances,
  max_deliveries,

  // Measures of partitions and brokers
  unavailable,
  elections,
  start,
  local_start,
  end,
  high_watermark,
  stored,
  skew,
  bytes,
  remote_bytes,
  max_directory_bytes,
  offline_directories,
  leaders,
  replicas,
};

inline constexpr size_t metric_count = static_cast<size_t>(Metric::replicas) + 1;

enum class MetricKind : uint8_t { count, invariant, measure };
enum class Unit : uint8_t { number, time, bytes };  // a time is in ticks of sim::Duration

struct MetricInfo {
  // What may stand before the dot in `billing.skipped`.
  enum Scope : uint8_t { producer = 1, consumer = 2, topic = 4, partition = 8, broker = 16, instance = 32 };

  Metric metric;
  std::string_view name;  // "stale_keys", "isr-holds-committed"
  MetricKind kind;
  Unit unit;
  uint8_t scopes;
  bool live;             // kept up to date as the run goes, so that `when:` can name it
  bool zero_by_default;  // must be 0 unless `expect` names it
};

// In the order of the enumeration.
std::span<const MetricInfo> all_metrics();
const MetricInfo& info_of(Metric metric);
// Whether any of it is bad, as `lost` is and `sent` or `max_lag` is not.
bool is_harm(Metric metric);
// "errors.NOT_ENOUGH_REPLICAS" is `errors`; whether there is such an error is for the caller to check.
std::optional<Metric> find_metric(std::string_view name);
// "NOT_ENOUGH_REPLICAS" of that name; empty for any other.
std::string_view error_in(std::string_view name);

// "12", "1.5 s", "16 KiB".
std::string figure_text(Unit unit, int64_t value);

}  // namespace klamm::check
