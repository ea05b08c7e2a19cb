// A schema registry in the manner of Confluent's: it numbers schemas, refuses one that is not compatible with the
// latest of its subject, and keeps them all in the compacted topic _schemas.
#pragma once

#include <functional>
#include <map>

#include "clients/common/client_config.h"
#include "clients/schemas/avro_schema.h"
#include "sim/host.h"
#include "sim/socket.h"

namespace klamm::clients {

inline constexpr std::string_view schemas_topic = "_schemas";
inline constexpr std::string_view registry_host = "registry";
inline constexpr int32_t registry_port = 8081;

enum class Compatibility : uint8_t {
  none,
  backward,  // the new schema reads the old one's data, so consumers can upgrade first
  forward,   // the old schema reads the new one's data, so producers can
  full,
};

struct RegistryOptions {
  Compatibility compatibility = Compatibility::backward;
  // Each needs bootstrap.servers.
  ClientConfig producer;
  ClientConfig consumer;
  // Called each time that a process has read the topic and begins to listen.
  std::function<void()> on_ready;
};

// A host's whole life. The topic must exist, with one partition.
void run_registry(sim::Host& host, const RegistryOptions& options);

struct RestAnswer {
  int status;
  std::string json;
};

// For Confluent's REST routes. The request is its method, a space, its target, a newline and its body. Blocks.
RestAnswer ask_registry_by_rest(sim::Host& host, const sim::Address& registry, const std::string& request);

// Each call blocks unless it has been answered before. It throws ClientError, with Failure::serialization, if the
// registry refuses, cannot be reached, or does not answer within a minute.
class RegistryClient {
 public:
  RegistryClient(sim::Host& host, sim::Address registry) : host_(host), registry_(std::move(registry)) {}

  // Registers the schema if the subject does not have it.
  int32_t id_of(const std::string& subject, const AvroSchema& schema);
  const AvroSchema& schema(int32_t id);

 private:
  sim::Host& host_;
  sim::Address registry_;
  // By subject and schema text.
  std::map<std::pair<std::string, std::string>, int32_t> ids_;
  std::map<int32_t, AvroSchema> schemas_;
};

}  // namespace klamm::clients
