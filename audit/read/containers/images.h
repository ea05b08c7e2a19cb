// The images that are known, and the rule by which each turns variables into settings.
#pragma once

#include "audit/read/containers/containers.h"

namespace klamm::audit {

// Of an image that holds Kafka.
enum class Maker : uint8_t {
  unknown,
  apache,
  confluent,
  confluent_local,
  bitnami,
  wurstmeister,
  debezium,
  ubuntu,
  strimzi
};

// What a container runs, unless its command says otherwise.
enum class ImageKind : uint8_t {
  application,
  broker,
  worker,     // of Connect
  companion,  // it keeps at most its own state in Kafka
  zookeeper,
  redpanda,
};

struct Image {
  ImageKind kind = ImageKind::application;
  Maker maker = Maker::unknown;
  bool is_guessed = false;  // by the container's variables and mounts
  std::string tag{};
  std::string folder = "/";  // that its commands start in
  std::string_view hooks{};  // for startup_of
};

// What the server.properties that Kafka ships has, and Kafka's defaults do not.
inline constexpr std::string_view lowered_by_shipped_file =
    "offsets.topic.replication.factor transaction.state.log.replication.factor transaction.state.log.min.isr";

// By its name, or else by these variables of the container.
[[nodiscard]] Image image_of(const Container& container, const Lines& variables);
// Whether its name, or its image's, is one that brokers have.
[[nodiscard]] bool is_named_like_a_broker(const Container& container);
[[nodiscard]] std::optional<protocol::Release> release_of(Statements& statements, const Container& container,
                                                          const Image& image);
// Where a broker keeps its partitions; empty if it does not say. `folders` are those of its file, if any. The first
// of several stands for all.
[[nodiscard]] std::string data_folder(const Container& container, std::string folders);

// "log.dirs" of LOG_DIRS. Two underscores are one, and three a dash.
[[nodiscard]] std::string setting_name(std::string_view variable);
// What KAFKA_X or KAFKA_CFG_X stands for, if that is a setting that no client has. Otherwise empty.
[[nodiscard]] std::string broker_setting_of(const Line& variable);
// Warns of those that the image ignores.
[[nodiscard]] Lines broker_settings_of(Statements& statements, const Lines& variables, Maker maker);
// The name of the variable that gives a broker's setting.
[[nodiscard]] std::string broker_variable(std::string_view setting, Maker maker);

}  // namespace klamm::audit
