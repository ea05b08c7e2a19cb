// What a real program adds to the trace.
#pragma once

#include "sim/event.h"

namespace klamm::sim::guest {

enum class Stream : int64_t { out, error };

struct LinePrinted {
  static constexpr EventType type{"line_printed", "stream:stdout|stderr text:name hash"};
  Stream stream;
  Name text;
  int64_t hash;  // of the text, so that the trace's hash covers it
};

}  // namespace klamm::sim::guest
