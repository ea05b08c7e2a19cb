// klamm audit FILE|FOLDER...
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "audit/read/folder.h"
#include "cli/commands.h"
#include "cli/report_files.h"
#include "cli/terminal.h"
#include "reports/audit/audit_report.h"
#include "scenarios/model/validation.h"
#include "sim/text/figures.h"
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

audit::Lines variables_given(const AuditArguments& arguments) {
  audit::Lines flags;
  for (const std::string& entry : arguments.env) {
    const size_t equals = entry.find('=');
    const std::string name{trim(std::string_view{entry}.substr(0, equals))};
    if (equals == std::string::npos || name.empty()) throw BadInput({"--env"}, "expected NAME=VALUE");
    flags.push_back({name, entry.substr(equals + 1), {"--env"}, "", {fmt::format("--env {}=", name)}});
  }
  audit::Lines variables;
  for (const std::string& path : arguments.env_files) {
    audit::Lines known = variables;
    known.insert(known.end(), flags.begin(), flags.end());
    std::ranges::move(audit::variables_in(audit::load_file(path), known), std::back_inserter(variables));
  }
  variables.insert(variables.end(), flags.begin(), flags.end());
  return variables;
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
  reading.java = options.java;
  reading.variables = variables_given(arguments);
  const std::string profiles = arguments.profile.value_or("");
  for (const std::string_view profile : split(profiles, ',')) reading.profiles.emplace_back(profile);
  options.outage = arguments.outage.value_or(options.outage);
  if (options.outage < std::chrono::seconds{1} || options.outage > audit::longest_outage)
    throw BadInput({"--outage"}, "expected from 1s to the limit of " + duration_text(audit::longest_outage));
  if (arguments.fail_on) options.fail_on = counts_named(*arguments.fail_on);
  options.jobs = arguments.jobs;
}

// Says what stands in the way of a verdict.
Status undecided(const audit::Statements& statements) {
  for (const std::string& doubt : statements.doubts.texts()) print_message(doubt);
  print(stderr, reports::undecided_text(statements, output_style()));
  return Status::bad_input;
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
  if (arguments.files.empty())
    throw BadInput({"klamm audit"}, "name the files that hold your Kafka settings, or a folder to search");
  if (arguments.read_only && (arguments.json || arguments.junit || arguments.sarif))
    throw BadInput({"--read-only"}, "this has no result for --json, --junit or --sarif; it prints to standard output");
  audit::ReadOptions reading{.follows_paths = true};
  audit::Options options;
  take_audit_flags(arguments, reading, options);
  audit::Statements statements = audit::read_paths(arguments.files, reading);
  if (statements.files.empty()) return undecided(statements);
  audit::Audit audit = audit::prepare(std::move(statements), options);
  std::vector<std::string> inputs = audit.statements.files;
  inputs.insert(inputs.end(), arguments.files.begin(), arguments.files.end());
  inputs.insert(inputs.end(), arguments.env_files.begin(), arguments.env_files.end());
  ReportFiles files{arguments, inputs, arguments.sarif};
  std::optional<OutputFile> sarif = open_if_asked(arguments.sarif);
  check_folder(arguments.out, "name another folder with --out");

  size_t warned = 0;
  const auto print_warnings = [&, &warnings = audit.statements.warnings.texts()] {
    while (warned < warnings.size()) print_message(warnings[warned++]);
  };
  print_warnings();
  if (arguments.read_only) {
    for (const std::string& doubt : audit.statements.doubts.texts()) print_message(doubt);
    print(stdout, reports::reading_json(audit));
    return Status::passed;
  }
  if (!audit.statements.doubts.empty()) return undecided(audit.statements);
  audit::run(audit, options);
  print_warnings();
  if (audit.passed()) audit.statements.doubts = audit.statements.doubts_of_a_pass;
  if (!audit.statements.doubts.empty() ||
      (audit.passed() && std::ranges::any_of(audit.statements.left, &audit::LeftFile::rules_out_a_pass)))
    return undecided(audit.statements);

  write_risks(audit, arguments.out);
  if (sarif) sarif->write(reports::audit_sarif(audit));
  files.write([&] { return reports::audit_json(audit); }, [&] { return reports::audit_junit(audit); });
  if (sarif) sarif->commit();
  if (!files.is_quiet()) print(stdout, reports::audit_text(audit, output_style()));
  return audit.passed() ? Status::passed : Status::failed;
}

}  // namespace klamm::cli
