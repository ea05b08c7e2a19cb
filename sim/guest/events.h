// What a real program adds to the trace.
#pragma once

#include "sim/event.h"
#include "sim/guest/shared/calls.h"

namespace klamm::sim::guest {

struct LinePrinted {
  static constexpr EventType type{"line_printed", "stream:stdout|stderr text:name hash"};
  Stream stream;
  Name text;
  int64_t hash;  // of the text, so that the trace's hash covers it
};

}  // namespace klamm::sim::guest
