// What the wire and its clients' reports let the checker know of each count, so that no 0 stands for "not seen".
#pragma once

#include "check/counts.h"

namespace klamm::wire {

enum class Sight : uint8_t {
  none,
  partial,  // what is found is true, but finding nothing proves nothing
  whole,
};

// Which end of a record a count is about.
enum class Side : uint8_t { producer, consumer };

struct Visibility {
  Side side = Side::producer;
  Sight on_the_wire = Sight::whole;
  Sight with_reports = Sight::whole;
};

constexpr Visibility visibility_of(check::Metric metric) {
  using enum check::Metric;
  switch (metric) {
    // A record can also expire in its producer's buffer.
    case dropped: return {Side::producer, Sight::partial};
    case sent:
    case failed:
    case unnoticed:
    case ghosts: return {Side::producer, Sight::none};
    case max_send_block: return {Side::producer, Sight::none, Sight::none};
    // The checker hears of no real group unless it reports.
    case processed:
    case skipped:
    case unprocessed:
    case reprocessed:
    case repeated:
    case out_of_order:
    case aborted_reads: return {Side::consumer, Sight::partial};
    case dead_lettered:
    case max_lag:
    case max_delay:
    case max_queue:
    case max_rate:
    case revoked:
    case failed_commits:
    case idle_instances: return {Side::consumer, Sight::none, Sight::none};
    default: return {};
  }
}

}  // namespace klamm::wire
