// The output of kafka-topics, kafka-configs and kafka-features, in any order and with other lines between. It goes by
// the labels, since releases and pasting change all else.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// Each line that the three print has one of these.
inline constexpr std::string_view labels_of_tools[] = {
    "PartitionCount:", "Replicas: ", "FinalizedVersionLevel:", "onfigs for ", "onfig for ", " synonyms={"};

// Whether one of them printed this line.
[[nodiscard]] bool is_of_a_tool(std::string_view line);

class ToolReader {
 public:
  ToolReader(Statements& statements, const Text& text) : statements_(statements), text_(text) {}

  void scan(const std::string& run, int64_t first_line);
  // Whether there was anything.
  bool finish();

 private:
  // What kafka-configs printed for a topic or a broker, or for all brokers.
  struct Entity {
    enum class Kind : uint8_t { none, topic, broker, defaults, other };

    Kind kind = Kind::none;
    std::string name;
    Place place;
    bool is_all = false;
    std::map<std::string, Line> lines;
    std::set<std::string> stated;  // not left to Kafka's default
    std::set<std::string> own;     // set for this one, while it ran
    std::string release;
    size_t entries = 0;  // kept or not
    bool has_synonyms = false;
  };

  void read_line(std::string_view line, const Place& place);
  bool read_topic(std::string_view line, const Place& place);
  void read_feature(std::string_view line, const Place& place);
  TopicStatement& topic_named(const std::string& name, const Place& place);

  // configs.cpp
  bool read_heading(std::string_view line, const Place& place);
  bool read_config(std::string_view line, const Place& place);
  void end_section();
  void note_lack(std::string_view missing);
  void end_topic();
  void add_brokers();
  void add_broker(Entity broker, bool is_first);

  Statements& statements_;
  const Text& text_;
  std::map<std::string, size_t> positions_;  // of the topics
  std::set<std::string> ids_;                // of the brokers that are named anywhere
  ClusterStatement features_;
  int last_line_ = 0;
  bool follows_topic_ = false;
  bool is_adjacent_ = false;  // no other line has come since the last of kafka-configs
  bool has_output_ = false;

  Entity section_;
  std::map<std::string, Entity> brokers_;
  Entity inherited_;  // from the brokers, as the topics' synonyms show
  Entity defaults_;
  bool lists_all_brokers_ = false;
};

// "a=1,b=x,y"
[[nodiscard]] Lines listed_configs(std::string_view list, const Place& place);
// Whether the line starts what kafka-configs prints for one entity.
[[nodiscard]] bool is_heading(std::string_view line);
// `entity` is what follows --entity-type.
[[nodiscard]] Edit alter_command(const Place& place, const std::string& entity, std::string_view setting,
                                 std::string_view value);
void put_in_effect(Config& into, Config printed);

}  // namespace klamm::audit
