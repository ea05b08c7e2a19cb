#include "cli/fuzz_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "cli/terminal.h"
#include "reports/fuzz_report.h"
#include "reports/html/fuzz_page.h"
#include "scenarios/file/writer.h"

namespace klamm::cli {
namespace {

constexpr size_t longest_stem = 80;

// A scenario's name is the user's text, and must not lead out of the folder.
std::string file_name_of(const search::Summary& summary, const search::Failure& failure) {
  std::string stem = summary.scenario.substr(0, longest_stem) + "-" + failure.diagnosis.signature.kind;
  std::ranges::replace_if(stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return fmt::format("{}-{}.yaml", stem, failure.seed);
}

}  // namespace

FuzzOutput::FuzzOutput(const CommonFlags& flags, std::string folder, const std::vector<std::string>& inputs)
    : folder_(std::move(folder)), files_(flags, inputs) {
  check_folder(folder_, "name another folder with --out");
}

void FuzzOutput::fill_folder(search::Summary& summary) const {
  const std::filesystem::path folder{folder_};
  make_folder(folder_);
  for (search::Failure& failure : summary.failures) {
    failure.file = folder / file_name_of(summary, failure);
    failure.replay = shell_command({"klamm", "run", failure.file});
    const auto has = [&](const char* section) { return failure.plan.find(section) != std::string::npos; };
    if (has("\nprograms:\n") || has("\ndatabases:\n") || has("\nchecks:\n")) failure.replay += " --allow-exec";
    // The plans in a shard of Klamm 0.1.0 name no version.
    const bool names_version = failure.plan.starts_with("# Written by Klamm ");
    write_whole(failure.file, std::string{names_version ? "" : scenarios::written_by} + failure.plan);
  }
  write_whole(folder / summary_file_name, search::to_json(summary));
}

Status FuzzOutput::deliver(search::Summary summary) {
  std::error_code ignored;
  // An older summary there must not pass for this run's.
  const bool has_summary = std::filesystem::exists(std::filesystem::path{folder_} / summary_file_name, ignored);
  if (!summary.passed() || summary.is_share || has_summary) fill_folder(summary);
  files_.write([&] { return search::to_json(summary); }, [&] { return reports::fuzz_junit(summary); },
               [&] { return reports::fuzz_page(summary); });
  if (!files_.is_quiet()) print(stdout, reports::fuzz_text(summary, output_style()));
  if (summary.found_defect()) return Status::defect;
  return summary.passed() ? Status::passed : Status::failed;
}

}  // namespace klamm::cli
