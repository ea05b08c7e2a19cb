// Reads the requests of share groups (KIP-932) off the network, whoever sends and serves them: Klamm's own consumers or
// real ones, its own brokers or real ones. It publishes nothing, so it leaves the trace as it is.
//
//   ShareWatch watch{history};
//   watch.see(passage, frame);  // each request as it leaves for a broker, and each response as the broker sends it
#pragma once

#include <memory>

#include "check/history/history.h"
#include "sim/network.h"

namespace klamm::wire {

class ShareWatch {
 public:
  explicit ShareWatch(check::History& history);
  ~ShareWatch();

  // What is no whole frame, or does not parse, is passed over.
  void see(const sim::Tap::Passage& passage, const sim::Bytes& frame);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace klamm::wire
