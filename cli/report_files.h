// The files that --json, --junit and --html ask for. None appears unless all can be written.
#pragma once

#include <functional>

#include "cli/commands.h"
#include "cli/output_file.h"

namespace klamm::cli {

// Every member throws scenarios::BadInput.
class ReportFiles {
 public:
  using Report = std::function<std::string()>;

  // Checks at once that they can be written, and clash neither with the inputs nor with one `other` output.
  ReportFiles(const CommonFlags& flags, const std::vector<std::string>& inputs,
              const std::optional<std::string>& other = {})
      : is_quiet_(check_outputs({flags.json, flags.junit, flags.html, other}, inputs)),
        files_{open_if_asked(flags.json), open_if_asked(flags.junit), open_if_asked(flags.html)} {}

  // Whether a file goes to standard output, so that nothing else may.
  bool is_quiet() const { return is_quiet_; }

  // Makes only those that were asked for.
  void write(const Report& json, const Report& junit = {}, const Report& html = {}) {
    const Report* reports[] = {&json, &junit, &html};
    for (size_t index = 0; index < std::size(files_); ++index) {
      if (files_[index]) files_[index]->write((*reports[index])());
    }
    for (std::optional<OutputFile>& file : files_) {
      if (file) file->commit();
    }
  }

 private:
  bool is_quiet_;
  std::optional<OutputFile> files_[3];
};

}  // namespace klamm::cli
