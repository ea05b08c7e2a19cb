// What a container's command comes to, with its scripts followed.
#pragma once

#include "audit/read/containers/container_files.h"

namespace klamm::audit {

// Of a program that is neither the shell's nor a script that could be read.
struct Call {
  std::string program;
  Word path;
  Words arguments;
  bool is_sure = true;  // not if a condition decides
};

struct Startup {
  ContainerFiles files;
  Lines variables;  // the container's, and those that its scripts export
  std::vector<Call> calls{};
  Words unread_scripts{};
  std::vector<const Text*> scripts{};  // that were read
  std::set<std::string> used_variables{};

  // The last of any of these programs, which spaces part.
  [[nodiscard]] const Call* call_of(std::string_view programs) const;
};

// `hooks` are the scripts that the image runs by itself, if they are there: each a path, or a folder of them.
[[nodiscard]] Startup startup_of(Reading& reading, Marker& marker, const Container& container, ContainerFiles files,
                                 std::string_view hooks);

// kafka-topics and its like, which only talk to a cluster.
[[nodiscard]] bool is_kafka_tool(std::string_view program);

}  // namespace klamm::audit
