// Reads a team's files, telling the form and the role of each by its content. docs/audit-forms.md lists the forms.
#pragma once

#include <functional>
#include <span>

#include "audit/statements.h"

namespace klamm::audit {

// Only a log may be longer.
inline constexpr size_t most_file_bytes = 16 << 20;

struct File {
  std::string name;
  std::string bytes;
  std::function<std::string()> more{};  // of a file past the limit: its next piece, or nothing at its end
  bool is_found = false;                // in a folder; if it cannot be read it is left, and not refused
};

// A setting as a file has it, be that a property, a variable or a YAML key.
struct Line {
  std::string name;
  std::string value;
  Place place;
  std::string unknown{};  // the placeholder that keeps the value from being known
  Frame frame{};

  // The same line, as the setting that it stands for.
  [[nodiscard]] Line as(std::string setting) const { return {std::move(setting), value, place, unknown, frame}; }
};

using Lines = std::vector<Line>;

struct ReadOptions {
  bool librdkafka = false;                // a client's file that could be for either library is for this one
  std::optional<protocol::Release> java;  // of --client
  std::vector<std::string> profiles;      // of Spring or Quarkus, in place of the files' own choice
  Lines variables;                        // of --env-file and --env, weakest first
  bool follows_paths = false;             // opens the other files that the real program would read
};

// "-" is standard input. Throws BadInput.
[[nodiscard]] File load_file(const std::string& path);
// Of a file in the syntax of .env. Throws BadInput.
[[nodiscard]] Lines variables_in(const File& file, const Lines& earlier);

// Throws BadInput for a value that the real program would refuse, a form that the audit does not read, and a file with
// no Kafka settings.
[[nodiscard]] Statements read_files(std::span<const File> files, const ReadOptions& options = {});

}  // namespace klamm::audit
