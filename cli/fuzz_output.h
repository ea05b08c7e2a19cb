// What `fuzz` and `merge` leave behind: the report, and a folder with the summary and a scenario for each failure.
#pragma once

#include <string_view>

#include "cli/report_files.h"
#include "search/summary.h"

namespace klamm::cli {

inline constexpr std::string_view summary_file_name = "result.json";

// Every member throws scenarios::BadInput if something cannot be written.
class FuzzOutput {
 public:
  // Checks at once that the files can be written, and that none is among `inputs`.
  FuzzOutput(const CommonFlags& flags, std::string folder, const std::vector<std::string>& inputs);

  // The folder is made only for a shard, or for a search that did not pass.
  Status deliver(search::Summary summary);

 private:
  void fill_folder(search::Summary& summary) const;

  std::string folder_;
  ReportFiles files_;
};

}  // namespace klamm::cli
