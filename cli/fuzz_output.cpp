#include "cli/fuzz_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "cli/terminal.h"
#include "reports/fuzz_report.h"
#include "reports/html/fuzz_page.h"

namespace klamm::cli {
namespace {

constexpr size_t longest_stem = 80;

// A scenario's name is the user's text, and must not lead out of the folder.
std::string file_name_of(const search::Summary& summary, const search::Failure& failure) {
  std::string stem = summary.scenario.substr(0, longest_stem) + "-" + failure.diagnosis.signature.kind;
  std::replace_if(stem.begin(), stem.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return fmt::format("{}-{}.yaml", stem, failure.seed);
}

}  // namespace

FuzzOutput::FuzzOutput(const CommonFlags& flags, std::string folder, const std::vector<std::string>& inputs)
    : folder_(std::move(folder)),
      is_quiet_(check_outputs({flags.json, flags.junit, flags.html}, inputs)),
      json_(open_if_asked(flags.json)),
      junit_(open_if_asked(flags.junit)),
      html_(open_if_asked(flags.html)) {
  check_folder(folder_, "name another folder with --out");
}

void FuzzOutput::fill_folder(search::Summary& summary) const {
  const std::filesystem::path folder{folder_};
  make_folder(folder_);
  for (search::Failure& failure : summary.failures) {
    failure.file = folder / file_name_of(summary, failure);
    failure.replay = shell_command({"klamm", "run", failure.file});
    if (failure.plan.find("\nprograms:\n") != std::string::npos) failure.replay += " --allow-exec";
    write_whole(failure.file, search::with_version_line(failure.plan));
  }
  write_whole(folder / summary_file_name, search::to_json(summary));
}

Status FuzzOutput::deliver(search::Summary summary) {
  std::error_code ignored;
  // An older summary there must not pass for this run's.
  const bool has_summary = std::filesystem::exists(std::filesystem::path{folder_} / summary_file_name, ignored);
  if (!summary.passed() || summary.is_share || has_summary) fill_folder(summary);
  if (json_) json_->write(search::to_json(summary));
  if (junit_) junit_->write(reports::fuzz_junit(summary));
  if (html_) html_->write(reports::fuzz_page(summary));
  if (json_) json_->commit();
  if (junit_) junit_->commit();
  if (html_) html_->commit();
  if (!is_quiet_) print(stdout, reports::fuzz_text(summary, output_style()));
  if (summary.found_defect()) return Status::defect;
  return summary.passed() ? Status::passed : Status::failed;
}

}  // namespace klamm::cli
