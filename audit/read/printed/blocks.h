// The blocks of settings that Kafka's programs print as they start, with only those values that the audit has a use
// for.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

struct Block {
  enum class Kind : uint8_t { other, producer, consumer, librdkafka, broker, streams, worker, connector };

  struct Printed {
    std::string text;  // as a file would have it; empty for `null`
    int64_t line = 0;
  };

  Kind kind = Kind::other;
  int64_t line = 0;
  std::map<std::string, Printed, std::less<>> values;
  std::string version;           // of the next "Kafka version" of its program, or else of the last
  std::string last_name;         // kept or not
  size_t entries = 0;            // likewise
  bool is_mixed = false;         // with the lines of another
  bool says_idempotent = false;  // the producer did, once it was made
  bool lacks_its_topic = false;  // librdkafka announced a topic's settings, and has not printed them yet

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  // Empty if it is missing.
  [[nodiscard]] std::string_view value(std::string_view name) const;
  void add(std::string_view name, std::string_view printed, int64_t at);
  [[nodiscard]] bool is_javas_client() const { return kind == Kind::producer || kind == Kind::consumer; }
  // Whether a Java client has printed its last setting.
  [[nodiscard]] bool has_ended() const { return is_javas_client() && last_name.starts_with("value."); }
};

// Of the class that prints "NAME values:".
[[nodiscard]] Block::Kind kind_of_block(std::string_view class_name);
// The same for blocks that differ only in ids.
[[nodiscard]] std::string likeness_of(const Block& block);

// What a Java client is for, as its ids tell.
struct Purpose {
  enum class Kind : uint8_t { application, internal, streams, connector, mirror, channel, dead_letters };

  Kind kind = Kind::application;
  std::string_view owner{};  // the Streams application, connector, channel or sink's group, if the ids show it
};

inline constexpr std::string_view sinks_group = "connect-";

[[nodiscard]] Purpose purpose_of(const Block& client);
// Whether a client of a Connect worker's own topics would have this client.id.
[[nodiscard]] bool is_workers_id(std::string_view id);

// What one container or process printed. Like blocks are there once, and of one broker only the last.
struct Program {
  enum class Sign : uint8_t { spring_boot, spring_kafka, cloud_stream, smallrye };

  std::string origin;  // of librdkafka, with the client's name
  std::vector<Block> blocks;
  std::set<Sign> signs;
  int64_t headless_line = 0;  // the end of a client's block whose start is missing
};

// block_settings.cpp

// Those that are not null.
[[nodiscard]] Source source_of(const Text& text, const Block& block);
// The settings that act in a client, whose place and release it sets. Both doubt a block that is not whole.
[[nodiscard]] Lines client_lines(Statements& statements, const Text& text, const Block& block, ClientStatement& client);
[[nodiscard]] ClusterStatement broker_in(Statements& statements, const Text& text, const Block& block);

}  // namespace klamm::audit
