// What a handler knows about a request beside its body.
#pragma once

#include <cstdint>

#include "protocol/headers.h"

namespace klamm::broker {

struct RequestContext {
  const protocol::RequestHeader& header;
  int64_t connection_id;         // with the header's correlation id, this names the request in events
  std::string_view principal{};  // as protocol::Incoming has it
};

}  // namespace klamm::broker
