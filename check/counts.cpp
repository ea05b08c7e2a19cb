#include "check/counts.h"

#include <array>

#include "sim/text/figures.h"

namespace klamm::check {
namespace {

constexpr uint8_t producer = MetricInfo::producer;
constexpr uint8_t consumer = MetricInfo::consumer;
constexpr uint8_t instance = MetricInfo::instance;
constexpr uint8_t topic = MetricInfo::topic;
constexpr uint8_t broker = MetricInfo::broker;
// A pipeline is a consumer that produces.
constexpr uint8_t client = producer | consumer;
constexpr uint8_t place = topic | MetricInfo::partition;

enum Trait : uint8_t { at_end = 0, live = 1, zero = 2 };

constexpr MetricInfo count(Metric metric, std::string_view name, uint8_t scopes, Trait trait) {
  return {metric, name, MetricKind::count, Unit::number, scopes, trait == live, trait == zero};
}
constexpr MetricInfo invariant(Metric metric, std::string_view name, uint8_t scopes = place) {
  return {metric, name, MetricKind::invariant, Unit::number, scopes, false, false};
}
constexpr MetricInfo measure(Metric metric, std::string_view name, uint8_t scopes, Trait trait,
                             Unit unit = Unit::number) {
  return {metric, name, MetricKind::measure, unit, scopes, trait == live, false};
}

constexpr std::array<MetricInfo, metric_count> metrics{
    count(Metric::sent, "sent", client | topic, live),
    count(Metric::acked, "acked", client | topic, live),
    count(Metric::failed, "failed", client | topic, live),
    count(Metric::lost, "lost", client | place, zero),
    count(Metric::dropped, "dropped", client | topic, zero),
    count(Metric::unnoticed, "unnoticed", client | topic, at_end),
    count(Metric::expired, "expired", client | place, at_end),
    count(Metric::ghosts, "ghosts", client | place, at_end),
    count(Metric::duplicated, "duplicated", client | place, at_end),
    count(Metric::reordered, "reordered", client | place, at_end),
    count(Metric::processed, "processed", consumer | instance | place, live),
    count(Metric::skipped, "skipped", consumer | place, zero),
    count(Metric::dead_lettered, "dead_lettered", consumer | instance | place, live),
    count(Metric::unprocessed, "unprocessed", consumer | place, zero),
    count(Metric::reprocessed, "reprocessed", consumer | instance | place, live),
    count(Metric::repeated, "repeated", consumer | instance | place, live),
    count(Metric::out_of_order, "out_of_order", consumer | instance | place, live),
    count(Metric::stale_keys, "stale_keys", client | topic, at_end),
    count(Metric::aborted_reads, "aborted_reads", consumer | place, at_end),
    count(Metric::diverged, "diverged", place, at_end),
    count(Metric::stuck, "stuck", client | place, zero),
    count(Metric::violations, "violations", client | topic, zero),

    invariant(Metric::one_leader_per_epoch, "one-leader-per-epoch"),
    invariant(Metric::isr_holds_committed, "isr-holds-committed"),
    invariant(Metric::leader_holds_committed, "leader-holds-committed"),
    invariant(Metric::end_offset_monotonic, "end-offset-monotonic"),
    invariant(Metric::compaction_keeps_latest, "compaction-keeps-latest"),
    invariant(Metric::stored_as_sent, "stored-as-sent"),
    invariant(Metric::local_deletion_is_stored, "local-deletion-is-stored"),
    invariant(Metric::replicas_catch_up, "replicas-catch-up"),
    invariant(Metric::clean_handover, "clean-handover", consumer | place),
    invariant(Metric::one_controller_per_epoch, "one-controller-per-epoch", 0),
    invariant(Metric::committed_metadata_is_kept, "committed-metadata-is-kept", 0),
    invariant(Metric::acked_commit_survives, "acked-commit-survives", consumer),
    invariant(Metric::stale_commit_is_refused, "stale-commit-is-refused", consumer),
    invariant(Metric::input_has_output, "input-has-output", consumer | place),
    invariant(Metric::tombstone_reaches_replicas, "tombstone-reaches-replicas"),
    invariant(Metric::tombstone_reaches_consumers, "tombstone-reaches-consumers", consumer | place),
    invariant(Metric::retry_is_recognised, "retry-is-recognised"),
    invariant(Metric::poll_follows_position, "poll-follows-position", consumer | place),
    invariant(Metric::acknowledgement_is_final, "acknowledgement-is-final", consumer | place),
    invariant(Metric::one_holder_per_record, "one-holder-per-record", consumer | place),
    invariant(Metric::deliveries_are_limited, "deliveries-are-limited", consumer | place),

    measure(Metric::errors, "errors", client, live),
    measure(Metric::exits, "exits", client | instance | broker, live),
    measure(Metric::aborted, "aborted", client | topic, live),
    measure(Metric::retries, "retries", client | place, live),
    measure(Metric::produce_requests, "produce_requests", client, live),
    measure(Metric::max_ack_time, "max_ack_time", client | place, live, Unit::time),
    measure(Metric::max_send_block, "max_send_block", client | topic, live, Unit::time),
    measure(Metric::max_lag, "max_lag", consumer | place, live),
    measure(Metric::max_delay, "max_delay", consumer | instance | place, live, Unit::time),
    measure(Metric::max_queue, "max_queue", consumer | instance, live),
    measure(Metric::max_rate, "max_rate", consumer, live),
    measure(Metric::rebalances, "rebalances", consumer, live),
    measure(Metric::revoked, "revoked", consumer | instance | place, live),
    measure(Metric::failed_commits, "failed_commits", consumer | instance, live),
    measure(Metric::idle_instances, "idle_instances", consumer, at_end),
    measure(Metric::max_deliveries, "max_deliveries", consumer | place, live),

    measure(Metric::unavailable, "unavailable", place, at_end, Unit::time),
    measure(Metric::elections, "elections", place, live),
    measure(Metric::start, "start", place, at_end),
    measure(Metric::local_start, "local_start", place, at_end),
    measure(Metric::end, "end", place, at_end),
    measure(Metric::high_watermark, "high_watermark", place, at_end),
    measure(Metric::stored, "stored", client | place, at_end),
    measure(Metric::skew, "skew", topic, at_end),
    measure(Metric::bytes, "bytes", place | broker, at_end, Unit::bytes),
    measure(Metric::remote_bytes, "remote_bytes", place, at_end, Unit::bytes),
    measure(Metric::max_directory_bytes, "max_directory_bytes", broker, at_end, Unit::bytes),
    measure(Metric::offline_directories, "offline_directories", broker, live),
    measure(Metric::leaders, "leaders", broker, at_end),
    measure(Metric::replicas, "replicas", broker, at_end),
};

constexpr bool follows_the_enumeration() {
  for (size_t index = 0; index < metrics.size(); ++index) {
    if (static_cast<size_t>(metrics[index].metric) != index || metrics[index].name.empty()) return false;
  }
  return true;
}
static_assert(follows_the_enumeration());

constexpr std::string_view error_prefix = "errors.";

}  // namespace

std::span<const MetricInfo> all_metrics() { return metrics; }

const MetricInfo& info_of(Metric metric) { return metrics[static_cast<size_t>(metric)]; }

bool is_harm(Metric metric) {
  if (info_of(metric).kind == MetricKind::measure)
    return metric == Metric::exits || metric == Metric::offline_directories;
  return metric != Metric::sent && metric != Metric::acked && metric != Metric::processed &&
         metric != Metric::dead_lettered;
}

std::optional<Metric> find_metric(std::string_view name) {
  if (!error_in(name).empty()) return Metric::errors;
  for (const MetricInfo& info : metrics) {
    if (info.name == name) return info.metric;
  }
  return std::nullopt;
}

std::string_view error_in(std::string_view name) {
  return name.starts_with(error_prefix) ? name.substr(error_prefix.size()) : std::string_view{};
}

std::string figure_text(Unit unit, int64_t value) {
  if (unit == Unit::time) return span_text(sim::Duration{value});
  return unit == Unit::bytes ? size_text(value) : std::to_string(value);
}

}  // namespace klamm::check
