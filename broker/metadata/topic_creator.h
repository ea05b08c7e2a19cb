// Has the controller create topics that a client or a coordinator needs and nobody has made.
#pragma once

#include <set>
#include <string>

#include "broker/metadata/cluster_link.h"
#include "protocol/messages/create_topics.h"

namespace klamm::broker {

class TopicCreator {
 public:
  TopicCreator(sim::Host& host, const NodeConfig& config, ClusterLink& link)
      : host_(host), config_(config), link_(link) {}

  void request(const std::string& name);

 private:
  void send_requests();
  protocol::CreateTopicsRequest::Topic describe(const std::string& name) const;

  sim::Host& host_;
  const NodeConfig& config_;
  ClusterLink& link_;
  std::set<std::string> wanted_;
  sim::Task task_;
};

}  // namespace klamm::broker
