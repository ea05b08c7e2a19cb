// The file that `--record` writes: a first line, then entries, each with a checksum.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "serve/traffic.h"
#include "sim/socket.h"
#include "sim/world.h"

namespace klamm::serve {

// How far a world's trace has come.
struct Checkpoint {
  uint64_t events = 0;
  uint64_t trace_hash = 0;

  [[nodiscard]] static Checkpoint of(const sim::World& world) { return {world.event_count(), world.trace_hash()}; }
  bool operator==(const Checkpoint&) const = default;
};

// Format 1, which 0.1.0 wrote, has neither checkpoints nor a result.
struct Recording {
  std::string version;  // of Klamm
  std::string scenario;
  uint64_t seed = 1;
  std::vector<sim::Address> addresses;  // by place among the ports
  std::vector<Input> inputs;            // the last is a `finish`
  std::vector<Checkpoint> checkpoints;  // after each input, unless a defect came first
  std::string result;                   // as JSON
  std::optional<uint64_t> trace_hash;   // none if a defect ended the run
};

// Each gives the next bytes of the file.
[[nodiscard]] std::string recorded_start(std::string_view version, std::string_view scenario, uint64_t seed);
[[nodiscard]] std::string recorded_address(const sim::Address& address);
[[nodiscard]] std::string recorded_input(const Input& input);
[[nodiscard]] std::string recorded_checkpoint(const Checkpoint& checkpoint);
[[nodiscard]] std::string recorded_end(std::optional<uint64_t> trace_hash, std::string_view result = {});

[[nodiscard]] bool starts_as_recording(std::string_view bytes);
// The inputs share the bytes. `file` names them in messages. Throws BadInput.
[[nodiscard]] Recording read_recording(const sim::Bytes& bytes, const std::string& file);

}  // namespace klamm::serve
