// What the faults are tried on: the cluster, with one topic, one producer and one consumer.
#pragma once

#include "audit/clusters.h"
#include "protocol/settings/settings.h"

namespace klamm::audit {

struct Client {
  std::vector<const ClientStatement*> stated;  // all that are alike; none if Klamm supplied this client
  protocol::Settings settings{protocol::Scope::producer};

  [[nodiscard]] bool is_stated() const { return !stated.empty(); }
  [[nodiscard]] std::string file() const { return is_stated() ? stated.front()->place.file : ""; }
  [[nodiscard]] bool is_librdkafka() const { return settings.scope() == protocol::Scope::librdkafka; }
  [[nodiscard]] std::string library() const;  // "java 2.8" or "librdkafka"

  bool operator==(const Client&) const = default;
};

struct Producer : Client {
  bool transactional = false;
  bool has_outbox = false;

  bool operator==(const Producer&) const = default;
};

struct Consumer : Client {
  Conduct conduct{};

  bool operator==(const Consumer&) const = default;
};

// Its file, and its name there if it has one.
[[nodiscard]] std::string title_of(const ClientStatement& client);

struct ClientPair {
  Producer producer;
  Consumer consumer;
  std::string guessed_client;  // "java 2.8" if a Java client's release is one of several that are tried
};

struct Setup : ClientPair {
  const Cluster* cluster = nullptr;
  protocol::Settings broker;                     // of the cluster's release
  std::optional<protocol::Settings> controller;  // if it has its own
  std::map<std::string, std::string> features;
  std::optional<bool> zookeeper;
  int32_t brokers = 3;
  bool ephemeral = false;
  std::vector<std::string> topics;                   // all that are alike in what can matter; the first stands for them
  std::vector<const TopicStatement*> stated_topics;  // those of them that a file states
  bool has_default_replicas = false;                 // one of them has
  int32_t replicas = 3;
  protocol::Settings topic{protocol::Scope::topic};

  [[nodiscard]] bool has_eligible_leaders() const;
  // The topic's own settings over those that the brokers and the controller give it.
  [[nodiscard]] protocol::Settings topic_in_effect() const;
};

// Enough of them that each kind of topic of each cluster meets each client, in each release that it might be. Adds to
// what is assumed. `kafka` and `java` override the releases. Throws BadInput if the cluster or a client would not
// start.
[[nodiscard]] std::vector<Setup> setups_of(Statements& statements, const std::vector<Cluster>& clusters,
                                           std::optional<protocol::Release> kafka,
                                           std::optional<protocol::Release> java);

}  // namespace klamm::audit
