// The settings of a Quarkus or MicroProfile application, as SmallRye Config looks them up.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// A file, a document of one, the variables or the system properties.
struct ConfigLayer {
  int64_t ordinal = 0;
  Lines lines;
  Notation add;  // takes the whole key; may be null
  bool holds_variables = false;
};

class MicroProfileConfig {
 public:
  // Of two with one ordinal, the later wins.
  void add(ConfigLayer layer);
  // Weakest first.
  void activate(std::vector<std::string> profiles);

  // With its expressions expanded. Nothing if it is not set or is empty.
  [[nodiscard]] std::optional<Line> find(const std::string& key) const;
  // That of the layer which gives the key.
  [[nodiscard]] int64_t ordinal_of(const std::string& key) const;
  // The keys that are in effect, and the variables that stand for none of them.
  [[nodiscard]] const std::set<std::string>& keys() const { return keys_; }
  [[nodiscard]] const std::set<std::string>& variables() const { return variables_; }

  // Each setting behind the prefix, and without it. A variable gives one in lower case and with dots.
  [[nodiscard]] Lines behind(const std::string& prefix, bool with_variables = true) const;
  // Adds a setting behind the prefix, where the others of that prefix are.
  [[nodiscard]] Notation notation(const std::string& prefix, const Place& place) const;
  // Whether an expression has asked for it so far.
  [[nodiscard]] bool is_referred_to(std::string_view name) const { return referred_to_.contains(variable_name(name)); }
  // Under any profile.
  [[nodiscard]] bool mentions_kafka() const { return mentions_kafka_; }
  [[nodiscard]] bool has_keys_of_profiles() const { return has_keys_of_profiles_; }

 private:
  struct Entry {
    const ConfigLayer* layer = nullptr;
    const Line* line = nullptr;
    size_t position = 0;  // of its layer
    size_t profiles = 0;  // that share its line

    [[nodiscard]] std::pair<int64_t, size_t> strength() const { return {layer->ordinal, position}; }
  };

  static void keep_stronger(Entry& kept, const Entry& other);
  [[nodiscard]] Entry exact(const std::string& key) const;
  [[nodiscard]] Entry in_effect(const std::string& key) const;
  [[nodiscard]] std::optional<Line> expanded(const std::string& key, int depth) const;
  [[nodiscard]] std::string expand(std::string_view text, std::string& unknown, int depth) const;

  std::list<ConfigLayer> layers_;
  std::map<std::string, Entry> by_key_;
  std::map<std::string, Entry> by_variable_;
  std::vector<std::string> profiles_;
  std::set<std::string> of_several_profiles_;
  std::set<std::string> keys_;
  std::set<std::string> variables_;
  bool mentions_kafka_ = false;
  bool has_keys_of_profiles_ = false;
  mutable std::map<std::string, std::optional<Line>> expanded_;
  mutable std::set<std::string> referred_to_;
};

// "a.b" of "%dev,test.a.b".
[[nodiscard]] std::string_view without_profiles(std::string_view key);
// As MicroProfile converts it.
[[nodiscard]] bool is_switched_on(const Line& line);

struct MicroProfileApplication {
  Place place;
  MicroProfileConfig config;
  bool has_files = false;
  std::string_view build;  // its pom.xml or build.gradle; empty if there is none
};

// microprofile_files.cpp

// Whether it is an application's file in a Quarkus project, whatever its keys.
[[nodiscard]] bool is_built_with_quarkus(Reading& reading, const Text& text);
// Uses the files that are in effect. Whether any has to do with Kafka.
bool load_microprofile(Reading& reading, const Application& application, MicroProfileApplication& loaded);

// channels.cpp

// Adds a client for each of Kafka's. `shared` is Quarkus's kafka.*. Whether there is any.
bool add_channels(Statements& statements, const MicroProfileApplication& application, const Lines& shared);
// For an application whose files name no channel: those that its code may declare, or else plain clients.
bool add_unnamed_clients(Statements& statements, const MicroProfileApplication& application, const Lines& shared);

}  // namespace klamm::audit
