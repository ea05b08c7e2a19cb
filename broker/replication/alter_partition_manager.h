// Carries the leaders' proposed ISR changes to the controller (KIP-497), one request at a time, until it answers.
#pragma once

#include <vector>

#include "broker/broker.h"

namespace klamm::broker {

class ControllerChannel;
class Partition;

class AlterPartitionManager {
 public:
  explicit AlterPartitionManager(Broker& broker) : broker_(broker), submitted_(broker.host) {}

  // Sends whatever proposal the partition has when its turn comes.
  void submit(Partition& partition);

 private:
  void run();
  // Returns whether anything has to be sent again.
  bool send(ControllerChannel& controller);

  Broker& broker_;
  std::vector<Partition*> unsent_;
  sim::Signal submitted_;
  sim::Task sender_;
};

}  // namespace klamm::broker
