#include "search/player.h"

namespace klamm::search {

class Player::Snapshot {};

Player::Player(sim::LogLevel log) : log_(log) {}
Player::~Player() = default;

void Player::forget() { snapshot_.reset(); }

std::string Player::play(const scenarios::Scenario& plan, const Reading& read) {
  Probes probes;
  const auto on_event = [&](const sim::Event& event, const sim::World& /*world*/) { probes.observe(event); };
  const scenarios::RunResult result =
      scenarios::run_scenario(plan, {.seed = *plan.seed, .log = log_, .on_event = on_event});
  return read(result, probes);
}

bool is_played_from_a_snapshot(const scenarios::Scenario& plan) { return plan.start_up && plan.executes(); }

}  // namespace klamm::search
