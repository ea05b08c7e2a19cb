// The only file that knows CLI11. Values arrive as text and go through the same parsers as a scenario file's.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/process.h"
#include "cli/serve/arguments.h"
#include "cli/terminal.h"
#include "scenarios/file/schema.h"
#include "sim/text/units.h"
#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm::cli {
namespace {

using scenarios::BadInput;

constexpr int64_t most_jobs = 1024;
constexpr int64_t most_shards = 1'000'000;

template <class Take>
CLI::Option* add_flag_with_value(CLI::App& command, const std::string& flag, const std::string& value,
                                 const std::string& help, Take take) {
  const auto checked = [flag, take](const std::string& text) {
    try {
      if (text.empty() || text.starts_with("--")) throw BadValue("the value is missing");
      take(text);
    } catch (const BadValue& error) {
      throw BadInput({flag}, error.what());
    }
  };
  return command.add_option_function<std::string>(flag, checked, help)->type_name(value);
}

int64_t integer_between(std::string_view text, int64_t min, int64_t max) {
  const int64_t value = parse_integer(text);
  if (value < min) throw BadValue(fmt::format("{} is too small; the least is {}", value, min));
  if (value > max) throw BadValue(fmt::format("{} is above the limit of {}", value, max));
  return value;
}

sim::LogLevel parse_log_level(const std::string& text) {
  if (const std::optional<sim::LogLevel> level = sim::find_log_level(lower_case(text))) return *level;
  constexpr std::string_view levels[] = {"trace", "debug", "info", "warn", "error", "off"};
  throw BadValue("unknown level " + in_quotes(text) + suggestion(text, levels));
}

void add_report_flags(CLI::App& command, CommonFlags& flags) {
  add_flag_with_value(command, "--json", "FILE", "Write the result as JSON; - is standard output",
                      [&](auto& text) { flags.json = text; });
  add_flag_with_value(command, "--junit", "FILE", "Write the result as JUnit XML",
                      [&](auto& text) { flags.junit = text; });
}

void add_html_flag(CLI::App& command, CommonFlags& flags) {
  add_flag_with_value(command, "--html", "FILE", "Write the result as a web page",
                      [&](auto& text) { flags.html = text; });
}

void add_override_flags(CLI::App& command, scenarios::Overrides& overrides) {
  command.add_flag("--fixed", overrides.fixed, "Apply the file's fix, if it has one");
  command.add_option("--bug", overrides.bugs, "Restore a historic bug, or cure it with =off")
      ->type_name("ID[=off]")
      ->allow_extra_args(false);
  command.add_option("--set", overrides.settings, "Override a Kafka setting of 'cluster', a topic or a client")
      ->type_name("TARGET:KEY=VALUE")
      ->allow_extra_args(false);
}

void add_common_flags(CLI::App& command, CommonFlags& flags) {
  add_flag_with_value(command, "--kafka", "RELEASE", "Use this release in place of the file's",
                      [&](auto& text) { flags.overrides.kafka = text; });
  add_override_flags(command, flags.overrides);
  add_report_flags(command, flags);
  add_flag_with_value(command, "--log", "LEVEL", "Log to standard error: trace, debug, info, warn, error or off",
                      [&](auto& text) { flags.log = parse_log_level(text); });
}

void add_export_flag(CLI::App& command, std::optional<std::string>& folder) {
  add_flag_with_value(command, "--export", "DIR", "At the end, write the brokers' disks as Kafka log directories",
                      [&](auto& text) { folder = text; });
}

void add_allow_exec(CLI::App& command, CommonFlags& flags) {
  command.add_flag("--allow-exec", flags.overrides.allow_exec, "Let the file run its programs, with your rights");
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App* run = app.add_subcommand("run", "Run scenarios once each, and tell what happened");
  run->add_option("scenario", arguments.scenarios, "Files, folders or built-in names")->type_name("");
  add_flag_with_value(*run, "--seed", "N", "The seed; else the file's, else 1",
                      [&](auto& text) { arguments.seed = parse_seed(text); });
  add_common_flags(*run, arguments);
  add_html_flag(*run, arguments);
  add_flag_with_value(*run, "--trace", "FILE", "Write every event as JSON Lines",
                      [&](auto& text) { arguments.trace = text; });
  add_export_flag(*run, arguments.export_to);
  add_allow_exec(*run, arguments);
  run->add_flag("--check-determinism", arguments.check_determinism, "Run twice, and show the first difference");
  return run;
}

void parse_shard(const std::string& text, FuzzArguments& arguments) {
  const size_t slash = text.find('/');
  if (slash == std::string::npos) throw BadValue("expected K/N, as in 2/8");
  const int64_t shards = integer_between(text.substr(slash + 1), 1, most_shards);
  arguments.shard = {static_cast<uint64_t>(integer_between(text.substr(0, slash), 1, shards)),
                     static_cast<uint64_t>(shards)};
}

CLI::App* add_fuzz(CLI::App& app, FuzzArguments& arguments) {
  CLI::App* fuzz = app.add_subcommand("fuzz", "Run a scenario on many seeds, with its random faults");
  fuzz->add_option("scenario", arguments.scenario, "A file or a built-in name")->type_name("");
  add_flag_with_value(*fuzz, "--seeds", "N", "How many seeds (1000)",
                      [&](auto& text) { arguments.seeds = integer_between(text, 1, INT64_MAX); });
  add_flag_with_value(*fuzz, "--first-seed", "N", "The first of them (1)",
                      [&](auto& text) { arguments.first_seed = parse_seed(text); });
  add_flag_with_value(*fuzz, "--time", "DURATION", "Stop after this long, as in 60s", [&](auto& text) {
    arguments.time = parse_duration(text);
    if (arguments.time->count() <= 0) throw BadValue("the time must be more than 0s");
  });
  add_flag_with_value(*fuzz, "--jobs", "N", "Worker processes (one for each core)",
                      [&](auto& text) { arguments.jobs = static_cast<int>(integer_between(text, 1, most_jobs)); });
  add_flag_with_value(*fuzz, "--shard", "K/N", "Take only the Kth of N shares of the seeds",
                      [&](auto& text) { parse_shard(text, arguments); });
  add_flag_with_value(*fuzz, "--out", "DIR", "Where failing scenarios are written (klamm-out)",
                      [&](auto& text) { arguments.out = text; });
  fuzz->add_flag("--stop-at-failure", arguments.stop_at_failure, "Start no more seeds once one has failed");
  fuzz->add_flag("--no-shrink", arguments.no_shrink, "Report each failure with its whole plan");
  add_common_flags(*fuzz, arguments);
  add_html_flag(*fuzz, arguments);
  add_allow_exec(*fuzz, arguments);
  return fuzz;
}

CLI::App* add_merge(CLI::App& app, MergeArguments& arguments) {
  CLI::App* merge = app.add_subcommand("merge", "Join the results of the shards of one fuzz run");
  merge->add_option("folder", arguments.folders, "The --out of each shard")->type_name("")->required();
  add_flag_with_value(*merge, "--out", "DIR", "Where failing scenarios are written (klamm-out)",
                      [&](auto& text) { arguments.out = text; });
  merge->add_flag("--partial", arguments.partial, "Accept that some shards are missing");
  add_report_flags(*merge, arguments);
  add_html_flag(*merge, arguments);
  return merge;
}

CLI::App* add_serve(CLI::App& app, ServeArguments& arguments) {
  CLI::App* serve = app.add_subcommand("serve", "Serve the simulated cluster to real Kafka clients");
  serve->footer("After --, a command to run with KAFKA_BOOTSTRAP_SERVERS and KLAMM_URL set; the run ends with it.");
  serve->add_option("scenario", arguments.scenario, "A file or a built-in name; else three brokers")->type_name("");
  const auto port = [](const std::string& text) { return static_cast<uint16_t>(integer_between(text, 0, UINT16_MAX)); };
  add_flag_with_value(*serve, "--port", "N", "Broker k listens on N+k-1 (9092); 0 picks free ports",
                      [&, port](auto& text) { arguments.ports.port = port(text); });
  add_flag_with_value(*serve, "--http-port", "N", "For steps, results and the schema registry (2 below --port)",
                      [&, port](auto& text) { arguments.ports.http_port = port(text); });
  add_flag_with_value(*serve, "--listen", "ADDRESS", "The IP address to listen on (127.0.0.1)",
                      [&](auto& text) { parse_listen(text, arguments.ports); });
  add_flag_with_value(*serve, "--advertise", "HOST[:PORT]", "Where clients reach the first broker, if ports are mapped",
                      [&](auto& text) { parse_advertise(text, arguments.ports); });
  add_flag_with_value(*serve, "--record", "FILE", "Save all that comes in, for 'klamm replay'",
                      [&](auto& text) { arguments.record = text; });
  add_flag_with_value(*serve, "--seed", "N", "The seed; else the file's, else 1",
                      [&](auto& text) { arguments.seed = parse_seed(text); });
  add_export_flag(*serve, arguments.export_to);
  add_common_flags(*serve, arguments);
  return serve;
}

CLI::App* add_step(CLI::App& app, StepArguments& arguments) {
  CLI::App* step = app.add_subcommand("step", "Have a running 'klamm serve' take a step");
  step->add_option("step", arguments.step, "As in a scenario: 'kill: broker-1'")->type_name("")->required();
  add_flag_with_value(*step, "--url", "URL", "The http address that it printed; else $KLAMM_URL",
                      [&](auto& text) { arguments.url = text; });
  return step;
}

CLI::App* add_replay(CLI::App& app, ReplayArguments& arguments) {
  CLI::App* replay = app.add_subcommand("replay", "Run the cluster's side of a 'klamm serve --record' again");
  replay->add_option("file", arguments.file, "The recording")->type_name("")->required();
  add_report_flags(*replay, arguments);
  add_flag_with_value(*replay, "--trace", "FILE", "Write every event as JSON Lines",
                      [&](auto& text) { arguments.trace = text; });
  add_export_flag(*replay, arguments.export_to);
  add_flag_with_value(*replay, "--unpack", "DIR", "Replay nothing, and write out its scenario, steps and records",
                      [&](auto& text) { arguments.unpack_to = text; });
  add_flag_with_value(*replay, "--log", "LEVEL", "Log to standard error",
                      [&](auto& text) { arguments.log = parse_log_level(text); });
  return replay;
}

// Returns how many words are Klamm's own.
int split_off_command(int count, const char* const* words, ServeArguments& arguments) {
  const auto* dashes = std::find(words, words + count, std::string_view{"--"});
  if (dashes == words + count) return count;
  arguments.command.assign(dashes + 1, words + count);
  if (arguments.command.empty()) throw BadInput({"klamm serve"}, "a command must follow --");
  return static_cast<int>(dashes - words);
}

CLI::App* add_audit(CLI::App& app, AuditArguments& arguments) {
  CLI::App* audit =
      app.add_subcommand("audit", "Read your own Kafka settings, and find the faults that would cost you data");
  audit->add_option("file", arguments.files, "Properties, Spring Boot, Compose or Strimzi files, or described topics")
      ->type_name("");
  add_flag_with_value(*audit, "--client", "CLIENT", "The clients' library, as in 'java 2.8' or librdkafka",
                      [&](auto& text) { arguments.client = text; });
  add_flag_with_value(*audit, "--kafka", "RELEASE", "The brokers' release; else the files', else 4.2",
                      [&](auto& text) { arguments.overrides.kafka = text; });
  add_flag_with_value(*audit, "--profile", "NAMES", "Spring's active profiles, in place of the files'",
                      [&](auto& text) { arguments.profile = text; });
  add_flag_with_value(*audit, "--outage", "DURATION", "How long each fault lasts (60s)",
                      [&](auto& text) { arguments.outage = parse_duration(text); });
  add_flag_with_value(*audit, "--fail-on", "COUNTS", "What no single fault may cause (lost,dropped,skipped)",
                      [&](auto& text) { arguments.fail_on = text; });
  add_flag_with_value(*audit, "--jobs", "N", "Worker processes (one for each core)",
                      [&](auto& text) { arguments.jobs = static_cast<int>(integer_between(text, 1, most_jobs)); });
  add_flag_with_value(*audit, "--out", "DIR", "Where each risk's scenario is written (klamm-out)",
                      [&](auto& text) { arguments.out = text; });
  audit->add_flag("--read-only", arguments.read_only, "Play no fault; print what was read and assumed, as JSON");
  add_report_flags(*audit, arguments);
  return audit;
}

CLI::App* add_diff(CLI::App& app, DiffArguments& arguments) {
  constexpr int64_t most_seeds = 10'000;
  CLI::App* diff = app.add_subcommand("diff", "Compare a scenario on two releases of Kafka");
  diff->add_option("scenario", arguments.scenario, "A file or a built-in name")->type_name("");
  diff->add_option("--kafka", arguments.releases, "Given twice: the release that you have, and the next")
      ->type_name("RELEASE")
      ->allow_extra_args(false);
  add_flag_with_value(*diff, "--seeds", "N", "How many seeds on each (5)",
                      [&](auto& text) { arguments.seeds = integer_between(text, 1, most_seeds); });
  add_override_flags(*diff, arguments.overrides);
  add_flag_with_value(*diff, "--json", "FILE", "Write the result as JSON; - is standard output",
                      [&](auto& text) { arguments.json = text; });
  return diff;
}

std::vector<CommandWords> words_of(CLI::App& app) {
  std::vector<CommandWords> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    CommandWords& words = commands.emplace_back(CommandWords{command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_positional() && words.argument.empty()) words.argument = option->get_name();
      for (const std::string& name : option->get_lnames())
        words.flags.push_back(
            {name, option->get_expected_min() > 0 ? option->get_type_name() : "", option->get_description()});
    }
  }
  return commands;
}

