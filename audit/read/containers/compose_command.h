// What the `entrypoint` and `command` of a Compose service say about Kafka, be they lists or lines for a shell.
#pragma once

#include "audit/read/lines.h"

namespace klamm::audit {

struct Command {
  Place place;
  std::string text;             // empty: the image's own
  Lines overrides;              // of kafka-server-start
  std::string properties_file;  // that kafka-server-start is given
  bool runs_unknown_script = false;
};

// Adds the topics that it creates, and doubts any other setting in it.
[[nodiscard]] Command read_command(Statements& statements, const Node& service);

}  // namespace klamm::audit
