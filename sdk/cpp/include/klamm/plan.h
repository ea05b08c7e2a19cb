// Random faults and settings: those that `klamm fuzz` draws, for a world of the user's own making.
#pragma once

#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "klamm/types.h"

namespace klamm {

// One or several, named as in a scenario file: "shop", "brokers", "leader of orders-0".
struct Targets {
  Targets() = default;
  Targets(const char* name) : names{name} {}
  Targets(std::string name) : names{std::move(name)} {}
  Targets(std::initializer_list<std::string> list) : names(list) {}

  std::vector<std::string> names;
};

// As `faults:` in a scenario file.
struct FaultOptions {
  std::vector<std::string> kinds{};  // empty: as `faults: all`
  Targets targets{};                 // empty: every host
  Duration over = 10s;               // how long the workload lasts; the first fault comes in its first third
  int32_t max = 5;
  int32_t max_down = 1;
};

// A list of steps. It prints as the text that World::play takes.
class Plan {
 public:
  size_t size() const;
  std::string text() const;
  // Each is a little simpler than this one. Those that remove the most come first.
  std::vector<Plan> shrinks() const;

 private:
  friend class Planner;
  friend class World;
  struct Parts;

  explicit Plan(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

std::ostream& operator<<(std::ostream& out, const Plan& plan);

class World;

// Draws plans for the hosts and topics that a world has now, with times from now on. It may outlive the world.
class Planner {
 public:
  Planner(World& world, const FaultOptions& options);

  Plan operator()(uint64_t seed) const;

 private:
  std::shared_ptr<const Plan::Parts> blank_;
};

enum class Role : uint8_t { broker, producer, consumer };

// What is stated, and random tuning values besides. None is a setting that a promise of Kafka's rests on.
Config random_settings(Role role, uint64_t seed, const Config& stated = {});

}  // namespace klamm
