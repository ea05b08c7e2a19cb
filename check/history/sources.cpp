#include "check/history/sources.h"

namespace klamm::check {
namespace {

enum class Shown : uint8_t { nothing, part, all };

struct Visibility {
  Side side = Side::producer;
  Shown by_wire = Shown::all;
  Shown with_reports = Shown::all;
  Shown by_program = Shown::all;
};

constexpr Visibility visibility_of(Metric metric) {
  using enum Metric;
  switch (metric) {
    // A record can also expire in its producer's buffer.
    case dropped: return {Side::producer, Shown::part};
    case sent: return {Side::producer, Shown::nothing};
    // Only an application knows what it was told of a failed send.
    case failed:
    case unnoticed:
    case ghosts: return {Side::producer, Shown::nothing, Shown::all, Shown::nothing};
    case max_send_block: return {Side::producer, Shown::nothing, Shown::nothing};
    // The checker hears of no real group unless it reports.
    case processed:
    case skipped:
    case unprocessed:
    case reprocessed:
    case repeated:
    case out_of_order:
    case aborted_reads: return {Side::consumer, Shown::part};
    case dead_lettered:
    case max_lag:
    case max_delay:
    case max_queue:
    case max_rate:
    case revoked:
    case failed_commits:
    case idle_instances: return {Side::consumer, Shown::nothing, Shown::nothing};
    default: return {};
  }
}

}  // namespace

Side side_of(Metric metric) { return visibility_of(metric).side; }

std::optional<Gap> Sources::gap_of_programs(Metric metric) const {
  const Visibility visibility = visibility_of(metric);
  if (!declared_.contains({Source::program, visibility.side}) || visibility.by_program == Shown::all)
    return std::nullopt;
  return Gap{Source::program, "cannot be known of a program's records; 'dropped' and 'lost' can"};
}

std::optional<Gap> Sources::gap_in(Metric metric) const {
  if (const auto hidden = hidden_.find(metric); hidden != hidden_.end()) return Gap{Source::broker, hidden->second};
  const Visibility visibility = visibility_of(metric);
  const auto has = [&](Source source) { return declared_.contains({source, visibility.side}); };
  if (const std::optional<Gap> gap = gap_of_programs(metric); gap && (!has_calls_ || has_records_without_call_))
    return gap;
  const bool has_real_clients = has(Source::wire) || has(Source::acknowledgements);
  if (!is_served_ || (has(Source::own_client) && !has_real_clients)) return std::nullopt;
  const bool is_told = has(Source::reports) || (has_real_clients && !has(Source::wire));
  const Shown shown = is_told ? visibility.with_reports : visibility.by_wire;
  if (shown == Shown::all) return std::nullopt;
  return Gap{Source::wire,
             visibility.with_reports == Shown::all ? "the wire does not show it; report it with POST /history"
                                                   : "the wire does not show it",
             shown == Shown::part};
}

}  // namespace klamm::check
