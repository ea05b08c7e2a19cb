// klamm replay FILE
#include <fmt/core.h>

#include <chrono>
#include <filesystem>

#include "cli/crash_guard.h"
#include "cli/inputs.h"
#include "cli/serve/arguments.h"
#include "cli/serve/outcome.h"
#include "cli/terminal.h"
#include "reports/trace.h"
#include "serve/recording_contents.h"

namespace klamm::cli {
namespace {

constexpr size_t max_recording_bytes = size_t{4} << 30;

serve::Recording load_recording(const std::string& path) {
  const sim::Bytes bytes = read_file(path, max_recording_bytes, serve::starts_as_recording);
  if (bytes.size() > max_recording_bytes)
    throw BadInput({path}, fmt::format("the file is past the limit of {} GiB", max_recording_bytes >> 30));
  return serve::read_recording(bytes, path);
}

Status unpack(const ReplayArguments& arguments, const std::filesystem::path& folder) {
  if (arguments.json || arguments.junit || arguments.trace || arguments.export_to)
    throw BadInput({"--unpack"}, "this replays nothing, so it takes no --json, --junit, --trace or --export");
  std::error_code error;
  if (folder == "-" || (std::filesystem::exists(folder, error) && !std::filesystem::is_empty(folder, error)))
    throw BadInput({folder}, "--unpack needs a new or empty folder");
  const serve::Recording recording = load_recording(arguments.file);
  make_folder(folder);
  write_whole(folder / "scenario.yaml", recording.scenario);
  if (!recording.result.empty()) write_whole(folder / "result.json", recording.result);
  const auto write_lines = [&](const char* name, auto lines_of) {
    OutputFile file{folder / name};
    lines_of(recording, [&](const std::string& line) { file.write(line); });
    file.commit();
  };
  write_lines("steps.jsonl", serve::list_steps);
  write_lines("records.jsonl", serve::list_records);
  write_whole(folder / "klamm.txt", fmt::format("Recorded by Klamm {} with seed {}, and unpacked by Klamm {}\n",
                                                printable(recording.version), recording.seed, KLAMM_VERSION));
  return Status::passed;
}

}  // namespace

Status replay_command(const ReplayArguments& arguments) {
  if (arguments.unpack_to) return unpack(arguments, *arguments.unpack_to);
  const auto began = std::chrono::steady_clock::now();
  const serve::Recording recording = load_recording(arguments.file);
  const std::string unpacking =
      shell_command({"klamm", "replay", arguments.file, "--unpack", "DIR"}) + " gives its scenario, steps and records";
  scenarios::Scenario scenario;
  try {
    scenario = scenarios::read_scenario(recording.scenario, "its scenario", {.served = true}).scenario;
  } catch (const BadInput& error) {
    throw BadInput({arguments.file}, fmt::format("{}; {}", error.what(), unpacking));
  }
  Outcome outcome{arguments, arguments.export_to, arguments.trace, arguments.file};
  std::optional<OutputFile> trace = open_if_asked(arguments.trace);
  const std::string replay = shell_command({"klamm", "replay", arguments.file});

  const auto address_of = [&](size_t place) {
    if (place >= recording.addresses.size()) throw BadInput({arguments.file}, "a broker has no port");
    return recording.addresses[place];
  };
  serve::SessionOptions options{recording.seed, address_of, arguments.log};
  // Events are published inside simulated hosts, where an error of ours must not land.
  std::string lines;
  if (trace)
    options.on_event = [&](const auto& event, const auto& world) { lines += reports::trace_line(event, world); };

  const CrashGuard guard{replay};
  serve::Session session{std::move(scenario), std::move(options)};
  serve::Comparison comparison{recording};
  for (const serve::Input& input : recording.inputs) {
    session.apply(input);
    comparison.follow(session.history().world());
    session.take_outputs();
    if (trace) trace->write(std::exchange(lines, {}));
  }
  if (trace) trace->commit();
  comparison.end(session.result().trace_hash);
  const bool is_ours = recording.version == KLAMM_VERSION;
  if (is_ours && !comparison.matches())
    throw sim::Defect{
        fmt::format("{} Unless another build recorded it, that is a defect; {}", comparison.text(), unpacking)};
  const double wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  const Status status = outcome.report(session, wall_seconds, replay, is_ours ? nullptr : &comparison);
  std::string note = printable(comparison.text()) + "\n";
  if (!comparison.matches())
    note += "The verdict is that of the replay, to which the clients could not react.\n" + unpacking + ".\n";
  print(outcome.is_quiet() ? stderr : stdout, note);
  return status;
}

}  // namespace klamm::cli
