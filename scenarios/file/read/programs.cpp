// Reads what runs for real: `programs`, `databases` and `checks`.
#include <fmt/core.h>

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

// What a program and a check have in common.
void read_invocation(const Node& name, const Fields& fields, ProgramSpec& program) {
  program.place = name.place();
  program.name = name.word();
  program.run = read_command(fields.need("run"));
  program.folder = read_folder(fields.find("folder"), name);
  if (const Node* env = fields.find("env")) read_variables(*env, program);
  if (const Node* user = fields.find("user")) {
    program.user = user->word();
    check_name(*user, program.user, "user");
  }
  if (const Node* watchdog = fields.find("watchdog")) {
    program.watchdog = watchdog->duration();
    if (program.watchdog < std::chrono::seconds{1}) watchdog->refuse("the least is 1s");
  }
}

std::vector<std::string> read_host_names(const ScenarioBuilder& builder, const Node* node) {
  std::vector<std::string> names;
  if (node == nullptr) return names;
  for (const Node& item : node->list()) {
    const std::string name = lower_case(item.word());
    if (name.find_first_of(":/") != std::string::npos) item.refuse("give the host name alone, with no scheme or port");
    check_name(item, name, "host");
    if (name.find_first_not_of("0123456789.") == std::string::npos) item.refuse("give a host name, not an address");
    if (name == "localhost") item.refuse("'localhost' is each program's own host, so no other can have that name");
    if (const std::vector<std::string> others = builder.scenario.hosts_called(name); !others.empty())
      item.refuse(fmt::format("{} is already a name of {}", in_quotes(name), others.front()));
    add_once(item, names, name);
  }
  return names;
}

void read_instances(ScenarioBuilder& builder, const Node& name, const Fields& fields, ProgramSpec& program) {
  const Node* instances = fields.find("instances");
  if (instances == nullptr) return builder.programs.add(name, 1);
  if (program.input) instances->refuse("this cannot go with 'input', whose records would have the instances' names");
  program.instances = instances->small_integer(1, limits::programs);
  builder.programs.add(*instances, *program.instances);
  for (const std::string& host : program.host_names()) builder.add_host(name, host, Named::Kind::instance);
}

int read_stop_signal(const Node& node) {
  Node full = node;
  if (!lower_case(node.word()).starts_with("sig")) full.scalar = "SIG" + node.word();
  return full.choice(spellings::stop_signals);
}

void read_server_settings(const Node& node, DatabaseSpec& database) {
  constexpr std::string_view own[] = {"data_directory",    "config_file", "hba_file", "listen_addresses", "port",
                                      "logging_collector", "dir",         "bind",     "daemonize",        "logfile"};
  std::vector<std::string> names;
  for (const Node::Entry& entry : node.entries()) {
    const std::string name = lower_case(entry.key.word());
    if (const std::string hint = punctuation_hint(entry); name.find_first_of(":= ") != std::string::npos)
      entry.key.fail(fmt::format("{} is no setting's name{}", in_quotes(name), hint));
    check_name(entry.key, name, "setting");
    if (std::count(std::begin(own), std::end(own), name) > 0)
      entry.key.fail(fmt::format("{} is not supported: Klamm sets it", in_quotes(name)));
    add_once(entry.key, names, name);
    database.config.emplace_back(name, read_system_text(entry.value));
  }
}

std::string read_lender(const ScenarioBuilder& builder, const Node& node) {
  std::string name = node.word();
  const std::vector<std::string> hosts = builder.scenario.hosts_called(name);
  if (hosts.empty()) builder.require(node, name, {Named::Kind::program, Named::Kind::database}, "program");
  if (hosts.size() > 1)
    node.refuse(fmt::format("each instance of {} has its own folder; name one, as in '{}'", name, hosts.front()));
  return hosts.front();
}

}  // namespace

void read_program(ScenarioBuilder& builder, const Node::Entry& entry) {
  const Fields fields{entry.value, keys::program};
  ProgramSpec program;
  builder.add_client(entry.key, entry.key.word(), Named::Kind::program);
  read_invocation(entry.key, fields, program);
  const Node* cluster = fields.find("cluster");
  program.cluster =
      cluster != nullptr ? builder.cluster(*cluster, cluster->word()).name : builder.cluster(entry.key, "").name;
  if (const Node* input = fields.find("input")) program.input = read_input(builder, *input);
  read_consuming(builder, fields, program);
  read_start(builder, fields, program);
  read_instances(builder, entry.key, fields, program);
  program.names = read_host_names(builder, fields.find("names"));
  // Docker Compose's words for two of the three.
  if (const Node* restart = fields.find("restart"); restart != nullptr && !restart->is("no"))
    program.restart =
        restart->is("unless-stopped") ? ProgramSpec::Restart::always : restart->choice(spellings::restarts);
  if (program.input && program.restart == ProgramSpec::Restart::always)
    fields.need("restart").refuse("a program with 'input' ends when that does; use 'on-failure'");
  if (const Node* signal = fields.find("stop_signal")) program.stop_signal = read_stop_signal(*signal);
  builder.scenario.programs.push_back(std::move(program));
}

void read_database(ScenarioBuilder& builder, const Node::Entry& entry) {
  const Fields fields{entry.value, keys::database};
  DatabaseSpec database{.place = entry.key.place(), .name = entry.key.word()};
  builder.add_client(entry.key, database.name, Named::Kind::database);
  builder.programs.add(entry.key, 1);
  database.kind = fields.need("kind").choice(spellings::database_kinds);
  database.folder = read_folder(fields.find("folder"), entry.key);
  if (const Node* init = fields.find("init")) {
    for (const Node& file : init->list()) {
      if (read_system_text(file).find_first_of(";\n") != std::string::npos)
        file.refuse("name a file that holds these commands");
      add_once(file, database.init, file.word());
    }
  }
  if (const Node* config = fields.find("config")) read_server_settings(*config, database);
  database.names = read_host_names(builder, fields.find("names"));
  builder.scenario.databases.push_back(std::move(database));
}

void read_check(ScenarioBuilder& builder, const Node::Entry& entry) {
  const Fields fields{entry.value, keys::check};
  CheckSpec check;
  check_name(entry.key, entry.key.word(), "check");
  read_invocation(entry.key, fields, check);
  builder.add_host(entry.key, check.host_name(), Named::Kind::check);
  builder.programs.add(entry.key, 1);
  const Node* cluster = fields.find("cluster");
  check.cluster =
      (cluster != nullptr ? builder.cluster(*cluster, cluster->word()) : builder.scenario.clusters.front()).name;
  if (const Node* in = fields.find("in")) check.in = read_lender(builder, *in);
  if (const Node* timeout = fields.find("timeout")) {
    check.timeout = timeout->duration();
    if (check.timeout < std::chrono::seconds{1}) timeout->refuse("the least is 1s");
  }
  builder.scenario.checks.push_back(std::move(check));
}

void check_host_names(const ScenarioBuilder& builder) {
  const auto check_all = [&](const auto& specs) {
    for (const auto& spec : specs) {
      for (const std::string& name : spec.names) {
        if (builder.find(name) == nullptr || builder.is(name, {Named::Kind::topic})) continue;
        throw BadInput{spec.place, fmt::format("names: {} is already the name of a host", in_quotes(name))};
      }
    }
  };
  check_all(builder.scenario.databases);
  check_all(builder.scenario.programs);
}

}  // namespace klamm::scenarios
