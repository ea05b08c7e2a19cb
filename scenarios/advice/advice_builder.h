// Gathers the changes that make up one piece of advice, and words them. It leaves out a setting that the client or
// its release lacks, and one that has the value already.
#pragma once

#include <deque>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "check/postmortem.h"
#include "check/verdict.h"
#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

using check::Postmortem;
using Path = std::vector<std::string>;

// A producer, a consumer, a topic or a cluster's brokers, as the advice so far would leave it.
struct Configurable {
  enum class Kind : uint8_t { producer, consumer, topic, brokers };

  Kind kind;
  std::string name;  // of the client, topic or cluster
  Path path;         // of the map that has its `config`; empty for a real client, or a topic that one made
  protocol::Settings settings;
  const ClientSpec* spec = nullptr;  // null for a real client, whose settings are mostly not known
  bool follows_brokers = false;      // a topic that nobody declares

  [[nodiscard]] bool is_librdkafka() const { return settings.scope() == protocol::Scope::librdkafka; }
  [[nodiscard]] bool is_real() const { return path.empty() && !follows_brokers; }
};

[[nodiscard]] Path below(Path path, const Path& keys);
[[nodiscard]] std::string json_string(std::string_view text);

class AdviceBuilder {
 public:
  AdviceBuilder(const Scenario& played, const Postmortem& known, const check::Verdict& judged)
      : scenario(played), run(known), verdict(judged) {}

  const Scenario& scenario;
  const Postmortem& run;
  const check::Verdict& verdict;

  // That of a pipeline or a mirror is its `output`.
  Configurable& producer(const std::string& client);
  Configurable& producer(check::ProducerId id) { return producer(run.producers[id].client); }
  Configurable& consumer(const std::string& client);
  Configurable& topic(const std::string& name);
  Configurable& brokers(std::string_view cluster);
  // Of a name that is no cluster's, the first.
  [[nodiscard]] const ClusterSpec& cluster_spec(std::string_view cluster) const;
  // Null unless it is a scenario's application of that kind.
  [[nodiscard]] const ProducerSpec* producer_spec(const Configurable& client) const;
  [[nodiscard]] const ConsumerSpec* consumer_spec(const Configurable& client) const;

  // A client's settings go by their Java names, and come out in its own.
  void set(Configurable& owner, std::string_view name, const std::string& value);
  void raise(Configurable& owner, std::string_view name, int64_t least);
  void lower(Configurable& owner, std::string_view name, int64_t most);

  // What an application does: `deed` follows "have NAME", and `key` is that of a scenario's client that says so.
  void have(const Configurable& client, std::string_view deed, const Path& key, const std::string& json);
  // Any other change. With no words it only keeps the rest valid.
  void change(Path path, std::string json, std::string words = {});
  // For what lies outside the scenario.
  void tell(std::string words);

  // `steps` and `meanwhile`, to be edited; they are compared with the scenario's at the end.
  [[nodiscard]] std::span<std::vector<Step>> step_lists();
  [[nodiscard]] auto steps() { return step_lists() | std::views::join; }
  // The words for changes that came without.
  void describe(std::string words);

  // Comes before the changes, as a sentence of its own.
  void explain(std::string sentence) { preface_ = std::move(sentence); }
  // What is left to do if no change is found.
  void otherwise(std::string sentence) { last_resort_ = std::move(sentence); }
  [[nodiscard]] bool empty() const { return clauses_.empty(); }
  void write_to(check::Finding& finding);

 private:
  struct Clause {
    std::string verb;  // "set", "raise" or "lower"; empty if the one item says it all
    std::string owner;
    std::vector<std::string> items;
  };

  Configurable* find(Configurable::Kind kind, std::string_view name);
  Configurable& add(Configurable added) { return configurables_.emplace_back(std::move(added)); }
  void state(Configurable& owner, std::string_view verb, std::string_view name, const std::string& value);
  void state_for_topic(const std::string& topic, std::string_view name, const std::string& value);
  [[nodiscard]] bool clients_would_start() const;
  [[nodiscard]] bool reader_accepts() const;
  [[nodiscard]] std::string sentence() const;

  std::deque<Configurable> configurables_;
  std::vector<std::vector<Step>> step_lists_;  // empty until they are asked for
  std::vector<Clause> clauses_;
  std::vector<check::Change> changes_;
  bool reaches_outside_ = false;  // so the changes alone are not the advice
  std::string preface_;
  std::string last_resort_;
};

}  // namespace klamm::scenarios
