// What Kafka promises, and what releases it from each promise.
//
//   const Ruling ruling = rule_on(facts, harm);
//   if (ruling.is_violation()) report(ruling.promise);
#pragma once

#include <string_view>

#include "check/harm.h"
#include "protocol/settings/rules.h"

namespace klamm::check {

struct Facts;

// An event that Kafka permits, and after which a promise does not hold for certain offsets of certain partitions.
// Results have each under its name here, with dashes.
enum class Waiver : uint8_t {
  none,
  unclean_election,
  replicas_lost_data,
  damaged_file,
  metadata_lost,
  known_bug,
  sequences_reset,
  producer_forgotten,
  producer_snapshot,
  implied_ack,
  unreplicated_state,
  delete_retention,
  offsets_moved,
  late_state_write,
  member_failed,
  position_unchecked,
  revoked_uncommitted,
  late_fetch,
  came_back,
};

struct Ruling {
  std::string_view promise{};  // empty if Kafka promises nothing against this harm, under these settings
  Waiver waiver = Waiver::none;
  // The historic bug whose own rule acted. It is a waiver if the release has it, and not if the run only restores it.
  const protocol::Bug* bug = nullptr;

  bool is_violation() const { return !promise.empty() && waiver == Waiver::none; }
};

Ruling rule_on(const Facts& facts, const Harm& harm);

}  // namespace klamm::check
