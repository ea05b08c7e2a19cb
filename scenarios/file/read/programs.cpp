// Reads `programs`.

#include <filesystem>

#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

std::string read_system_text(const Node& node) {
  if (node.text().find('\0') != std::string::npos) node.refuse("a program cannot be given a NUL character");
  return node.text();
}

std::vector<std::string> read_command(const Node& node) {
  if (!node.is_list() && node.word().find(' ') != std::string::npos) {
    node.refuse("no shell runs, so write the command as a list, as in [python3, billing.py]");
  }
  std::vector<std::string> words = mapped(node.list(), read_system_text);
  if (words.empty() || words.front().empty()) node.refuse("name the program to run");
  return words;
}

void read_variables(const Node& node, ProgramSpec& program) {
  for (const auto& [name, value] : node.entries()) {
    if (read_system_text(name).empty() || name.scalar.find('=') != std::string::npos) {
      name.fail("a variable is written NAME: VALUE");
    }
    if (name.scalar == "LD_PRELOAD") name.fail("LD_PRELOAD is not supported: Klamm sets it");
    program.env.emplace_back(name.scalar, value.is_null() ? "" : read_system_text(value));
  }
}

InputSpec read_input(ScenarioBuilder& builder, const Node& node) {
  const Fields fields{node, keys::program_input};
  InputSpec input;
  if (const Node* count = fields.find("count")) input.count = count->integer(0, limits::records);
  if (const Node* every = fields.find("every")) input.every = every->duration();
  if (const Node* size = fields.find("size")) input.size = size->size(0, limits::record_bytes);
  builder.records.add(node, input.count);
  builder.payload_bytes.add(node, input.count * input.size);
  if (input.count > 1 && input.every > limits::time / (input.count - 1)) {
    node.refuse("this would take longer than the limit of " + duration_text(limits::time));
  }
  return input;
}

std::string read_folder(const Node* stated, const Node& program) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path home = fs::absolute(program.source->name, ignored).parent_path();
  const fs::path folder = (stated != nullptr ? home / read_system_text(*stated) : home).lexically_normal();
  return folder.has_filename() ? folder : folder.parent_path();
}

std::string read_program_topic(ScenarioBuilder& builder, const Node& node, const ProgramSpec& program) {
  const std::string written = node.word();
  if (cluster_of(written).empty()) return builder.use_topic(node, in_cluster(program.cluster, written));
  if (cluster_of(written) != program.cluster) node.refuse("a program's topics must be in its own cluster");
  return builder.use_topic(node, written);
}

void read_consuming(ScenarioBuilder& builder, const Fields& fields, ProgramSpec& program) {
  const Node* topics = fields.find("topics");
  const Node* output = fields.find("output");
  if (const Node* group = fields.find("group")) {
    program.group = group->word();
  } else if (const Node* needs_group = topics != nullptr ? topics : output) {
    needs_group->refuse("this goes only with 'group'");
  }
  if (output != nullptr) program.output = read_program_topic(builder, *output, program);
  if (topics == nullptr) return;
  for (const Node& item : topics->list()) add_once(item, program.topics, read_program_topic(builder, item, program));
}

}  // namespace

void read_program(ScenarioBuilder& builder, const Node::Entry& entry) {
  const Fields fields{entry.value, keys::program};
  ProgramSpec program;
  builder.add_client(entry.key, entry.key.word(), Named::Kind::program);
  program.place = entry.key.place();
  program.name = entry.key.word();
  program.run = read_command(fields.need("run"));
  program.folder = read_folder(fields.find("folder"), entry.key);
  const Node* cluster = fields.find("cluster");
  program.cluster =
      cluster != nullptr ? builder.cluster(*cluster, cluster->word()).name : builder.cluster(entry.key, "").name;
  if (const Node* env = fields.find("env")) read_variables(*env, program);
  if (const Node* input = fields.find("input")) program.input = read_input(builder, *input);
  read_consuming(builder, fields, program);
  read_start(fields, program);
  if (const Node* watchdog = fields.find("watchdog")) {
    program.watchdog = watchdog->duration();
    if (program.watchdog < std::chrono::seconds{1}) watchdog->refuse("the least is 1s");
  }
  builder.scenario.programs.push_back(std::move(program));
}

}  // namespace klamm::scenarios
