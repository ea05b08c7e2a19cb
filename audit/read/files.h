// Reads a team's files, telling the form and the role of each by its content. docs/audit.md lists the forms.
#pragma once

#include <functional>
#include <span>

#include "audit/statements.h"

namespace klamm::audit {

inline constexpr int64_t most_file_bytes = 16 << 20;

struct File {
  std::string name;
  std::string bytes;
};

struct ReadOptions {
  bool librdkafka = false;            // a client's file that could be for either library is for this one
  std::vector<std::string> profiles;  // of Spring, in place of spring.profiles.active
  // Whether there is a file at that path. One that the real program would also read must not be passed over.
  std::function<bool(const std::string& path)> exists = [](const std::string&) { return false; };
};

// Throws BadInput for a value that the real program would refuse, a form that the audit does not read, and a file with
// no Kafka settings.
[[nodiscard]] Statements read_files(std::span<const File> files, const ReadOptions& options = {});

}  // namespace klamm::audit
