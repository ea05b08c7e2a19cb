// Drops, delays or refuses chosen requests on the wire, unknown to the clients and brokers at either end.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "check/history/history.h"
#include "protocol/api_key.h"
#include "protocol/errors.h"
#include "scenarios/model/step.h"
#include "sim/network.h"

namespace klamm::world {

struct Interception {
  scenarios::Intercept spec;
  // The hosts that its targets stand for. Empty: anyone.
  std::vector<sim::HostId> from{};
  std::vector<sim::HostId> to{};

  bool armed = true;
  int64_t matched = 0;
  int64_t hits = 0;
};

class Interceptor final : public sim::Tap {
 public:
  Interceptor(sim::World& world, check::History& history) : world_(world), history_(history) {}

  // The reference lasts as long as the interceptor.
  Interception& arm(Interception interception);
  // Those with a number of `times` run out by themselves.
  void disarm_endless();

  Verdict inspect(const Passage& passage, sim::Bytes& bytes) override;

 private:
  // What awaits the response to a request that was taken.
  struct ResponseFate {
    Verdict verdict;
    sim::Bytes replacement;
  };

  Verdict inspect_request(const Passage& passage, sim::Bytes& frame);
  void tell(const Interception& interception, const Passage& passage);

  sim::World& world_;
  check::History& history_;
  std::deque<Interception> interceptions_;
  // By connection and correlation id.
  std::map<std::pair<int64_t, int32_t>, ResponseFate> response_fates_;
};

}  // namespace klamm::world
