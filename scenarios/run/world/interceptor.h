// Drops, delays or refuses chosen requests on the wire, unknown to the clients and brokers at either end.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "check/history/history.h"
#include "protocol/api_key.h"
#include "protocol/errors.h"
#include "sim/network.h"

namespace klamm::world {

struct Interception {
  enum class Action : uint8_t { drop_request, drop_response, delay, delay_response, error };

  protocol::ApiKey api{};
  std::vector<sim::HostId> from{};  // empty: anyone
  std::vector<sim::HostId> to{};
  int64_t nth = 1;                   // the first matching request to take, from 1
  std::optional<int64_t> times = 1;  // none: until it is disarmed
  Action action = Action::drop_request;
  sim::Duration delay{};
  protocol::ErrorCode error{};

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
  struct Ambush {
    Verdict verdict;
    sim::Bytes replacement;
  };

  Verdict inspect_request(const Passage& passage, sim::Bytes& frame);
  void tell(const Interception& interception, const Passage& passage);

  sim::World& world_;
  check::History& history_;
  std::deque<Interception> interceptions_;
  // By connection and correlation id.
  std::map<std::pair<int64_t, int32_t>, Ambush> ambushes_;
};

}  // namespace klamm::world
