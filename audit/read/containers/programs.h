// What the programs in a container are given: a broker, a Connect worker, Kafka's tools, or an application.
#pragma once

#include "audit/read/containers/images.h"
#include "audit/read/containers/script.h"

namespace klamm::audit {

struct Started {
  const Container* container;
  Image image;
  Startup startup;
};

// servers.cpp

// A broker, a controller or both.
struct Server {
  const Started* started;
  ClusterStatement alone;  // as a cluster of its own
  Lines settings;          // with its ids and addresses
};

// Nothing if it runs none.
[[nodiscard]] std::optional<Server> server_of(Reading& reading, const Started& started);
// For one that reads its variables.
void doubt_unknown_variables(Statements& statements, const Container& container);

// tools.cpp

// What Kafka's tools do to one cluster.
class Administration {
 public:
  // `cluster` is null if it is none of the deployment's.
  Administration(Reading& reading, ClusterStatement* cluster) : reading_(&reading), cluster_(cluster) {}

  void apply(const Started& started, const Call& call);
  // The topics that a broker's image creates by itself.
  void create_listed(const Started& broker);
  // Makes the changes, once all topics are created. Whether any tool did anything.
  bool finish();

 private:
  class Options;

  struct Change {
    std::optional<std::string> topic;  // none: the brokers' defaults
    Place place;
    Lines added;
    std::vector<std::string> deleted;
  };

  std::string name_of(const Word* topic);
  void add_topic(TopicStatement topic, bool is_sure);
  void create_topic(const Options& options, const Call& call);
  void alter(const Options& options, const Started& started, const Call& call);
  void set_features(const Options& options, const Call& call);

  Reading* reading_;
  ClusterStatement* cluster_;
  std::vector<TopicStatement> topics_;
  std::map<std::string, size_t> positions_;
  std::vector<Change> changes_;
};

// The address that a tool is pointed at. Empty if it has none.
[[nodiscard]] std::string address_of(const Call& call);

// clients.cpp

// Whether it runs a Connect worker or MirrorMaker.
bool add_worker(Reading& reading, const Started& started);
// Those that it sends to a worker with curl. Whether there are any.
bool add_connectors(Reading& reading, const Started& started);
// The words of its calls that no reader here takes.
[[nodiscard]] std::string other_commands(const Started& started);
// Hands it to the readers of applications. Whether it has settings for Kafka.
bool add_application(Reading& reading, const Started& started, Lines variables);
// Whether any of them is a setting of Kafka's clients, in a framework's spelling or by convention.
[[nodiscard]] bool have_client_settings(const Lines& variables);

// conventions.cpp

// What a variable such as KAFKA_PRODUCER_ACKS is taken to mean.
struct Convention {
  enum class Role : uint8_t { client, producer, consumer, topic };

  Role role = Role::client;
  // The words before KAFKA and the other words behind it, which tell one client or topic from another.
  std::pair<std::string, std::string> owner;
  std::string prefix;  // all of its name that stands before the setting
  Line setting;
};

// `uses_kafka`: its program is known to, so the name need not say so.
[[nodiscard]] std::optional<Convention> convention_of(const Line& variable, bool uses_kafka);

}  // namespace klamm::audit
