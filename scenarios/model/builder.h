// A scenario in the making, with the names that it has declared and how much of each limit it has used. The reader of
// files and the C++ API both build one, with the checks of validation.h. Whatever is wrong is thrown as BadInput.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scenarios/model/limits.h"
#include "scenarios/model/origin.h"
#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

// One `--set TARGET:KEY=VALUE`.
struct SettingOverride {
  Place place;
  std::string target;
  std::string key;
  std::string value;
  bool found_target = false;
  bool took_effect = false;
};

// What a name stands for.
struct Named {
  enum class Kind : uint8_t {
    topic,
    producer,
    consumer,
    mirror,
    broker,
    controller,
    instance,
    registry,
    program,
    test_host,
    database,
    object_store,
    caller,
    check
  };

  Kind kind;
  int32_t partitions = 0;  // of a topic, as of the step being added
  bool declared = true;    // false for a topic that only a client names
};

// Whether the scenario is expected to declare a topic that a client names.
enum class TopicUse : uint8_t { declared, made_on_demand };

// How much of one limit a scenario has used.
struct LimitUse {
  int64_t limit;
  std::string_view what;
  int64_t total = 0;

  void add(const Origin& at, int64_t more);
};

class ScenarioBuilder {
 public:
  using Kind = Named::Kind;

  Scenario scenario;
  std::vector<std::string> warnings;
  std::vector<SettingOverride> overrides;
  bool served = false;
  std::optional<RealKafka> real;  // for each cluster
  // Of the steps added so far.
  std::optional<protocol::Release> newest_upgrade;
  bool changes_metadata_version = false;
  std::set<std::pair<std::string, protocol::Rule>> rules_turned_on;  // by a feature's level, each with its cluster
  LimitUse records{limits::records, "records"};
  LimitUse payload_bytes{limits::payload_bytes, "bytes in all records"};
  LimitUse workers{limits::workers, "workers"};
  LimitUse programs{limits::programs, "programs"};  // with their instances, databases and checks
  LimitUse moves{limits::partitions, "reassigned partitions"};

  void warn(const Place& place, const std::string& cause) { warnings.push_back(place.describe("warning: " + cause)); }

  // Topics, clients and hosts share one name space. These refuse a name that is taken, and hold to the limits.
  void add_host(const Origin& at, const std::string& name, Kind kind);
  void add_client(const Origin& at, const std::string& name, Kind kind);
  void add_topic(const Origin& at, const std::string& name, int32_t partitions);
  void grow_topic(const Origin& at, const std::string& name, int32_t partitions);
  // Adds the cluster's next broker, and returns its id.
  int32_t add_broker(const Origin& at, const std::string& cluster);
  // The first `brokers` of a cluster, and its controllers.
  void add_nodes(const Origin& at, const ClusterSpec& cluster, int32_t brokers);

  // The newest that any node can run after the steps added so far.
  [[nodiscard]] protocol::Release newest_release() const { return newest_upgrade.value_or(scenario.kafka); }
  [[nodiscard]] const Named* find(std::string_view name) const;
  [[nodiscard]] bool is(std::string_view name, std::initializer_list<Kind> kinds) const;
  [[nodiscard]] std::vector<std::string_view> names_of(std::initializer_list<Kind> kinds) const;
  // Whether the name is left for a real client or group: the scenario is served, and has nothing that it may mean.
  [[nodiscard]] bool is_real(std::string_view name) const;
  [[nodiscard]] int32_t broker_count(const std::string& cluster) const { return broker_counts_.at(cluster); }
  // Refuses `name` unless it is one of these kinds, which `what` describes.
  void require(const Origin& at, std::string_view name, std::initializer_list<Kind> kinds, std::string_view what) const;

  [[nodiscard]] const ClusterSpec& cluster(const Origin& at, std::string_view name) const;
  // The cluster of a topic or host. Refuses a name that lacks one where there are several.
  [[nodiscard]] const ClusterSpec& cluster_of_name(const Origin& at, std::string_view name) const;
  // A topic that a client names. It need not be declared, as brokers create topics on demand.
  std::string use_topic(const Origin& at, std::string name, TopicUse use = TopicUse::declared);
  // A partition that a producer names by number. A step may yet add it.
  int32_t use_partition(const Origin& at, const std::string& topic, int64_t number);
  // Once the steps are added: refuses an undeclared topic that looks like a slip, and a partition that never comes.
  void check_uses();
  // "orders-0", if there is such a partition.
  [[nodiscard]] std::optional<PartitionName> find_partition(std::string_view text) const;
  [[nodiscard]] PartitionName partition(const Origin& at, std::string_view text) const;

  // The rules of a release, with the scenario's bugs.
  [[nodiscard]] protocol::Rules with_bugs(protocol::Rules rules) const;

 private:
  void add_name(const Origin& at, const std::string& name, Named named);

  std::map<std::string, Named, std::less<>> names_;
  std::map<std::string, int32_t> broker_counts_;
  std::vector<std::pair<std::string, Place>> undeclared_topics_;
  std::map<std::string, std::pair<int32_t, Origin>> highest_partitions_;
  LimitUse hosts_{limits::hosts, "hosts"};
  LimitUse partitions_{limits::partitions, "partitions"};
};

// "shop" and 23 of "shop-23".
[[nodiscard]] std::optional<std::pair<std::string, int64_t>> split_number(std::string_view text);
// Refuses what Kafka would not take as a topic's name.
void check_name(const Origin& at, std::string_view name, std::string_view what);

}  // namespace klamm::scenarios
