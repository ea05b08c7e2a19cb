// Makes statements of what the programs of one log printed, and tells their frameworks.
#pragma once

#include "audit/read/printed/blocks.h"

namespace klamm::audit {

class LogReader {
 public:
  LogReader(Reading& reading, const Text& text) : reading_(reading), statements_(reading.statements), text_(text) {}

  void read(const Program& program);
  // Whether there was a block. Refuses a file in which there was nothing to audit.
  bool finish(bool has_other_output);

 private:
  void read_frameworks(const Program& program);
  void read_connector(const Source& connector);
  void read_client(const Program& program, const Block& block);
  void read_librdkafka(const Program& program, const Block& block);
  [[nodiscard]] std::optional<ClientStatement> client_for(const Program& program, const Block& block);
  [[nodiscard]] std::optional<ClientStatement> of_connector(const Block& block, std::string_view name);
  [[nodiscard]] ClientStatement of_streams(const Program& program, const Block& block, std::string_view application);
  [[nodiscard]] ClientStatement of_channel(const Block& block, std::string_view channel);
  [[nodiscard]] ClientStatement of_application(const Program& program, const Block& block);
  void add(bool is_producer, ClientStatement client, const Block& block);
  void drop_repeated_topics(size_t first);

  Reading& reading_;
  Statements& statements_;
  const Text& text_;
  // Of the program that is being read.
  std::map<std::string, Source, std::less<>> connectors_;
  std::set<std::string, std::less<>> dead_letters_;  // the channels that have a producer for them
  const Block* worker_ = nullptr;
  bool has_transactions_ = false;  // of Streams

  std::set<std::string> kept_;  // the likenesses of clients
  std::set<std::string> topics_;
  std::map<std::string, ClusterStatement> brokers_;
  bool has_block_ = false;
};

}  // namespace klamm::audit
