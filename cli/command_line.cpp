// The only file that knows CLI11. Values arrive as text and go through the same parsers as a scenario file's.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/process.h"
#include "cli/serve/arguments.h"
#include "cli/terminal.h"
#include "scenarios/file/schema.h"
#include "scenarios/model/spellings.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

constexpr int64_t most_shards = 1'000'000;

template <std::invocable<const std::string&> Take>
void add_flag(CLI::App& command, const std::string& flag, const std::string& value, const std::string& help,
              Take take) {
  const auto checked = [flag, take](const std::string& text) {
    try {
      if (text.empty() || text.starts_with("--")) throw BadValue("the value is missing");
      take(text);
    } catch (const BadValue& error) {
      throw BadInput({flag}, error.what());
    }
  };
  command.add_option_function<std::string>(flag, checked, help)->type_name(value);
}

template <class Value, class Parse = std::identity>
void add_flag(CLI::App& command, const std::string& flag, const std::string& value, const std::string& help,
              Value& target, Parse parse = {}) {
  add_flag(command, flag, value, help, [&target, parse](const std::string& text) { target = parse(text); });
}

auto between(int64_t min, int64_t max) {
  return [=](std::string_view text) {
    const int64_t value = parse_integer(text);
    if (value < min) throw BadValue(fmt::format("{} is too small; the least is {}", value, min));
    if (value > max) throw BadValue(fmt::format("{} is above the limit of {}", value, max));
    return value;
  };
}

void add_json_flag(CLI::App& command, CommonFlags& flags) {
  add_flag(command, "--json", "FILE", "Write the result as JSON; - is standard output", flags.json);
}

void add_report_flags(CLI::App& command, CommonFlags& flags) {
  add_json_flag(command, flags);
  add_flag(command, "--junit", "FILE", "Write the result as JUnit XML", flags.junit);
}

