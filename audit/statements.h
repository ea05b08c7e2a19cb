// What a team's files say about their Kafka: only what takes effect, in Kafka's names and units. Ids, addresses and
// security are never kept, so no secret can reach an output from here.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "audit/notation.h"
#include "protocol/settings/release.h"

namespace klamm::audit {

struct Value {
  std::string text;
  Place place;
  Frame frame{};
  bool is_in_effect = false;  // the running cluster printed it, so it beats what any file says
};

using Config = std::map<std::string, Value, std::less<>>;

// Where a broker or a controller has its settings. Advice changes each.
struct NodeStatement {
  Config config;
  Notation add;
  bool is_broker = true;
  bool is_controller = false;
  bool is_partial = false;  // it printed only some of its settings
};

struct ClusterStatement {
  Place place;
  std::string name;  // statements of one name are of one cluster; empty: of whichever cluster the other files describe
  std::optional<int32_t> brokers;
  bool has_more_brokers = false;  // `brokers` is a lower bound
  std::optional<protocol::Release> kafka;
  std::optional<bool> zookeeper;
  bool ephemeral = false;  // a broker's disk dies with its pod
  Config config;
  Config implied;                    // what the image or the operator sets, where `config` does not
  std::optional<Config> controller;  // of one that is no broker
  Config features;                   // levels, by the names of kafka-features; metadata.version as "3.9-IV0"
  Config keys;                       // the lines that give "brokers" (their number) and "storage" (its type)
  std::vector<NodeStatement> nodes;
};

struct TopicStatement {
  Place place;
  std::string name;
  std::optional<int32_t> partitions;
  std::optional<int32_t> replicas;
  Config config;
  std::string cluster;       // empty: in any
  bool is_internal = false;  // it holds a framework's own state, and says nothing of the topics that hold the data
  Config keys;               // the line that gives "replicas"
  Notation add;              // is also asked for "replicas"; may be null
  bool exists = false;       // so without `replicas` they are unknown, and not left to the cluster
};

// What the code around a consumer does.
struct Conduct {
  // Where enable.auto.commit is off. Where it is on, `before_work` says that the code polls ahead of its work,
  // and `never` that each start is that of a new group.
  enum class Commit : uint8_t { after_batch, after_record, before_work, with_work, never };
  // Once a record has thrown on each of its attempts.
  enum class Failure : uint8_t { restart, skip, dead_letter };

  Commit commit = Commit::after_batch;
  Failure failure = Failure::restart;
  int32_t attempts = 1;
  bool whole_batch = false;  // the records of one poll fail together

  bool operator==(const Conduct&) const = default;
};

struct ClientStatement {
  enum class Library : uint8_t { java, librdkafka };

  Place place;
  std::string name;  // a channel, a binding or a connector, where a file has several clients; never a secret
  Library library = Library::java;
  std::optional<protocol::Release> release;  // of the Java client, if the file shows it
  protocol::Release oldest{0, 0, 0};         // that it can be otherwise
  // "Spring Kafka". Its reader says what it assumes of the code; for a plain client the audit does.
  std::string framework;
  Config config;
  Config implied;  // what the framework sets, where `config` does not
  Notation add;
  bool transactional = false;
  bool static_member = false;
  bool resends = false;  // a producer whose source keeps each record until it is acknowledged
  Conduct conduct;
};

// A file of a folder that has to do with Kafka, and is no part of the verdict.
struct LeftFile {
  std::string name;
  std::string reason;
  bool rules_out_a_pass = false;
};

// Sentences, each kept once however many brokers or clients share its line.
class Remarks {
 public:
  void add(const std::string& text) {
    if (said_.insert(text).second) texts_.push_back(text);
  }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }
  [[nodiscard]] bool empty() const { return texts_.empty(); }

 private:
  std::vector<std::string> texts_;
  std::set<std::string> said_;
};

struct Statements {
  std::vector<std::string> files;  // that were taken
  std::vector<LeftFile> left;
  bool is_search = false;  // of a folder
  std::vector<ClusterStatement> clusters;
  std::vector<TopicStatement> topics;
  std::vector<ClientStatement> producers;
  std::vector<ClientStatement> consumers;

  Remarks warnings;                  // each starts with its place
  Remarks doubts;                    // likewise: what was not understood, and rules out a verdict
  Remarks doubts_of_a_pass;          // likewise, but a failure stands whatever these hide
  Remarks assumed;                   // what Klamm had to supply
  std::set<std::string> unmodelled;  // names that Kafka has and Klamm leaves out, other than security's
  std::set<std::string> wanted;      // the variables whose values would end a doubt

  std::shared_ptr<const void> texts;  // which the notations look into

  void warn(const Place& place, const std::string& cause) { warnings.add(place.describe("warning: " + cause)); }
  void doubt(const Place& place, const std::string& cause) { doubts.add(place.describe(cause)); }
  void assume(const std::string& text) { assumed.add(text); }
};

}  // namespace klamm::audit
