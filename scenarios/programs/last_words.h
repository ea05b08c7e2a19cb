// What best tells why a process has ended.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "scenarios/model/client_spec.h"
#include "sim/time.h"

namespace klamm::scenarios {

// Of one stream.
class LastWords {
 public:
  void hear(std::string_view line, sim::Instant at);
  [[nodiscard]] bool empty() const { return lines_.empty(); }
  // The last line that names an error, if one came just before the end; else the last.
  [[nodiscard]] std::string_view best() const;

 private:
  struct Line {
    sim::Instant at;
    std::string text;
  };

  std::deque<Line> lines_;
};

// For a program that fails at its start: what in its `run` it may have missed, to follow a sentence. Empty if nothing.
[[nodiscard]] std::string hint_on_start(const ProgramSpec& program);

}  // namespace klamm::scenarios
