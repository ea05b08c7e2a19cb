// What a share group's story has beyond any group's: locks that run out, and records that are archived.
#pragma once

#include <string>
#include <vector>

#include "check/history/facts.h"

namespace klamm::check {

struct QueueMoment {
  sim::Instant at;
  bool is_harm;
  std::string subject;
  std::string sentence;  // as in story.cpp
};

std::vector<QueueMoment> moments_of_queue(const Facts& facts, const GroupFacts& group);

}  // namespace klamm::check
