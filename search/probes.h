// Rare states with names. How many seeds reach each shows what a scenario's faults never get to.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "sim/event.h"

namespace klamm::search {

class Probes {
 public:
  void observe(const sim::Event& event);
  // Every probe: 1 if the run reached it, else 0.
  [[nodiscard]] std::map<std::string, uint64_t> reached() const;

 private:
  uint64_t reached_ = 0;
};

}  // namespace klamm::search
