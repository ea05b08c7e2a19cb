// Requests from this broker to others: one at a time to each, made of whatever has queued up for it meanwhile.
#pragma once

#include <functional>
#include <map>

#include "broker/broker.h"
#include "protocol/rpc/channel.h"

namespace klamm::broker {

class PeerSender {
 public:
  class Peer {
   public:
    Peer(Broker& broker, protocol::NodeId id, std::string_view purpose);

    protocol::NodeId id() const { return id_; }

    // Nothing if the broker is unknown or cannot be reached in request.timeout.ms.
    template <class Request>
    std::optional<typename Request::Response> call(const Request& request) {
      if (!find_address()) return std::nullopt;
      return channel_.call(request, timeout_);
    }

   private:
    friend class PeerSender;

    bool find_address();

    Broker& broker_;
    protocol::NodeId id_;
    sim::Duration timeout_;
    protocol::Channel channel_;
    sim::Signal wake_;
    sim::Task task_;
  };

  // Sends one request and deals with its answer, or returns false without blocking if there is nothing to send.
  using Round = std::function<bool(Peer&)>;

  PeerSender(Broker& broker, std::string_view purpose, Round round)
      : broker_(broker), purpose_(purpose), round_(std::move(round)) {}

  void wake(protocol::NodeId id);

 private:
  Broker& broker_;
  std::string_view purpose_;
  Round round_;
  std::map<protocol::NodeId, Peer> peers_;
};

}  // namespace klamm::broker