[[noreturn]] void refuse_command(CLI::App& app, const std::string& word) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.emplace_back(command->get_name());
  if (word.starts_with('-')) throw BadInput({"klamm"}, "the command comes first: " + alternatives(names));
  throw BadInput({"klamm"}, "unknown command " + in_quotes(word) + suggestion(word, names));
}

void refuse_extras(CLI::App& command) {
  const scenarios::Place place{"klamm " + command.get_name()};
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  std::vector<std::string> extras = command.remaining();
  std::erase(extras, "--");
  for (const std::string& extra : extras) {
    if (!extra.starts_with('-')) continue;
    const std::string flag = extra.substr(0, extra.find('='));
    if (flag == "--trace" && command.get_name() == "serve")
      throw BadInput(place, "for a trace, --record the run and give --trace to 'klamm replay'");
    if (flag == "--trace") throw BadInput(place, "--trace takes one run; replay a seed with 'klamm run'");
    const std::vector<std::string_view> names(flags.begin(), flags.end());
    throw BadInput(place, "unknown flag " + in_quotes(flag) + suggestion(flag, names));
  }
  if (!extras.empty()) throw BadInput(place, "unexpected argument " + in_quotes(extras.front()));
}

Status dispatch(int count, const char* const* words) {
  CLI::App app{"Klamm, a deterministic simulator of Apache Kafka. Try: klamm run network-pull", "klamm"};
  app.set_version_flag("--version", "klamm " KLAMM_VERSION);
  app.allow_extras()->require_subcommand(0, 1);
  app.footer("Exit status: 0 all expectations hold, 1 one does not, 2 bad input, 3 a defect in Klamm.");
  RunArguments run_arguments;
  FuzzArguments fuzz_arguments;
  MergeArguments merge_arguments;
  std::string shown;
  const CLI::App* run = add_run(app, run_arguments);
  const CLI::App* fuzz = add_fuzz(app, fuzz_arguments);
  const CLI::App* merge = add_merge(app, merge_arguments);
  ServeArguments serve_arguments;
  StepArguments step_arguments;
  ReplayArguments replay_arguments;
  const CLI::App* serve = add_serve(app, serve_arguments);
  const CLI::App* step = add_step(app, step_arguments);
  const CLI::App* replay = add_replay(app, replay_arguments);
  AuditArguments audit_arguments;
  const CLI::App* audit = add_audit(app, audit_arguments);
  DiffArguments diff_arguments;
  const CLI::App* diff = add_diff(app, diff_arguments);
  const CLI::App* schema = app.add_subcommand("schema", "Print a JSON Schema of scenario files, for your editor");
  std::string shell;
  CLI::App* completion = app.add_subcommand("completion", "Print a script that completes Klamm's arguments");
  completion->add_option("shell", shell, "bash, zsh or fish")->type_name("");
  const CLI::App* list = app.add_subcommand("list", "List the built-in scenarios");
  CLI::App* show = app.add_subcommand("show", "Print a built-in scenario's file, ready to copy and edit");
  show->add_option("name", shown, "One of 'klamm list'")->type_name("");
  bool as_exercise = false;
  show->add_flag("--exercise", as_exercise, "Without its fix, and expecting what the fix gives");
  std::string book_folder;
  CLI::App* book = app.add_subcommand("book", "Write a lesson for each built-in scenario, as a static site");
  book->add_option("folder", book_folder, "Where to; it is made if need be")->type_name("");

  const std::string first = count > 1 ? words[1] : "";
  if (first.empty() || first == "help") {
    print(first.empty() ? stderr : stdout, app.help());
    return first.empty() ? Status::bad_input : Status::passed;
  }
  const bool is_command = !app.get_subcommands([&](CLI::App* command) { return command->get_name() == first; }).empty();
  if (!is_command && first != "--help" && first != "-h" && first != "--version") refuse_command(app, first);
  try {
    app.parse(first == "serve" ? split_off_command(count, words, serve_arguments) : count, words);
  } catch (const CLI::Success& request) {
    print(stdout, request.get_name() == "CallForVersion" ? app.version() + "\n" : app.help());
    return Status::passed;
  } catch (const CLI::ParseError& error) {
    throw BadInput({"klamm " + first}, error.what());
  }
  refuse_extras(*app.get_subcommand(first));
  if (!app.remaining().empty())
    throw BadInput({"klamm " + first}, "unexpected argument " + in_quotes(app.remaining().front()));

  if (audit->parsed()) return audit_command(audit_arguments);
  if (diff->parsed()) return diff_command(diff_arguments);
  if (schema->parsed() || completion->parsed()) {
    print(stdout, schema->parsed() ? scenarios::scenario_schema() : completion_script(shell, words_of(app)));
    return Status::passed;
  }
  if (list->parsed()) return list_command();
  if (serve->parsed()) return serve_command(serve_arguments);
  if (step->parsed()) return step_command(step_arguments);
  if (replay->parsed()) return replay_command(replay_arguments);
  if (book->parsed()) return book_command(book_folder);
  if (merge->parsed()) return merge_command(merge_arguments);
  if (run_arguments.scenarios.empty() && fuzz_arguments.scenario.empty() && shown.empty()) {
    throw BadInput({"klamm " + first}, "name a scenario; 'klamm list' shows the built-in ones");
  }
  if (run->parsed()) return run_command(run_arguments);
  return fuzz->parsed() ? fuzz_command(fuzz_arguments) : show_command(shown, as_exercise);
}

}  // namespace

Status execute(int count, const char* const* arguments) {
  survive_exhaustion();
  try {
    return dispatch(count, arguments);
  } catch (const BadInput& error) {
    print_message(error.what());
    return Status::bad_input;
  } catch (const std::exception& error) {
    std::fputs(defect_text(error.what(), shell_command({arguments, arguments + count})).c_str(), stderr);
    return Status::defect;
  }
}

}  // namespace klamm::cli
