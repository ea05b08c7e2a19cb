// A member of the controller quorum. It serves from construction on, on fibers of its own.
#pragma once

#include <memory>

#include "broker/node.h"

namespace klamm::broker {

class ControllerServer;

class Controller {
 public:
  // Recovers the metadata log from host.disk("metadata") and listens on controller_port.
  Controller(sim::Host& host, const NodeConfig& config);
  ~Controller();

  // A clean stop: an active controller first tells the others to elect a successor. On a combined node, call it after
  // the broker has left.
  void shut_down();

 private:
  std::unique_ptr<ControllerServer> server_;
};

}  // namespace klamm::broker
