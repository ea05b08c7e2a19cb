// Where the verdict of a served or replayed run goes.
#pragma once

#include "cli/report_files.h"
#include "reports/export.h"
#include "serve/comparison.h"
#include "serve/session.h"

namespace klamm::cli {

class Outcome {
 public:
  // Checks at once that all can be written. `other` is one more output of the command, and `input` what it reads.
  Outcome(const CommonFlags& flags, const std::optional<std::string>& export_to,
          const std::optional<std::string>& other, const std::string& input)
      : files_(flags, {input}, other), export_(export_to) {}

  // Whether a file goes to standard output, so that nothing else may.
  bool is_quiet() const { return files_.is_quiet(); }
  // Of a session that has finished. `comparison` is for the replay of another version's recording.
  Status report(const serve::Session& session, double wall_seconds, const std::string& replay,
                const serve::Comparison* comparison = nullptr);

 private:
  ReportFiles files_;
  reports::Export export_;
};

}  // namespace klamm::cli
