// Simulated time, in whole microseconds.
#pragma once

#include <chrono>
#include <cstdint>

namespace klamm::sim {

using Duration = std::chrono::microseconds;

// Longer than any run, yet safe to add to an instant several times.
inline constexpr Duration forever{INT64_MAX / 8};

// Kafka's milliseconds as a duration; Long.MAX_VALUE and the like become `forever`.
constexpr Duration millis(int64_t count) { return count >= forever.count() / 1000 ? forever : Duration{count * 1000}; }
constexpr int64_t to_millis(Duration duration) { return duration.count() / 1000; }
constexpr double to_seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e6; }

struct Clock;
struct PulseClock;

// Monotonic time since the world began, skipped time included.
using Instant = std::chrono::time_point<Clock, Duration>;

// Monotonic time that stands still while `skip` jumps. Stamp signs of life with it (last fetch, last
// heartbeat, start of a backoff), so that a jump does not make everyone look dead.
using PulseInstant = std::chrono::time_point<PulseClock, Duration>;

struct Clock {
  Instant now;
  Duration skipped{0};

  PulseInstant pulse_now() const { return PulseInstant{now.time_since_epoch() - skipped}; }
};

}  // namespace klamm::sim

namespace klamm {
using namespace std::chrono_literals;
}
