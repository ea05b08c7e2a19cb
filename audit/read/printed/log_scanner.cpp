#include "audit/read/printed/log_scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "audit/read/printed/printed_text.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr int64_t longest_gap = 1000;  // lines of others between two of a block
constexpr size_t longest_record = 4 << 20;
constexpr size_t most_programs = 200;
constexpr size_t most_waiting = 64;
constexpr size_t most_blocks = 2000;  // that differ, in one program

constexpr std::string_view heading = "Config values:";

struct Needle {
  const char* text;
  std::optional<Program::Sign> sign{};
};

// Outside a block, only a line with one of these is looked at.
constexpr Needle needles[] = {{"Config values:"},
                              {"Kafka version"},
                              {"Instantiated a"},
                              {"erializer = class "},
                              {"Client configuration:"},
                              {"\" configuration"},
                              {":: Spring Boot ::", Program::Sign::spring_boot},
                              {"KafkaMessageListenerContainer", Program::Sign::spring_kafka},
                              {"#0-0-C-1", Program::Sign::spring_kafka},
                              {".c.s.b.k.", Program::Sign::cloud_stream},
                              {"KafkaMessageChannelBinder", Program::Sign::cloud_stream},
                              {"SRMSG18", Program::Sign::smallrye}};

// "3.7.1" of "Kafka version: 3.7.1". Before 2.2 a space stood before the colon.
std::string_view version_in(std::string_view text) {
  for (const std::string_view label : {"Kafka version: ", "Kafka version : "}) {
    const size_t at = position_in(text, label);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = trim(text.substr(at + label.size(), 20));
    return rest.substr(0, rest.find_first_not_of("0123456789."));
  }
  return {};
}

// "#producer-1"
std::string_view librdkafka_client_in(std::string_view line) {
  const size_t at = std::min(position_in(line, "#producer-"), position_in(line, "#consumer-"));
  if (at == std::string_view::npos) return {};
  const std::string_view name = line.substr(at, 20);
  return name.substr(0, name.find_first_not_of("0123456789", 10));
}

}  // namespace

void LogScanner::scan(const std::string& run, int64_t first_line) {
  const char* const end = run.data() + run.size();
  const auto next_of = [&](const Needle& needle, const char* from) {
    const char* found = std::strstr(from, needle.text);
    return found == nullptr ? end : found;
  };
  const char* hits[std::size(needles)];
  for (size_t i = 0; i < std::size(needles); ++i) hits[i] = next_of(needles[i], run.data());
  const char* nearest = *std::ranges::min_element(hits);
  line_ = first_line;
  for (const char* at = run.data(); at < end; ++line_) {
    if (line_ > open_until_) {
      if (nearest == end) return;
      if (const auto* before = static_cast<const char*>(memrchr(at, '\n', nearest - at))) {
        line_ += count_breaks({at, before + 1});
        at = before + 1;
      }
    }
    const char* const stop = strchrnul(at, '\n');
    const std::string_view line{at, stop};
    at = stop + 1;
    bool is_wanted = line_ <= open_until_ && (has_part(line, " =") || has_part(line, " configuration:"));
    if (nearest < stop) {
      nearest = end;
      for (size_t i = 0; i < std::size(needles); ++i) {
        if (hits[i] < stop) {
          // A thread's name may be on every line, and where they have no origin one such line tells all.
          const bool is_settled = needles[i].sign && note_sign(line, *needles[i].sign).origin.empty();
          is_wanted = is_wanted || !needles[i].sign;
          hits[i] = is_settled ? end : next_of(needles[i], stop);
        }
        if (hits[i] < nearest) nearest = hits[i];
      }
    }
    if (is_wanted || !split_record_.empty() || (line_ <= open_until_ && piece_in(line).end != std::string_view::npos))
      read_piece(line);
  }
}

void LogScanner::read_piece(std::string_view line) {
  const RecordPiece piece = piece_in(line);
  const bool is_last = piece.end == std::string_view::npos;
  if (split_record_.empty() ? is_last : piece.stream != split_stream_) return read_line(line);
  split_record_ += line.substr(0, piece.end).substr(split_record_.empty() ? 0 : piece.start);
  split_stream_ = piece.stream;
  open_until_ = std::max(open_until_, line_ + longest_gap);
  if (is_last || split_record_.size() > longest_record) read_line(std::exchange(split_record_, {}));
}

LogScanner::Running& LogScanner::program_of(std::string_view origin) {
  auto found = programs_.find(origin);
  if (found == programs_.end()) {
    if (programs_.size() >= most_programs) {
      const auto stalest = std::ranges::min_element(programs_, {}, [](auto& each) { return each.second.last_seen; });
      retire(stalest->second);
      programs_.erase(stalest);
    }
    found = programs_.emplace(origin, Running{{.origin = std::string{origin}}}).first;
  }
  found->second.last_seen = line_;
  return found->second;
}

const Program& LogScanner::note_sign(std::string_view line, Program::Sign sign) {
  Running& program = program_of(origin_of(line));
  program.signs.insert(sign);
  return program;
}

