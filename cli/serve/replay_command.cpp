// klamm replay FILE
#include <fmt/core.h>

#include <chrono>
#include <cstring>
#include <fstream>

#include "cli/crash_guard.h"
#include "cli/serve/arguments.h"
#include "cli/serve/outcome.h"
#include "cli/terminal.h"
#include "protocol/settings/words.h"
#include "reports/trace.h"
#include "scenarios/serve/recording.h"

namespace klamm::cli {
namespace {

constexpr size_t max_recording_bytes = size_t{4} << 30;

serve::Recording load_recording(const std::string& path) {
  constexpr size_t piece_bytes = size_t{1} << 20;
  std::ifstream file{path == "-" ? "/dev/stdin" : path, std::ios::binary};
  sim::ByteBuffer bytes;
  do {
    if (bytes.size() > max_recording_bytes)
      throw script::BadInput({path}, fmt::format("the file is past the limit of {} GiB", max_recording_bytes >> 30));
    file.read(reinterpret_cast<char*>(bytes.extend(piece_bytes)), piece_bytes);
    bytes.resize(bytes.size() - piece_bytes + file.gcount());
  } while (file && serve::starts_as_recording(sim::as_text(bytes.span())));
  if (!file && !file.eof())
    throw script::BadInput({path}, fmt::format("cannot read the file: {}", std::strerror(errno)));
  serve::Recording recording = serve::read_recording(bytes.freeze(), path);
  if (recording.version != KLAMM_VERSION) {
    throw script::BadInput({path}, fmt::format("Klamm {} recorded this, and only that version can replay it",
                                               protocol::in_quotes(recording.version)));
  }
  return recording;
}

}  // namespace

Status replay_command(const ReplayArguments& arguments) {
  const auto began = std::chrono::steady_clock::now();
  const serve::Recording recording = load_recording(arguments.file);
  script::Scenario scenario = script::read_scenario(recording.scenario, arguments.file, {.served = true}).scenario;
  Outcome outcome{arguments, arguments.export_to, arguments.trace, arguments.file};
  std::optional<OutputFile> trace = open_if_asked(arguments.trace);
  const std::string replay = shell_command({"klamm", "replay", arguments.file});

  const auto address_of = [&](size_t place) {
    if (place >= recording.addresses.size()) throw script::BadInput({arguments.file}, "a broker has no port");
    return recording.addresses[place];
  };
  serve::SessionOptions options{recording.seed, address_of, arguments.log};
  // Events are published inside simulated hosts, where an error of ours must not land.
  std::string lines;
  if (trace)
    options.on_event = [&](const auto& event, const auto& world) { lines += reports::trace_line(event, world); };

  const CrashGuard guard{replay};
  serve::Session session{std::move(scenario), std::move(options)};
  for (const serve::Input& input : recording.inputs) {
    session.apply(input);
    session.take_outputs();
    if (trace) trace->write(std::exchange(lines, {}));
  }
  if (trace) trace->commit();
  if (recording.trace_hash != session.judgement().result.trace_hash)
    throw sim::Defect{"the replay differs from the recorded run, unless another build of Klamm recorded it"};
  return outcome.report(session, std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
                        replay);
}

}  // namespace klamm::cli
