// A broker's best guess at the active controller. Following the metadata log keeps it up to date.
#pragma once

#include "broker/node.h"

namespace klamm::broker {

class ControllerLocator {
 public:
  ControllerLocator(sim::Host& host, const NodeConfig& config) : config_(config), moved_(host) {}

  const NodeConfig& config() const { return config_; }
  const Voter& guess() const { return config_.voters[guess_]; }
  // Notified when the guess changes.
  sim::Signal& moved() { return moved_; }

  void try_next() { move_to((guess_ + 1) % config_.voters.size()); }
  void point_at(protocol::NodeId leader) {
    for (size_t index = 0; index < config_.voters.size(); ++index) {
      if (config_.voters[index].id == leader) move_to(index);
    }
  }

 private:
  void move_to(size_t index) {
    if (std::exchange(guess_, index) != index) moved_.notify();
  }

  const NodeConfig& config_;
  size_t guess_ = 0;
  sim::Signal moved_;
};

}  // namespace klamm::broker
