// Finds the files of a folder that have to do with Kafka.
#pragma once

#include "audit/read/files.h"

namespace klamm::audit {

// As `read_files`, of files and of what is found in folders. "-" is standard input.
[[nodiscard]] Statements read_paths(const std::vector<std::string>& paths, const ReadOptions& options);

// Whether a text of any syntax names a setting that decides what becomes of records.
[[nodiscard]] bool sets_what_matters(std::string_view text);

}  // namespace klamm::audit
