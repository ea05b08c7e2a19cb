// A run as a few lines of plain words: the faults, and what the cluster and its clients made of them.
#pragma once

#include <string>
#include <vector>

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

}  // namespace klamm::check
