// How a team's file is changed, in its own syntax.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "scenarios/model/place.h"

namespace klamm::audit {

using scenarios::BadInput;
using scenarios::Place;

struct Edit {
  enum class Kind : uint8_t {
    replace,        // `text` takes the place of the key and value that begin at `place`
    insert_above,   // its lines go above that of `place`, indented to that column
    insert_before,  // it goes in front of what begins at `place`, on the same line
    run,            // it is a command
    elsewhere,      // `place` only shows the setting, as a log does; `text` goes where that came from
  };

  Kind kind = Kind::elsewhere;
  Place place;
  std::string text;
};

// What stands on either side of a value, from the start of its key: `KAFKA_NUM_PARTITIONS: "` and `"`. It never holds
// another setting, and so no secret. Empty if the value cannot be replaced where it stands.
struct Frame {
  std::string before;
  std::string after;
};

// Gives the edit that states a setting, which is named as Kafka names it.
using Notation = std::function<Edit(std::string_view setting, std::string_view value)>;

}  // namespace klamm::audit
