#include "search/draw.h"

#include <rapidcheck.h>

#include <algorithm>
#include <bit>

namespace klamm::search {

void generate(uint64_t seed, uint64_t stream, const std::function<void()>& build) {
  const rc::Gen<bool> generator = rc::gen::exec([&build] {
    build();
    return true;
  });
  generator(rc::Random{rc::Random::Key{seed, stream, 0, 0}}, rc::kNominalSize).value();
}

int64_t draw_between(int64_t low, int64_t high) { return *rc::gen::inRange(low, std::max(low, high) + 1); }

sim::Duration draw_duration(sim::Duration shortest, sim::Duration longest) {
  const int64_t low = std::max<int64_t>(sim::to_millis(shortest), 1);
  const int64_t high = std::max(sim::to_millis(longest), low);
  const int64_t doublings = std::bit_width(static_cast<uint64_t>((high - 1) / low));
  const int64_t floor = low << draw_between(0, doublings - 1);
  return sim::millis(draw_between(floor, std::min(2 * floor, high)));
}

}  // namespace klamm::search
