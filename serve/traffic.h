// All that passes between a served world and the real one. The inputs alone decide what the world does, so a list of
// them replays it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/bytes.h"
#include "sim/time.h"

namespace klamm::serve {

struct Input {
  // Recordings hold these numbers.
  enum class Kind : uint8_t {
    connect,      // `number` is the broker's place among the ports
    bytes,        // from the client
    hang_up,      // by the client
    step,         // POST /steps
    history,      // POST /history
    registry,     // a request to the schema registry: its method, a space, its target, a newline and its body
    inspect,      // GET /result
    calendar,     // `number` is how many microseconds the calendars move, to match the wall clock
    reset,        // POST /reset; the clock of later inputs is the new world's
    finish,       // the last; `bytes` is what went wrong with the command, if anything
    settle,       // POST /finish
    drawn,        // `faults:` gave the last `number` of the steps, and the last `connection` of those under `meanwhile`
    certified,    // `bytes` is the principal of the client's certificate
    turned_away,  // by its entrance; `number` is the LoginFault, and `bytes` the client.id, if it gave one
  };

  static constexpr Kind last_kind = Kind::turned_away;

  Kind kind;
  sim::Instant at{};
  int64_t connection = 0;
  int64_t number = 0;
  sim::Bytes bytes{};
};

struct Output {
  enum class Kind : uint8_t { bytes, close, reset, reply };

  Kind kind;
  int64_t connection;
  sim::Bytes bytes{};  // of a reply: JSON
  int status = 0;      // of a reply
};

using Outputs = std::vector<Output>;

// A request over HTTP is wrong, or cannot be done.
struct Refusal {
  int status;
  std::string cause;

  // {"error": cause}
  std::string json() const;
  static std::optional<std::string> cause_in(std::string_view json);
};

}  // namespace klamm::serve
