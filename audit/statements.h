// What a team's files say about their Kafka: only what takes effect, in Kafka's names and units. Ids, addresses and
// security are never kept, so no secret can reach an output from here.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "protocol/settings/release.h"
#include "scenarios/model/place.h"

namespace klamm::audit {

using scenarios::BadInput;
using scenarios::Place;

struct Value {
  std::string text;
  Place place;
};

using Config = std::map<std::string, Value, std::less<>>;

struct ClusterStatement {
  Place place;
  std::optional<int32_t> brokers;
  bool has_more_brokers = false;  // `brokers` is a lower bound
  std::optional<protocol::Release> kafka;
  std::optional<bool> zookeeper;
  bool ephemeral = false;  // a broker's disk dies with its pod
  Config config;
  Config implied;                    // what the image or the operator sets, where `config` does not
  std::optional<Config> controller;  // of one that is no broker
};

struct TopicStatement {
  Place place;
  std::string name;
  std::optional<int32_t> partitions;
  std::optional<int32_t> replicas;
  Config config;
};

struct ClientStatement {
  enum class Library : uint8_t { java, librdkafka, spring };

  Place place;
  Library library = Library::java;
  Config config;
  bool transactional = false;
  bool static_member = false;
  bool commits_each_record = false;
};

struct Statements {
  std::vector<std::string> files;
  std::vector<ClusterStatement> clusters;
  std::vector<TopicStatement> topics;
  std::vector<ClientStatement> producers;
  std::vector<ClientStatement> consumers;

  std::vector<std::string> warnings;  // each starts with its place
  std::vector<std::string> doubts;    // likewise: what was not understood, and rules out a verdict
  std::vector<std::string> assumed;   // what Klamm had to supply
  std::set<std::string> unmodelled;   // names that Kafka has and Klamm leaves out, other than security's

  // Each keeps a text once, however many brokers or clients share the line.
  void warn(const Place& place, const std::string& cause) { add_once(warnings, place.describe("warning: " + cause)); }
  void doubt(const Place& place, const std::string& cause) { add_once(doubts, place.describe(cause)); }
  void assume(const std::string& text) { add_once(assumed, text); }

 private:
  void add_once(std::vector<std::string>& list, const std::string& text) {
    if (said_.insert(text).second) list.push_back(text);
  }

  std::set<std::string> said_;
};

}  // namespace klamm::audit
