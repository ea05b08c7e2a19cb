// Drops, delays or refuses chosen requests on the wire, unknown to the clients and brokers at either end.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "check/history/history.h"
#include "check/wire/share_watch.h"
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
  // From now on the checker reads the requests of share groups: those that reach a broker, and its own responses.
  void watch_share_groups();

  Verdict inspect(const Passage& passage, sim::Bytes& bytes) override;

 private:
  // What awaits the response to a request that was taken.
  struct ResponseFate {
    Verdict verdict;
    sim::Bytes replacement;
  };

  void tap_network();
  Verdict interfere(const Passage& passage, sim::Bytes& bytes);
  Verdict inspect_request(const Passage& passage, sim::Bytes& frame);
  void tell(const Interception& interception, const Passage& passage);

  sim::World& world_;
  check::History& history_;
  std::deque<Interception> interceptions_;
  std::optional<wire::ShareWatch> share_watch_;
  // By connection and correlation id.
  std::map<std::pair<int64_t, int32_t>, ResponseFate> response_fates_;
};

}  // namespace klamm::world
