// klamm audit FILE...
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "audit/read/files.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/report_files.h"
#include "cli/terminal.h"
#include "reports/audit/audit_report.h"
#include "scenarios/model/validation.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

protocol::Release release_of_flag(const std::string& flag, std::string_view text) {
  return scenarios::release_named(scenarios::Origin{flag}, trim(text));
}

std::vector<check::Metric> counts_named(const std::string& list) {
  std::vector<std::string_view> names;
  for (const check::MetricInfo& info : check::all_metrics()) {
    if (info.kind == check::MetricKind::count && check::is_harm(info.metric)) names.push_back(info.name);
  }
  const scenarios::Origin flag{"--fail-on"};
  std::vector<check::Metric> counts;
  for (const std::string_view word : split(list, ',')) {
    counts.push_back(*check::find_metric(names[flag.index_among(word, names)]));
  }
  if (counts.empty()) flag.refuse("the value is missing");
  return counts;
}

void take_audit_flags(const AuditArguments& arguments, audit::ReadOptions& reading, audit::Options& options) {
  if (arguments.overrides.kafka) options.kafka = release_of_flag("--kafka", *arguments.overrides.kafka);
  if (arguments.client) {
    const std::string client = lower_case(trim(*arguments.client));
    constexpr std::string_view java = "java";
    reading.librdkafka = client == "librdkafka";
    if (!reading.librdkafka && (!client.starts_with(java) || client == java))
      throw BadInput({"--client"}, "expected librdkafka, or java and its release in quotes, as in 'java 2.8'");
    if (!reading.librdkafka) options.java = release_of_flag("--client", client.substr(java.size()));
  }
  const std::string profiles = arguments.profile.value_or("");
  for (const std::string_view profile : split(profiles, ',')) reading.profiles.emplace_back(profile);
  options.outage = arguments.outage.value_or(options.outage);
  if (options.outage < std::chrono::seconds{1} || options.outage > audit::longest_outage)
    throw BadInput({"--outage"}, "expected from 1s to the limit of " + duration_text(audit::longest_outage));
  if (arguments.fail_on) options.fail_on = counts_named(*arguments.fail_on);
  options.jobs = arguments.jobs;
}

std::vector<audit::File> files_named(const std::vector<std::string>& paths) {
  if (paths.empty()) throw BadInput({"klamm audit"}, "name the files that hold your Kafka settings");
  std::vector<audit::File> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
      throw BadInput({path}, "this is a folder; name the files in it that hold Kafka settings");
    const std::string name = path == "-" ? "stdin" : path;
    if (std::ranges::count(files, name, &audit::File::name) == 0)
      files.push_back({name, std::string{read_file(path, audit::most_file_bytes).text()}});
  }
  return files;
}

void write_risks(audit::Audit& audit, const std::string& folder) {
  if (!audit.risks.empty()) make_folder(folder);
  for (audit::Risk& risk : audit.risks) {
    const std::string number = audit.setups.size() > 1 ? fmt::format("-{}", risk.setup + 1) : "";
    risk.file = std::filesystem::path{folder} /
                fmt::format("audit-{}-{}{}.yaml", risk.fault->name, check::info_of(risk.kind).name, number);
    risk.replay = shell_command({"klamm", "run", risk.file});
    write_whole(risk.file, risk.scenario);
  }
}

}  // namespace

Status audit_command(const AuditArguments& arguments) {
  if (arguments.read_only && (arguments.json || arguments.junit))
    throw BadInput({"--read-only"}, "this has no result for --json or --junit; it prints to standard output");
  audit::ReadOptions reading;
  reading.exists = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
  };
  audit::Options options;
  take_audit_flags(arguments, reading, options);
  audit::Audit audit = audit::prepare(audit::read_files(files_named(arguments.files), reading), options);
  ReportFiles files{arguments, arguments.files};
  check_folder(arguments.out, "name another folder with --out");

  size_t warned = 0;
  const auto print_warnings = [&] {
    while (warned < audit.statements.warnings.size()) print_message(audit.statements.warnings[warned++]);
  };
  print_warnings();
  for (const std::string& doubt : audit.statements.doubts) print_message(doubt);
  if (arguments.read_only) {
    print(stdout, reports::reading_json(audit));
    return Status::passed;
  }
  audit::run(audit, options);
  print_warnings();

  write_risks(audit, arguments.out);
  files.write([&] { return reports::audit_json(audit); }, [&] { return reports::audit_junit(audit); });
  if (!files.is_quiet()) print(stdout, reports::audit_text(audit, output_style()));
  return audit.passed() ? Status::passed : Status::failed;
}

}  // namespace klamm::cli