void add_html_flag(CLI::App& command, CommonFlags& flags) {
  add_flag(command, "--html", "FILE", "Write the result as a web page", flags.html);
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

void add_log_flag(CLI::App& command, CommonFlags& flags) {
  add_flag(command, "--log", "LEVEL", "Log to standard error: trace, debug, info, warn, error or off", flags.log,
           parse_log_level);
}

void add_common_flags(CLI::App& command, CommonFlags& flags) {
  add_flag(command, "--kafka", "RELEASE", "Use this release in place of the file's", flags.overrides.kafka);
  add_override_flags(command, flags.overrides);
  add_report_flags(command, flags);
  add_log_flag(command, flags);
}

void add_export_flag(CLI::App& command, std::optional<std::string>& folder) {
  add_flag(command, "--export", "DIR", "At the end, write the brokers' disks as Kafka log directories", folder);
}

void add_seed_flag(CLI::App& command, std::optional<uint64_t>& seed) {
  add_flag(command, "--seed", "N", "The seed; else the file's, else 1", seed, parse_seed);
}

void add_trace_flag(CLI::App& command, std::optional<std::string>& file) {
  add_flag(command, "--trace", "FILE", "Write every event as JSON Lines", file);
}

void add_jobs_flag(CLI::App& command, auto& jobs) {
  add_flag(command, "--jobs", "N", "Worker processes (one for each core)", jobs, between(1, search::most_jobs));
}

void add_out_flag(CLI::App& command, std::string& folder) {
  add_flag(command, "--out", "DIR", "Where failing scenarios are written (klamm-out)", folder);
}

void add_allow_exec(CLI::App& command, CommonFlags& flags) {
  command.add_flag("--allow-exec", flags.overrides.allow_exec, "Let the file run its programs, with your rights");
}

void add_real_kafka_flag(CLI::App& command, CommonFlags& flags) {
  add_flag(command, "--real-kafka", "DIR", "Run this release of Apache Kafka, with your rights, as the brokers",
           flags.overrides.real_kafka);
}

void add_run_arguments(CLI::App& command, RunArguments& arguments) {
  command.add_option("scenario", arguments.scenarios, "Files, folders or built-in names")->type_name("");
  add_seed_flag(command, arguments.seed);
  add_common_flags(command, arguments);
  add_html_flag(command, arguments);
  add_trace_flag(command, arguments.trace);
  add_export_flag(command, arguments.export_to);
  add_allow_exec(command, arguments);
  add_real_kafka_flag(command, arguments);
  command.add_flag("--check-determinism", arguments.check_determinism, "Run twice, and show the first difference");
  add_flag(command, "--break", "HOST@TIME", "Hold the run there, for a debugger to attach to that host's program",
           [&](const std::string& text) { arguments.break_point = parse_break_point(text); });
}

void parse_shard(const std::string& text, FuzzArguments& arguments) {
  const size_t slash = text.find('/');
  if (slash == std::string::npos) throw BadValue("expected K/N, as in 2/8");
  const int64_t shards = between(1, most_shards)(text.substr(slash + 1));
  arguments.is_share = true;
  arguments.campaign.shard = {static_cast<uint64_t>(between(1, shards)(text.substr(0, slash))),
                              static_cast<uint64_t>(shards)};
}

void add_fuzz_arguments(CLI::App& command, FuzzArguments& arguments) {
  search::Campaign& campaign = arguments.campaign;
  command.add_option("scenario", arguments.scenario, "A file or a built-in name")->type_name("");
  add_flag(command, "--seeds", "N", "How many seeds (1000; with --real-kafka, 64)", campaign.seeds,
           between(1, INT64_MAX));
  add_flag(command, "--first-seed", "N", "The first of them (1)", campaign.first_seed, parse_seed);
  add_flag(command, "--time", "DURATION", "Stop after this long, as in 60s", [&](auto& text) {
    campaign.time = parse_duration(text);
    if (campaign.time->count() <= 0) throw BadValue("the time must be more than 0s");
  });
  add_jobs_flag(command, arguments.jobs);
  add_flag(command, "--shard", "K/N", "Take only the Kth of N shares of the seeds",
           [&](auto& text) { parse_shard(text, arguments); });
  add_out_flag(command, arguments.out);
  command.add_flag("--stop-at-failure", campaign.stop_at_failure, "Start no more seeds once one has failed");
  command.add_flag("--no-shrink", arguments.no_shrink, "Report each failure with its whole plan");
  add_common_flags(command, arguments);
  add_html_flag(command, arguments);
  add_allow_exec(command, arguments);
  add_real_kafka_flag(command, arguments);
}

void add_confirm_arguments(CLI::App& command, ConfirmArguments& arguments) {
  command.add_option("scenario", arguments.scenarios, "Files, folders or built-in names")->type_name("");
  add_real_kafka_flag(command, arguments);
  add_seed_flag(command, arguments.seed);
  add_override_flags(command, arguments.overrides);
  command.remove_option(command.get_option("--bug"));
  add_allow_exec(command, arguments);
  add_json_flag(command, arguments);
  add_log_flag(command, arguments);
}

void add_merge_arguments(CLI::App& command, MergeArguments& arguments) {
  command.add_option("folder", arguments.folders, "The --out of each shard")->type_name("")->required();
  add_out_flag(command, arguments.out);
  command.add_flag("--partial", arguments.partial, "Accept that some shards are missing");
  add_report_flags(command, arguments);
  add_html_flag(command, arguments);
}

void add_serve_arguments(CLI::App& command, ServeArguments& arguments) {
  command.footer("After --, a command to run with KAFKA_BOOTSTRAP_SERVERS and KLAMM_URL set; the run ends with it.");
  command.add_option("scenario", arguments.scenario, "A file or a built-in name; else three brokers")->type_name("");
  add_flag(command, "--port", "N", "Broker k listens on N+k-1 (9092); 0 picks free ports", arguments.ports.port,
           between(0, UINT16_MAX));
  add_flag(command, "--http-port", "N", "For steps, results and the schema registry (2 below --port)",
           arguments.ports.http_port, between(0, UINT16_MAX));
  add_flag(command, "--listen", "ADDRESS", "The IP address to listen on (127.0.0.1)",
           [&](auto& text) { parse_listen(text, arguments.ports); });
  add_flag(command, "--advertise", "HOST[:PORT]", "Where clients reach the first broker, if ports are mapped",
           [&](auto& text) { parse_advertise(text, arguments.ports); });
  add_flag(command, "--record", "FILE", "Save all that comes in, for 'klamm replay'", arguments.record);
  add_seed_flag(command, arguments.seed);
  add_export_flag(command, arguments.export_to);
  add_common_flags(command, arguments);
}

void add_step_arguments(CLI::App& command, StepArguments& arguments) {
  command.add_option("step", arguments.step, "As in a scenario: 'kill: broker-1'")->type_name("")->required();
  add_flag(command, "--url", "URL", "The http address that it printed; else $KLAMM_URL", arguments.url);
}

void add_replay_arguments(CLI::App& command, ReplayArguments& arguments) {
  command.add_option("file", arguments.file, "The recording")->type_name("")->required();
  add_report_flags(command, arguments);
  add_trace_flag(command, arguments.trace);
  add_export_flag(command, arguments.export_to);
  add_flag(command, "--unpack", "DIR", "Replay nothing, and write out its scenario, steps and records",
           arguments.unpack_to);
  add_flag(command, "--log", "LEVEL", "Log to standard error", arguments.log, parse_log_level);
}

// Returns how many words are Klamm's own.
int split_off_command(int count, const char* const* words, ServeArguments& arguments) {
  const auto* dashes = std::find(words, words + count, std::string_view{"--"});
  if (dashes == words + count) return count;
  arguments.command.assign(dashes + 1, words + count);
  if (arguments.command.empty()) throw BadInput({"klamm serve"}, "a command must follow --");
  return static_cast<int>(dashes - words);
}

void add_audit_arguments(CLI::App& command, AuditArguments& arguments) {
  command
      .add_option("file", arguments.files,
                  "Folders to search, settings files, start-up logs, or what Kafka's tools print")
      ->type_name("");
  add_flag(command, "--client", "CLIENT", "The clients' library, as in 'java 2.8' or librdkafka", arguments.client);
  add_flag(command, "--kafka", "RELEASE", "The brokers' release; else the files', else 4.2", arguments.overrides.kafka);
  add_flag(command, "--profile", "NAMES", "Spring's or Quarkus's active profiles, in place of the files'",
           arguments.profile);
  command.add_option("--env", arguments.env, "A variable, for placeholders and to override Spring or Quarkus")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command.add_option("--env-file", arguments.env_files, "Such variables, in the syntax of .env")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_flag(command, "--outage", "DURATION", "How long each fault lasts (60s)", arguments.outage, parse_duration);
  add_flag(command, "--fail-on", "COUNTS", "What no single fault may cause (lost,dropped,skipped)", arguments.fail_on);
  add_jobs_flag(command, arguments.jobs);
  add_flag(command, "--out", "DIR", "Where each risk's scenario is written (klamm-out)", arguments.out);
  command.add_flag("--read-only", arguments.read_only, "Play no fault; print what was read and assumed, as JSON");
  add_report_flags(command, arguments);
  add_flag(command, "--sarif", "FILE", "Write each risk at the line of its setting, as SARIF", arguments.sarif);
}

void add_diff_arguments(CLI::App& command, DiffArguments& arguments) {
  constexpr int64_t most_seeds = 10'000;
  command.add_option("scenario", arguments.scenario, "A file or a built-in name")->type_name("");
  command.add_option("--kafka", arguments.releases, "Given twice: the release that you have, and the next")
      ->type_name("RELEASE")
      ->allow_extra_args(false);
  add_flag(command, "--seeds", "N", "How many seeds on each (5)", arguments.seeds, between(1, most_seeds));
  add_override_flags(command, arguments.overrides);
  add_json_flag(command, arguments);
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
  const std::vector<std::string_view> names = scenarios::words_of(app.get_subcommands({}), &CLI::App::get_name);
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

Status printed(std::string_view text) {
  print(stdout, text);
  return Status::passed;
}

Status dispatch(int count, const char* const* words) {
  CLI::App app{"Klamm, a deterministic simulator of Apache Kafka. Try: klamm run network-pull", "klamm"};
  app.set_version_flag("--version", "klamm " KLAMM_VERSION);
  app.allow_extras()->require_subcommand(0, 1);
  app.footer("Exit status: 0 all expectations hold, 1 one does not, 2 bad input, 3 a defect in Klamm.");
  // Each command's arguments live as long as its action.
  std::map<std::string, std::function<Status()>> actions;
  const auto add = [&]<class Arguments>(const char* name, const char* about,
                                        void (*add_arguments)(CLI::App&, Arguments&),
                                        Status (*command)(const Arguments&)) -> Arguments& {
    const auto arguments = std::make_shared<Arguments>();
    add_arguments(*app.add_subcommand(name, about), *arguments);
    actions[name] = [=] { return command(*arguments); };
    return *arguments;
  };
  add("run", "Run scenarios once each, and tell what happened", add_run_arguments, run_command);
  add("fuzz", "Run a scenario on many seeds, with its random faults", add_fuzz_arguments, fuzz_command);
  add("confirm", "Run scenarios on the model and on real brokers, and compare", add_confirm_arguments, confirm_command);
  add("merge", "Join the results of the shards of one fuzz run", add_merge_arguments, merge_command);
  ServeArguments& serve_arguments =
      add("serve", "Serve the simulated cluster to real Kafka clients", add_serve_arguments, serve_command);
  add("step", "Have a running 'klamm serve' take a step", add_step_arguments, step_command);
  add("replay", "Run the cluster's side of a 'klamm serve --record' again", add_replay_arguments, replay_command);
  add("audit", "Read your own Kafka settings, and find the faults that would cost you data", add_audit_arguments,
      audit_command);
  add("diff", "Compare a scenario on two releases of Kafka", add_diff_arguments, diff_command);
  app.add_subcommand("schema", "Print a JSON Schema of scenario files, for your editor");
  actions["schema"] = [] { return printed(scenarios::scenario_schema()); };
  std::string shell;
  CLI::App* completion = app.add_subcommand("completion", "Print a script that completes Klamm's arguments");
  completion->add_option("shell", shell, "bash, zsh or fish")->type_name("");
  actions["completion"] = [&] { return printed(completion_script(shell, words_of(app))); };
  app.add_subcommand("list", "List the built-in scenarios");
  actions["list"] = list_command;
  std::string shown;
  CLI::App* show = app.add_subcommand("show", "Print a built-in scenario's file, ready to copy and edit");
  show->add_option("name", shown, "One of 'klamm list'")->type_name("");
  bool as_exercise = false;
  show->add_flag("--exercise", as_exercise, "Without its fix, and expecting what the fix gives");
  actions["show"] = [&] { return show_command(shown, as_exercise); };
  std::string book_folder;
  CLI::App* book = app.add_subcommand("book", "Write a lesson for each built-in scenario, as a static site");
  book->add_option("folder", book_folder, "Where to; it is made if need be")->type_name("");
  actions["book"] = [&] { return book_command(book_folder); };

  const std::string first = count > 1 ? words[1] : "";
  if (first.empty() || first == "help") {
    print(first.empty() ? stderr : stdout, app.help());
    return first.empty() ? Status::bad_input : Status::passed;
  }
  if (!actions.contains(first) && first != "--help" && first != "-h" && first != "--version")
    refuse_command(app, first);
  try {
    app.parse(first == "serve" ? split_off_command(count, words, serve_arguments) : count, words);
  } catch (const CLI::Success& request) {
    return printed(request.get_name() == "CallForVersion" ? app.version() + "\n" : app.help());
  } catch (const CLI::ParseError& error) {
    throw BadInput({"klamm " + first}, error.what());
  }
  refuse_extras(*app.get_subcommand(first));
  if (!app.remaining().empty())
    throw BadInput({"klamm " + first}, "unexpected argument " + in_quotes(app.remaining().front()));

  return actions.at(first)();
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
