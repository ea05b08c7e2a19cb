#include "cli/fuzz_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "cli/terminal.h"
#include "reports/fuzz_report.h"
#include "reports/html/fuzz_page.h"
#include "scenarios/file/reader.h"
#include "scenarios/file/writer.h"
#include "scenarios/model/secrets.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

constexpr size_t longest_stem = 80;

// A scenario's name is the user's text, and must not lead out of the folder.
std::string file_name_of(const search::Summary& summary, const search::Failure& failure) {
  std::string stem = summary.scenario.substr(0, longest_stem) + "-" + failure.diagnosis.signature.kind;
  std::ranges::replace_if(stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return fmt::format("{}-{}.yaml", stem, failure.seed);
}

bool executes(const search::Failure& failure) {
  return contains_any(failure.plan, {"\nprograms:\n", "\ndatabases:\n", "\nchecks:\n"});
}

// A page is only read, so its plans need not run. `merge` has nothing but their text.
search::Summary with_masked_plans(search::Summary summary) {
  const scenarios::Overrides only_to_show{.allow_exec = true, .looks_for_programs = false};
  for (search::Failure& failure : summary.failures) {
    if (!executes(failure)) continue;
    try {
      failure.plan =
          write_scenario(without_secrets(scenarios::read_scenario(failure.plan, failure.file, only_to_show).scenario));
    } catch (const BadInput&) {
      failure.plan = "# See " + failure.file;
    }
  }
  return summary;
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
    std::vector<std::string> words{"klamm", "run", failure.file};
    if (!summary.real_kafka.empty()) words.insert(words.end(), {"--real-kafka", summary.real_kafka_folder});
    failure.replay = shell_command(words);
    if (executes(failure)) failure.replay += " --allow-exec";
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
               [&] { return reports::fuzz_page(with_masked_plans(summary)); });
  if (!files_.is_quiet()) print(stdout, reports::fuzz_text(summary, output_style()));
  if (summary.found_defect()) return Status::defect;
  return summary.passed() ? Status::passed : Status::failed;
}

}  // namespace klamm::cli
