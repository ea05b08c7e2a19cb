// Comparisons: what `expect` asks of a result, and what `when` waits for.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "scenarios/model/place.h"
#include "scenarios/model/target.h"

namespace klamm::scenarios {

// 5, "> 0", "195..205", "!= 1" or any. A time is in sim::Duration's ticks, a size in bytes.
struct Bound {
  static constexpr int64_t lowest = std::numeric_limits<int64_t>::min();
  static constexpr int64_t highest = std::numeric_limits<int64_t>::max();

  int64_t min = lowest;
  int64_t max = highest;
  bool outside = false;  // !=
  bool is_time = false;

  [[nodiscard]] bool holds(int64_t value) const { return (min <= value && value <= max) != outside; }
  [[nodiscard]] std::string text() const;  // as a file has it
  bool operator==(const Bound&) const = default;
};

// A count, a measure or an invariant: lost, billing.skipped, orders-0.end, shop.errors.NOT_ENOUGH_REPLICAS.
struct Quantity {
  std::string scope;  // a client, topic, partition or host; empty: the whole run
  std::string name;   // "lost", "errors.NOT_ENOUGH_REPLICAS", "isr-holds-committed"

  [[nodiscard]] std::string text() const;
  bool operator==(const Quantity&) const = default;
};

// Only what the file states; the counts that must be 0 unless named are added when a run is judged.
struct Expectation {
  Place place;
  Quantity quantity;
  Bound bound;

  bool operator==(const Expectation&) const = default;
};

struct Condition {
  enum class Kind : uint8_t {
    count,           // shop.acked >= 100
    isr,             // isr of orders-0 == 1: its size
    log_end,         // log end of orders-0 [on broker-2] >= 5
    log_start,       // log start of orders-0 [on broker-2] > 0
    high_watermark,  // high watermark of orders-0 [on broker-2] >= 5
    leader,          // leader of orders-0 == broker-2: `bound` is on the broker's id, and `none` is -1
    stable,          // billing stable
    moment,          // next append [of orders-0]: `quantity` holds the name from moment.h, and what it is of
  };

  Kind kind = Kind::count;
  Quantity quantity;  // of count
  PartitionName partition;
  std::string name;  // the host after "on" (empty: the leader), or the consumer that is stable
  Bound bound;

  [[nodiscard]] std::string text() const;
  bool operator==(const Condition&) const = default;
};

}  // namespace klamm::scenarios