void LogScanner::read_line(std::string_view line) {
  const std::string plain = unescaped(line);
  const std::string_view origin = origin_of(line);
  std::string_view text = plain;
  if ((has_part(text, "[thrd:") || has_part(text, "CONF|")) && !has_part(text, heading))
    return read_librdkafka(text, origin);
  // What looked like an origin in front of a heading was part of the log's own pattern, if the entries lack it.
  const bool follows_last = origin.empty() && !last_to_open_.empty() && !has_part(text, heading) &&
                            has_part(text, " =") && !is_in_a_block(program_of(""));
  Running& program = program_of(follows_last ? last_to_open_ : origin);
  for (size_t at = position_in(text, heading); at != std::string_view::npos; at = position_in(text, heading)) {
    size_t start = at;
    while (start > 0 && std::isalnum(static_cast<uint8_t>(text[start - 1])) != 0) --start;
    read_between_headings(program, text.substr(0, start));
    open(program, {.kind = kind_of_block(text.substr(start, at + heading.find(' ') - start))});
    last_to_open_ = origin;
    text.remove_prefix(at + heading.size());
  }
  read_between_headings(program, text);
}

bool LogScanner::is_in_a_block(const Running& program) const {
  return program.open && !program.open->has_ended() && program.last_entry + 1 >= line_;
}

// One line may hold many records, each of any client.
void LogScanner::read_librdkafka(std::string_view line, std::string_view origin) {
  while (!line.empty()) {
    const size_t size =
        std::min({position_in(line.substr(0, 4096), "\n", 1), position_in(line.substr(0, 4096), "},", 1), line.size()});
    const std::string_view record = line.substr(0, size);
    line.remove_prefix(size);
    if (!contains_any(record, {"[thrd:", "CONF|"}) || !contains_any(record, {" configuration", " ="})) continue;
    Running& program = program_of(fmt::format("{} {}", origin, librdkafka_client_in(record)));
    const bool is_of_topic = has_part(record, "Topic \"");
    if (has_part(record, "Client configuration:")) {
      open(program, {.kind = Block::Kind::librdkafka});
    } else if (is_of_topic && has_part(record, "\" configuration")) {
      // Unless it has the default settings, the topic makes another client of it.
      open(program, has_part(record, "(default)") ? Block{} : program.librdkafka);
    } else if (program.open && has_part(record, "Default topic configuration:")) {
      program.open->lacks_its_topic = false;
      program.has_topic_part = true;
    } else {
      read_entries(program, record);
    }
    if (is_of_topic) program.has_topic_part = true;
    if (!program.open || program.has_topic_part) continue;
    program.librdkafka = *program.open;
    program.librdkafka.lacks_its_topic = false;
  }
}

void LogScanner::read_between_headings(Running& program, std::string_view text) {
  read_entries(program, text);
  if (has_part(text, "Instantiated an idempotent") && program.open) program.open->says_idempotent = true;
  const std::string_view version = version_in(text);
  if (version.empty()) return;
  program.version = version;
  if (program.open && program.open->version.empty()) program.open->version = version;
  keep_waiting(program);
}

void LogScanner::read_entries(Running& program, std::string_view text) {
  if (line_ - program.last_entry > longest_gap) close(program);
  while (const std::optional<PrintedEntry> entry = take_entry(text)) {
    const bool ends_a_client =
        entry->value.starts_with("class ") && is_listed(entry->name, "value.serializer value.deserializer");
    if (ends_a_client && (!program.open || program.open->has_ended())) program.headless_line = line_;
    if (!program.open) continue;
    program.open->add(entry->name, entry->value, line_);
    if (program.open->has_ended()) continue;
    program.last_entry = line_;
    open_until_ = line_ + longest_gap;
  }
}

void LogScanner::open(Running& program, Block block) {
  close(program);
  block.line = program.last_entry = line_;
  program.open = std::move(block);
  program.has_topic_part = false;
  open_until_ = line_ + longest_gap;
}

void LogScanner::close(Running& program) {
  std::optional<Block> block = std::exchange(program.open, std::nullopt);
  if (!block || block->kind == Block::Kind::other) return;
  const bool has_waited = !block->version.empty() || program.waiting.size() >= most_waiting;
  program.waiting.push_back(std::move(*block));
  if (has_waited) keep_waiting(program);
}

void LogScanner::keep_waiting(Running& program) {
  for (Block& block : std::exchange(program.waiting, {})) {
    if (block.version.empty()) block.version = program.version;
    const auto [position, is_new] = program.positions.emplace(likeness_of(block), program.blocks.size());
    if (program.positions.size() > most_blocks) {
      throw BadInput(place_at(text_, block.line),
                     fmt::format("the log is past the limit of {} different blocks of settings for one program; give "
                                 "it that of one start",
                                 most_blocks));
    }
    if (is_new) {
      program.blocks.push_back(std::move(block));
    } else if (block.kind == Block::Kind::broker) {
      // It prints them again after each change.
      program.blocks[position->second] = std::move(block);
    }
  }
}

void LogScanner::retire(Running& program) {
  close(program);
  keep_waiting(program);
  take_(program);
}

void LogScanner::finish() {
  if (!split_record_.empty()) read_line(split_record_);
  std::vector<Running*> in_order;
  for (auto& [origin, program] : programs_) {
    close(program);
    keep_waiting(program);
    in_order.push_back(&program);
  }
  std::ranges::sort(in_order, {}, [](const Running* each) {
    return std::pair{each->blocks.empty() ? 0 : each->blocks[0].line, each->origin};
  });
  for (Running* program : in_order) retire(*program);
}

}  // namespace klamm::audit
