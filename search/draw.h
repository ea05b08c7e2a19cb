// Draws from RapidCheck's generators, for code that builds a value step by step. Apart, so that one file compiles
// RapidCheck. The draws are valid only inside `generate`.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/time.h"

namespace klamm::search {

// Runs `build` as a generator of its own: the same seed and stream give the same draws.
void generate(uint64_t seed, uint64_t stream, const std::function<void()>& build);

// Both ends included.
int64_t draw_between(int64_t low, int64_t high);

inline bool draw_chance(int64_t percent) { return draw_between(0, 99) < percent; }

// Whole milliseconds; each doubling is as likely as any other.
sim::Duration draw_duration(sim::Duration shortest, sim::Duration longest);

template <class Item>
Item draw_one(const std::vector<Item>& items) {
  return items.at(draw_between(0, static_cast<int64_t>(items.size()) - 1));
}

}  // namespace klamm::search
