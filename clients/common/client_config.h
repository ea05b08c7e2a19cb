// Kafka's clients, as Java's of any release or as librdkafka: producer/, consumer/ and admin/, and on top of them
// mirror/ and schemas/. They run on a simulated host, and reach brokers only through the wire protocol. This header
// holds what a producer or a consumer is made from.
//
//   ClientConfig config{protocol::Settings{protocol::Scope::producer}, protocol::Rules{}};
//   config.settings.set("bootstrap.servers", "broker-1:9092");
//   Producer producer{host, config};
//   producer.send({.topic = "orders", .value = "1"}).get();
#pragma once

#include <string>

#include "protocol/events/common.h"
#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"

namespace klamm::clients {

// Both are of the client's own release, which need not be the brokers'.
struct ClientConfig {
  protocol::Settings settings;
  protocol::Rules rules;
  // Only names things in the trace until the first metadata says which cluster this is.
  std::string cluster_id{protocol::events::default_cluster_id};
};

}  // namespace klamm::clients
