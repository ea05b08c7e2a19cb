// An answer that comes later. Coordinators never block midway: they keep a copy of this, and the handler waits on it.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "sim/signal.h"

namespace klamm::broker {

template <class Value>
class Deferred {
 public:
  explicit Deferred(sim::Host& host) : shared_(std::make_shared<Shared>(host)) {}

  void give(Value value) const {
    shared_->value = std::move(value);
    shared_->given.notify();
  }

  // Call it once.
  Value wait() const {
    while (!shared_->value) shared_->given.wait();
    return std::move(*shared_->value);
  }

 private:
  struct Shared {
    explicit Shared(sim::Host& host) : given(host) {}

    sim::Signal given;
    std::optional<Value> value;
  };

  std::shared_ptr<Shared> shared_;
};

}  // namespace klamm::broker
