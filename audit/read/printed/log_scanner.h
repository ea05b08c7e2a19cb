// Finds the blocks of settings in a log of any length, and keeps those of interleaved programs apart.
#pragma once

#include "audit/read/printed/blocks.h"

namespace klamm::audit {

class LogScanner {
 public:
  // `take` gets each program at the end, or when it has been silent for longer than many others.
  LogScanner(const Text& text, std::function<void(const Program&)> take) : text_(text), take_(std::move(take)) {}

  void scan(const std::string& run, int64_t first_line);
  void finish();

 private:
  struct Running : Program {
    std::optional<Block> open;
    std::vector<Block> waiting;  // for their version
    std::map<std::string, size_t> positions;
    std::string version;
    Block librdkafka;  // the last client, without the settings of its topics
    bool has_topic_part = false;
    int64_t last_entry = 0;
    int64_t last_seen = 0;
  };

  Running& program_of(std::string_view origin);
  [[nodiscard]] bool is_in_a_block(const Running& program) const;
  const Program& note_sign(std::string_view line, Program::Sign sign);
  void read_piece(std::string_view line);
  void read_line(std::string_view line);
  void read_librdkafka(std::string_view line, std::string_view origin);
  void read_between_headings(Running& program, std::string_view text);
  void read_entries(Running& program, std::string_view text);
  void open(Running& program, Block block);
  void close(Running& program);
  void keep_waiting(Running& program);
  void retire(Running& program);

  const Text& text_;
  std::function<void(const Program&)> take_;
  std::map<std::string, Running, std::less<>> programs_;
  std::string last_to_open_;
  std::string split_record_;  // its pieces so far
  std::string split_stream_;
  int64_t line_ = 0;
  int64_t open_until_ = 0;  // the last line that may belong to a block
};

}  // namespace klamm::audit
