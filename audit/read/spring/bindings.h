// Spring Cloud Stream: its bindings to Kafka, and the clients and topics that they make.
#pragma once

#include "audit/read/reading.h"
#include "audit/read/spring/kafka_properties.h"

namespace klamm::audit {

struct Binding {
  std::string name;  // empty if the files name none; it then stands for those that the code makes
  bool is_input = false;
  bool is_of_streams = false;  // of the Kafka Streams binder
  const SpringEnvironment* application = nullptr;
  std::shared_ptr<const SpringEnvironment> environment{};  // of its binder

  // The key that every binder knows, from the binding or else from the defaults.
  [[nodiscard]] std::optional<Line> general(const std::string& key) const;
  // Likewise what only Kafka's binder knows, under `consumer` or `producer`.
  [[nodiscard]] std::optional<Line> own(const std::string& key) const;
  [[nodiscard]] Lines own_entries(const std::string& key) const;

  // Whole keys.
  [[nodiscard]] std::string own_key(const std::string& key) const;
  [[nodiscard]] std::string default_key(const std::string& key) const;
  [[nodiscard]] std::string binder_key(const std::string& key) const;

  // What its binder gives every producer or every consumer, over spring.kafka.
  [[nodiscard]] Lines shared_settings(Statements& statements, protocol::Scope scope) const;
};

// Outputs first.
[[nodiscard]] std::vector<Binding> kafka_bindings(Reading& reading, const SpringEnvironment& environment,
                                                  const Place& place);

// cloud_stream.cpp

// Of a binding that is not of Streams. `client` has the place and the name of the application.
void add_binding_client(Statements& statements, const Binding& binding, ClientStatement client);
void add_provisioned_topics(Statements& statements, const std::vector<Binding>& bindings, const Place& place);
// One for each function that these bindings have, in the names of StreamsConfig.
[[nodiscard]] std::vector<Source> streams_sources(Statements& statements, const std::vector<Binding>& bindings,
                                                  const Place& place);

}  // namespace klamm::audit
