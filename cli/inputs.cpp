#include "cli/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "scenarios/model/limits.h"
#include "scenarios/model/spellings.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> scenario_files_in(const fs::path& folder, std::error_code& error) {
  std::vector<std::string> files;
  for (fs::directory_iterator entry{folder, error}; entry != fs::directory_iterator{}; entry.increment(error)) {
    const std::string extension = lower_case(entry->path().extension().string());
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    if (!is_hidden && (extension == ".yaml" || extension == ".yml")) files.push_back(entry->path().string());
  }
  std::sort(files.begin(), files.end());
  return files;
}

// The scenario file beside a missing one that was probably meant.
std::string nearest_file(const fs::path& missing) {
  std::error_code ignored;
  std::vector<std::string> files = scenario_files_in(missing.has_parent_path() ? missing.parent_path() : ".", ignored);
  for (std::string& file : files) file = fs::path{file}.filename().string();
  const std::vector<std::string_view> names(files.begin(), files.end());
  const std::string_view near = nearest(missing.filename().string(), names);
  return near.empty() ? "" : (missing.parent_path() / near).string();
}

std::string replay_command(const std::string& command, const std::string& argument,
                           const scenarios::Overrides& overrides, uint64_t seed) {
  const bool looks_like_flag = argument.starts_with('-') && argument != "-";
  std::vector<std::string> words{"klamm", command, looks_like_flag ? "./" + argument : argument, "--seed",
                                 std::to_string(seed)};
  if (overrides.fixed) words.emplace_back("--fixed");
  if (overrides.allow_exec) words.emplace_back("--allow-exec");
  if (overrides.kafka) words.insert(words.end(), {"--kafka", *overrides.kafka});
  if (overrides.real_kafka) words.insert(words.end(), {"--real-kafka", *overrides.real_kafka});
  for (const std::string& bug : overrides.bugs) words.insert(words.end(), {"--bug", bug});
  for (const std::string& setting : overrides.settings) words.insert(words.end(), {"--set", setting});
  return shell_command(words);
}

const scenarios::BuiltIn* built_in_named(std::string_view name) {
  for (const scenarios::BuiltIn& built_in : scenarios::library()) {
    if (equal_ignoring_case(built_in.name, name)) return &built_in;
  }
  return nullptr;
}

}  // namespace

void require_scenario(const std::string& command, bool is_named) {
  if (!is_named) throw BadInput({"klamm " + command}, "name a scenario; 'klamm list' shows the built-in ones");
}

sim::Bytes read_file(const std::string& path, size_t limit, bool (*worth_reading)(std::string_view start)) {
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file{path == "-" ? stdin : std::fopen(path.c_str(), "rb")};
  sim::ByteBuffer bytes;
  for (bool goes_on = file != nullptr; goes_on && bytes.size() <= limit;) {
    const size_t piece = std::min(size_t{1} << 20, limit + 1 - bytes.size());
    const size_t count = std::fread(bytes.extend(piece), 1, piece, file.get());
    bytes.resize(bytes.size() - piece + count);
    goes_on = count == piece && (worth_reading == nullptr || worth_reading(sim::as_text(bytes.span())));
  }
  if (!file || std::ferror(file.get()) != 0)
    throw BadInput({path}, fmt::format("cannot read the file: {}", std::strerror(errno)));
  return bytes.freeze();
}

std::string Input::replay(uint64_t seed, const std::string& command) const {
  return replay_command(command, argument, reading.applied, seed);
}

std::string Input::replay_fixed(uint64_t seed) const {
  if (!reading.has_fix || reading.applied.fixed) return {};
  scenarios::Overrides overrides = reading.applied;
  overrides.fixed = true;
  return replay_command("run", argument, overrides, seed);
}

const scenarios::BuiltIn& find_built_in(const std::string& name, const std::string& otherwise) {
  if (const scenarios::BuiltIn* built_in = built_in_named(name)) return *built_in;
  const std::string_view near = nearest(name, scenarios::words_of(scenarios::library(), &scenarios::BuiltIn::name));
  throw BadInput({name}, otherwise + (near.empty() ? "; see 'klamm list'" : fmt::format("; did you mean '{}'?", near)));
}

Input read_input(const std::string& argument, const scenarios::Overrides& overrides) {
  std::error_code ignored;
  const fs::file_type type = fs::symlink_status(argument, ignored).type();
  Input input{argument};
  if (argument == "-" || (type != fs::file_type::not_found && type != fs::file_type::directory)) {
    input.text = read_file(argument, scenarios::limits::file_bytes).text();
    input.reading = scenarios::read_scenario(input.text, argument == "-" ? "stdin" : argument, overrides);
  } else {
    if (built_in_named(argument) == nullptr) {
      if (type == fs::file_type::directory) throw BadInput({argument}, "this is a folder; name one scenario");
      if (const std::string near = nearest_file(argument); !near.empty())
        throw BadInput({argument}, "no such file; did you mean '" + near + "'?");
    }
    const scenarios::BuiltIn& built_in = find_built_in(argument, "no such file or built-in scenario");
    input.text = built_in.text;
    input.reading = scenarios::read_scenario(input.text, std::string{built_in.name} + ".yaml", overrides);
  }
  for (const std::string& warning : input.reading.warnings) print_message(warning);
  if (overrides.fixed && !input.reading.has_fix)
    print_message(scenarios::Place{argument}.describe("note: there is no fix to apply"));
  return input;
}

std::vector<Input> read_inputs(const std::vector<std::string>& arguments, const scenarios::Overrides& overrides) {
  std::vector<Input> inputs;
  for (const std::string& argument : arguments) {
    std::error_code error;
    if (!fs::is_directory(argument, error)) {
      inputs.push_back(read_input(argument, overrides));
      continue;
    }
    const std::vector<std::string> files = scenario_files_in(argument, error);
    if (error) throw BadInput({argument}, "cannot read the folder: " + error.message());
    if (files.empty()) throw BadInput({argument}, "the folder has no .yaml or .yml file");
    for (const std::string& file : files) inputs.push_back(read_input(file, overrides));
  }
  return inputs;
}

}  // namespace klamm::cli
