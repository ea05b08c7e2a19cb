// Values as Confluent's Avro serializer frames them: a zero, the writer's schema id, then the Avro bytes.
#pragma once

#include "clients/schemas/registry.h"
#include "clients/serializers.h"

namespace klamm::clients {

// Takes and gives JSON, as AvroSchema does. It blocks when it has to ask the registry.
class AvroSerializer final : public Serializer<std::string> {
 public:
  // `schema` is what it writes, and what it reads other schemas' values as.
  AvroSerializer(sim::Host& host, AvroSchema schema,
                 sim::Address registry = {std::string{registry_host}, registry_port})
      : registry_(host, std::move(registry)), schema_(std::move(schema)) {}

  const AvroSchema& schema() const { return schema_; }

  // Registers the schema under the subject TOPIC-value.
  std::string serialize(std::string_view topic, const std::string& json) override {
    const int32_t id = registry_.id_of(std::string{topic} + "-value", schema_);
    return '\0' + IntegerSerializer{}.serialize(topic, id) + schema_.encode(json);
  }

  std::string deserialize(std::string_view topic, std::string_view bytes) override {
    if (bytes.size() < prefix_size || bytes.front() != '\0') {
      throw ClientError{Failure::serialization, "the value does not begin with a schema id"};
    }
    const int32_t id = IntegerSerializer{}.deserialize(topic, bytes.substr(1, sizeof id));
    return schema_.decode(bytes.substr(prefix_size), registry_.schema(id));
  }

 private:
  static constexpr size_t prefix_size = 5;

  RegistryClient registry_;
  AvroSchema schema_;
};

}  // namespace klamm::clients
