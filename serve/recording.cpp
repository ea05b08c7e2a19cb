#include "serve/recording.h"

#include <fmt/core.h>

#include "protocol/codec.h"
#include "protocol/records/batch.h"
#include "scenarios/model/limits.h"
#include "scenarios/model/place.h"

namespace klamm::serve {
namespace {

constexpr std::string_view before_format = "Klamm recording, format ";
constexpr std::string_view first_line = "Klamm recording, format 2\n";
constexpr std::string_view first_line_of_format_1 = "Klamm recording, format 1\n";
// No wall clock is further than this from the simulated calendar.
constexpr sim::Duration longest_calendar_move = std::chrono::years{1000};

// These follow the kinds of input.
enum EntryKind : uint8_t { version_entry = 100, scenario_entry, address_entry, end_entry, checkpoint_entry };

struct Entry {
  uint8_t kind;
  int64_t at = 0;
  int64_t connection = 0;
  int64_t number = 0;
  sim::Bytes bytes{};
};

// Its size, its checksum, and what those cover.
std::string encoded(const Entry& entry) {
  sim::ByteBuffer body;
  protocol::Writer writer{body};
  writer.integer(entry.kind);
  for (const int64_t field : {entry.at, entry.connection, entry.number}) writer.int64(field);
  writer.raw(entry.bytes.span());
  sim::ByteBuffer head;
  protocol::Writer{head}.integer(static_cast<uint32_t>(body.size()));
  protocol::Writer{head}.integer(protocol::crc32c(body.span()));
  return std::string{sim::as_text(head.span())}.append(sim::as_text(body.span()));
}

Entry next_entry(protocol::Reader& file) {
  const auto size = file.integer<uint32_t>();
  const auto checksum = file.integer<uint32_t>();
  const sim::Bytes body = file.slice(size);
  if (protocol::crc32c(body.span()) != checksum) protocol::throw_malformed("a checksum is wrong");
  protocol::Reader reader{body};
  return {reader.integer<uint8_t>(), reader.int64(), reader.int64(), reader.int64(), reader.rest()};
}

Entry next_of_kind(protocol::Reader& file, EntryKind kind) {
  Entry entry = next_entry(file);
  if (entry.kind != kind) protocol::throw_malformed("an entry is out of place");
  return entry;
}

Input input_of(Entry entry, const std::vector<Input>& before) {
  const auto kind = static_cast<Input::Kind>(entry.kind);
  const sim::Instant at{sim::Duration{entry.at}};
  const bool is_first = before.empty() || before.back().kind == Input::Kind::reset;
  if (kind > Input::last_kind) protocol::throw_malformed("an entry is of no known kind");
  if (at < (is_first ? sim::Instant{} : before.back().at) || at.time_since_epoch() > scenarios::limits::time)
    protocol::throw_malformed("a time is impossible");
  if (entry.number < -longest_calendar_move.count() || entry.number > longest_calendar_move.count())
    protocol::throw_malformed("a number is impossible");
  return {kind, at, entry.connection, entry.number, std::move(entry.bytes)};
}

}  // namespace

std::string recorded_start(std::string_view version, std::string_view scenario, uint64_t seed) {
  return std::string{first_line} + encoded({.kind = version_entry, .bytes = sim::Bytes::copy_of(version)}) +
         encoded(
             {.kind = scenario_entry, .number = static_cast<int64_t>(seed), .bytes = sim::Bytes::copy_of(scenario)});
}

std::string recorded_address(const sim::Address& address) {
  return encoded({.kind = address_entry, .number = address.port, .bytes = sim::Bytes::copy_of(address.host)});
}

std::string recorded_input(const Input& input) {
  return encoded({static_cast<uint8_t>(input.kind), input.at.time_since_epoch().count(), input.connection, input.number,
                  input.bytes});
}

std::string recorded_checkpoint(const Checkpoint& checkpoint) {
  return encoded(
      {checkpoint_entry, 0, static_cast<int64_t>(checkpoint.events), static_cast<int64_t>(checkpoint.trace_hash)});
}

std::string recorded_end(std::optional<uint64_t> trace_hash, std::string_view result) {
  return encoded(
      {end_entry, 0, trace_hash ? 1 : 0, static_cast<int64_t>(trace_hash.value_or(0)), sim::Bytes::copy_of(result)});
}

bool starts_as_recording(std::string_view bytes) { return bytes.starts_with(before_format); }

Recording read_recording(const sim::Bytes& bytes, const std::string& file) {
  if (!starts_as_recording(bytes.text()))
    throw scenarios::BadInput({file}, "this is not a recording, or has been changed; 'klamm serve --record' makes one");
  if (!bytes.text().starts_with(first_line) && !bytes.text().starts_with(first_line_of_format_1))
    throw scenarios::BadInput({file}, "the format of this recording is later than Klamm " KLAMM_VERSION " can read");
  protocol::Reader reader{bytes.slice(first_line.size(), std::dynamic_extent)};
  size_t position = first_line.size();
  try {
    Recording recording{std::string{next_of_kind(reader, version_entry).bytes.text()}};
    const Entry scenario = next_of_kind(reader, scenario_entry);
    recording.scenario = scenario.bytes.text();
    recording.seed = static_cast<uint64_t>(scenario.number);
    for (bool has_ended = false; !has_ended;) {
      position = bytes.size() - reader.remaining();
      Entry entry = next_entry(reader);
      if (entry.kind == address_entry) {
        recording.addresses.push_back({std::string{entry.bytes.text()}, static_cast<uint16_t>(entry.number)});
      } else if (entry.kind == checkpoint_entry) {
        if (recording.checkpoints.size() + 1 != recording.inputs.size())
          protocol::throw_malformed("a checkpoint is out of place");
        recording.checkpoints.push_back({static_cast<uint64_t>(entry.connection), static_cast<uint64_t>(entry.number)});
      } else if (entry.kind == end_entry) {
        if (entry.connection != 0) recording.trace_hash = static_cast<uint64_t>(entry.number);
        recording.result = entry.bytes.text();
        has_ended = true;
      } else {
        recording.inputs.push_back(input_of(std::move(entry), recording.inputs));
      }
    }
    if (recording.inputs.empty() || recording.inputs.back().kind != Input::Kind::finish)
      protocol::throw_malformed("its end is out of place");
    if (reader.remaining() > 0) protocol::throw_malformed("more follows its end");
    return recording;
  } catch (const protocol::MalformedMessage& error) {
    throw scenarios::BadInput({file}, fmt::format("the recording is damaged at byte {}: {}", position, error.what()));
  }
}

}  // namespace klamm::serve
