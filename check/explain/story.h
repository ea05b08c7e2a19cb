// A run as a few lines of plain words: the faults, and what the cluster and its clients made of them.
#pragma once

#include <string>
#include <vector>

#include "sim/event.h"
#include "sim/time.h"

namespace klamm::check {

class History;

struct StoryLine {
  // Which lines a short telling keeps.
  enum class Weight : uint8_t { detail, reaction, harm, fault };
  // The checker's own words, or a quote: a line that a program printed, an HTTP call with its answer.
  enum class Voice : uint8_t { checker, printed, http };

  sim::Duration at;  // since time 0
  Weight weight;
  std::string text;
  Voice voice = Voice::checker;
};

// In the order of time, from time 0 on, with like moments joined into one line.
std::vector<StoryLine> tell_story(const History& history);

// A clause that names the brokers that have moved, if that client has been trying their old addresses in the time since
// then. It begins with "; ", or is empty.
std::string tell_if_left_behind(const History& history, sim::HostId client, sim::Instant since);

}  // namespace klamm::check
