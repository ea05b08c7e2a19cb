// The registry's state. It knows only what it has read from its topic, its own writes included.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clients/consumer/consumer.h"
#include "clients/producer/producer.h"
#include "clients/schemas/registry.h"

namespace klamm::clients {

struct CompatibilityLevel {
  Compatibility direction = Compatibility::backward;
  bool transitive = false;  // against every version, not just the latest

  // "BACKWARD_TRANSITIVE"
  std::string name() const;
  static std::optional<CompatibilityLevel> named(std::string_view name);
};

// Whatever writes blocks, and throws ClientError if the topic cannot be reached.
class SchemaStore {
 public:
  // The schema's id for each version.
  using Versions = std::map<int32_t, int32_t>;
  enum class Deleted : bool { no, yes };

  SchemaStore(sim::Host& host, const RegistryOptions& options);

  void catch_up();

  // Null if there is none.
  const AvroSchema* schema(int32_t id) const;
  std::vector<std::string> subjects() const;
  Versions versions(const std::string& subject, Deleted deleted = Deleted::no) const;
  std::optional<int32_t> version_of(const std::string& subject, const AvroSchema& schema) const;
  // The empty subject stands for all that have no level of their own.
  std::optional<CompatibilityLevel> own_level(const std::string& subject) const;
  CompatibilityLevel level(const std::string& subject) const;
  // Against one version, or else against those that the subject's level names.
  std::optional<std::string> incompatibility(const std::string& subject, const AvroSchema& proposed,
                                             std::optional<int32_t> version = {}) const;

  // Registers the schema if the subject does not have it. Throws Failure::serialization if it is not compatible.
  int32_t id_of(const std::string& subject, const AvroSchema& schema);
  // A deleted version keeps its number, and its schema its id. A purged one is forgotten.
  void delete_version(const std::string& subject, int32_t version);
  void purge_version(const std::string& subject, int32_t version);
  void set_level(const std::string& subject, std::optional<CompatibilityLevel> level);

 private:
  struct Entry {
    int32_t id;
    Deleted deleted;
  };

  void apply(std::string_view key, const std::optional<std::string_view>& value);
  void write(const std::string& key, const std::optional<std::string>& value);
  void write_version(const std::string& subject, int32_t version, const Entry& entry, const AvroSchema& schema);

  sim::Host& host_;
  CompatibilityLevel default_level_;
  protocol::TopicPartition partition_{std::string{schemas_topic}, 0};
  Producer producer_;
  Consumer consumer_;
  sim::Mutex writing_;
  std::map<int32_t, AvroSchema> schemas_;
  std::map<std::string, std::map<int32_t, Entry>> subjects_;
  std::map<std::string, CompatibilityLevel> levels_;
};

// Confluent's REST routes. The request is its method, a space, its target, a newline and its body.
RestAnswer answer_by_rest(SchemaStore& store, std::string_view request);
RestAnswer rest_error(int code, std::string_view message);

}  // namespace klamm::clients
