#include "audit/read/containers/script.h"

#include <algorithm>
#include <list>

#include "audit/read/folder.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr int deepest_script = 64;
constexpr size_t most_steps = 50'000;
constexpr size_t most_bytes_made = 16 << 20;
constexpr std::string_view shells = "sh bash ash dash zsh";
constexpr std::string_view servers =
    "kafka-server-start connect-distributed connect-standalone connect-mirror-maker zookeeper-server-start";
// They neither start nor edit what they are given.
constexpr std::string_view onlookers =
    "chmod chown chgrp ls rm touch stat which command grep egrep head tail wc diff cut dos2unix";

// Nothing if it cannot be told.
using Truth = std::optional<bool>;

bool is_assignment(std::string_view word) {
  const size_t end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  return end > 0 && end != std::string_view::npos && starts_with_any(word.substr(end), {"=", "+="});
}

// For one whose name is in a variable that is unknown.
std::string program_by_options(const Word& path, const Words& arguments) {
  const auto has = [&](std::string_view option) { return std::ranges::count(arguments, option, &Word::text) > 0; };
  if (has("--create") && has("--topic")) return "kafka-topics";
  return has("--alter") && has("--add-config") ? "kafka-configs" : path.program();
}

bool is_a_teams_script(const Call& call) {
  return call.path.text.ends_with(".sh") &&
         !starts_with_any(call.program, {"kafka-", "zookeeper-", "connect-", "wait", "start-kafka", "kafka_connect_run",
                                         "docker-entrypoint"}) &&
         !starts_with_any(call.path.text, {"/opt/bitnami/", "/run.sh"});
}

class Interpreter {
 public:
  Interpreter(Reading& reading, Marker& marker, const Container& container, ContainerFiles files)
      : startup{std::move(files), container.variables},
        variables{container.variables, reading.options.variables, container.unknown_variables.empty()},
        marker_(marker) {
    for (const Line& variable : container.variables) exported_.insert(variable.name);
  }

  void run_script(Word text) {
    auto& [script, steps] = scripts_.emplace_back(std::move(text), std::vector<Step>{});
    variables.bytes_made += script.text.size();
    steps = parse_shell(script.text);
    run_steps(script, steps);
  }

  // Whether the file is anything but the image's own.
  bool run_file(const Word& path, const Words& arguments) {
    const Content content = startup.files.read(path);
    const Words outer = std::exchange(variables.values["@"], arguments);
    for (const Piece& piece : content) {
      const std::string_view start = piece.file == nullptr ? "" : piece.file->content().substr(0, 40);
      if (piece.kind == Piece::Kind::file && (!start.starts_with("#!") || contains_any(start, {"sh"}))) {
        startup.scripts.push_back(piece.file);
        marker_.start_anew();
        run_script(marker_.marked(*piece.file));
      } else if (piece.kind == Piece::Kind::written) {
        run_script(piece.word);
      } else if (piece.kind != Piece::Kind::images_own && piece.kind != Piece::Kind::sed) {
        startup.unread_scripts.push_back({path.text, path.place()});
      }
    }
    variables.values["@"] = outer;
    return content.front().kind != Piece::Kind::images_own;
  }

  // Returns what it prints.
  Content execute(Words words, const Content& input) {
    const auto is_prefix = [](const Word& word) {
      return is_listed(word.program(), "exec nohup sudo time env tini dumb-init ! --") || is_assignment(word.text);
    };
    const auto first = std::ranges::find_if_not(words, is_prefix);
    for (const Word& word : std::span{words.begin(), first}) {
      if (is_assignment(word.text)) assign(word, true);
    }
    if (first == words.end() || !may_go_on(*first)) return {};
    const Word path = std::move(*first);
    words.erase(words.begin(), first + 1);
    ++depth_;
    std::optional<Content> output = startup.files.run(path.program(), words, input, is_sure_);
    if (!output && !run_builtin(path, words, input)) start(path, std::move(words));
    --depth_;
    return std::move(output).value_or(Content{{Piece::Kind::unknown, path}});
  }

  Startup startup;
  ShellVariables variables;

 private:
  bool may_go_on(const Word& word) {
    if (depth_ < deepest_script && ++steps_ < most_steps && variables.bytes_made < most_bytes_made) return true;
    if (std::exchange(steps_, most_steps + 1) <= most_steps) startup.unread_scripts.push_back({"", word.place()});
    return false;
  }

  // What it changes is known within it, and unknown behind it.
  void run_unsure(const std::function<void()>& run) {
    const bool was_sure = std::exchange(is_sure_, false);
    std::map<std::string, Word> outer = std::exchange(earlier_values_, {});
    run();
    for (const auto& [name, earlier] : earlier_values_) {
      Words& held = variables.values[name];
      if (held.size() != 1 || held.front().text != earlier.text) held = {{"`" + name + "`", earlier.origin}};
    }
    outer.merge(earlier_values_);
    earlier_values_ = std::move(outer);
    is_sure_ = was_sure;
  }

  Truth run_steps(const Word& script, const std::vector<Step>& steps, Content piped = {}) {
    Truth truth;
    bool follows_test = false;
    ++depth_;
    for (const Step& step : steps) {
      if (!may_go_on(script)) break;
      const bool is_joined = step.link == Step::Link::on_success || step.link == Step::Link::on_failure;
      if (is_joined && truth == (step.link == Step::Link::on_failure)) continue;
      if (step.link != Step::Link::pipe && &step != steps.data()) piped.clear();
      // A command that is no test is taken to succeed.
      if (is_joined && !truth && (follows_test || step.link == Step::Link::on_failure)) {
        run_unsure([&] { run_step(script, step, piped); });
        continue;
      }
      truth = run_step(script, step, piped);
      follows_test = !step.words.empty() && is_listed(step.words.front(), "[ [[ test grep");
    }
    --depth_;
    return truth;
  }

  Truth run_step(const Word& script, const Step& step, Content& piped) {
    if (step.reads == Step::Input::file) piped = startup.files.read(variables.joined(script, step.input));
    if (step.reads == Step::Input::word) piped = {{Piece::Kind::written, variables.joined(script, step.input)}};
    if (step.reads == Step::Input::document) piped = {{Piece::Kind::written, variables.document(script, step.input)}};
    if (step.reads == Step::Input::literal_document) piped = {{Piece::Kind::written, script.part(step.input)}};
    Truth truth;
    if (step.kind == Step::Kind::command) {
      truth = run_command(script, step, piped);
    } else {
      Content outer = std::exchange(printed_, {});
      if (!run_for_each_line(script, step, piped)) run_compound(script, step);
      piped = std::exchange(printed_, std::move(outer));
    }
    variables.bytes_made += bytes_in(piped);
    if (!step.output.empty())
      startup.files.write(variables.joined(script, step.output), std::exchange(piped, {}), step.appends);
    if (printed_.size() < most_steps / 50) printed_.insert(printed_.end(), piped.begin(), piped.end());
    return truth;
  }

  // `while read`, if its input is known.
  bool run_for_each_line(const Word& script, const Step& step, const Content& input) {
    if (step.kind != Step::Kind::repeat || step.test.empty() ||
        std::ranges::count(step.test.front().words, "read") == 0 || input.size() != 1)
      return false;
    const Piece& piece = input.front();
    if (piece.kind != Piece::Kind::written && piece.kind != Piece::Kind::file) return false;
    if (piece.file != nullptr) startup.scripts.push_back(piece.file);
    const Word all = piece.file == nullptr ? piece.word : Word{std::string{piece.file->content()}, piece.file->place()};
    for (const std::string_view line : split(all.text, '\n')) {
      if (line.starts_with('#') || !may_go_on(all)) continue;
      run_steps(script, step.test, {{Piece::Kind::written, all.part(line)}});
      run_steps(script, step.body);
    }
    return true;
  }

  void run_compound(const Word& script, const Step& step) {
    const auto run_body = [&] { run_steps(script, step.body); };
    const Truth truth = run_steps(script, step.test);
    if (step.kind == Step::Kind::function) {
      functions_[std::string{step.words.front()}] = {&script, &step};
    } else if (step.kind == Step::Kind::each && !step.words.empty()) {
      for (const Word& item : fields_of(script, std::span{step.words}.subspan(1))) {
        variables.values[std::string{step.words.front()}] = {item};
        run_body();
      }
    } else if (step.kind != Step::Kind::branch) {
      run_body();
    } else if (truth) {
      run_steps(script, *truth ? step.body : step.otherwise);
    } else {
      run_unsure(run_body);
      run_unsure([&] { run_steps(script, step.otherwise); });
    }
  }

  Words fields_of(const Word& script, std::span<const std::string_view> raw_words) {
    Words words;
    for (const std::string_view raw : raw_words) {
      if (variables.bytes_made < most_bytes_made)
        std::ranges::move(variables.fields(script, raw), std::back_inserter(words));
    }
    return words;
  }

  Truth run_command(const Word& script, const Step& step, Content& piped) {
    std::span<const std::string_view> raw = step.words;
    const bool declares = !raw.empty() && is_listed(raw.front(), "export local declare readonly");
    const bool exports =
        exports_all_ || (declares ? raw.front() == "export" : !std::ranges::all_of(raw, is_assignment));
    const Words separators = variables.values["IFS"];
    for (; !raw.empty() && (declares || is_assignment(raw.front())); raw = raw.subspan(1))
      assign_raw(script, raw.front(), exports);
    const Words words = fields_of(script, raw);
    for (Word& inner : std::exchange(variables.substitutions, {})) {
      if (contains_any(inner.text, {"kafka-"})) run_script(std::move(inner));
    }
    const Content input = std::exchange(piped, {});
    if (words.empty()) return std::nullopt;
    if (is_listed(words.front().text, "[ [[ test")) return truth_of(words);
    // Which of an array's commands is meant is unknown, so each is.
    if (raw.size() == 1 && raw.front().starts_with("${") && raw.front().ends_with("]}")) {
      for (const Word& item : Words{variables.values[std::string{raw.front().substr(2, raw.front().find('[') - 2)}]})
        run_script(item);
    } else {
      piped = execute(words, input);
    }
    if (words.front().text == "read") variables.values["IFS"] = separators;
    return std::nullopt;
  }

  Truth truth_of(Words words) {
    if (words.front().text != "test") words.pop_back();
    const bool is_negated = words.size() > 1 && words[1].text == "!";
    const std::span<Word> terms = std::span{words}.subspan(std::min<size_t>(is_negated ? 2 : 1, words.size()));
    for (Word& term : terms) {
      if (variables.is_unset(term)) term.text.clear();
      if (!term.unknown().empty()) return std::nullopt;
    }
    if (terms.size() == 2 && is_listed(terms[0].text, "-z -n"))
      return (terms[1].text.empty() == (terms[0].text == "-z")) != is_negated;
    if (terms.size() == 3 && is_listed(terms[1].text, "= == !=") && !contains_any(terms[2].text, {"*"}))
      return ((terms[0].text == terms[2].text) == (terms[1].text != "!=")) != is_negated;
    const bool asks_for_file = terms.size() == 2 && is_listed(terms[0].text, "-f -e -r -x");
    return asks_for_file && startup.files.read(terms[1]).front().kind == Piece::Kind::file ? Truth{!is_negated}
                                                                                           : std::nullopt;
  }

  void assign_raw(const Word& script, std::string_view raw, bool exports) {
    const size_t sign = raw.find('=');
    if (!is_assignment(raw) || !raw.substr(sign).starts_with("=("))
      return assign(variables.joined(script, raw), exports);
    const bool adds = raw[sign - 1] == '+';
    Words items;
    for (const Step& line : parse_shell(raw.substr(sign + 2, raw.size() - sign - 3)))
      std::ranges::move(fields_of(script, line.words), std::back_inserter(items));
    Words& all = variables.values[std::string{raw.substr(0, sign - (adds ? 1 : 0))}];
    if (!adds) all.clear();
    all.insert(all.end(), items.begin(), items.end());
  }

  // NAME=VALUE, or the NAME of `export NAME`.
  void assign(const Word& word, bool exports) {
    const bool has_value = is_assignment(word.text);
    if (!has_value && exports && !word.unknown().empty()) startup.unread_scripts.push_back({"export", word.place()});
    if (!has_value && !variables.values.contains(word.text)) return;
    const std::string name = word.text.substr(0, word.text.find_first_of("+="));
    Words& held = variables.values[name];
    const Word old = held.empty() ? Word{"", word.origin} : held.front();
    Word value = has_value && word.text[name.size()] == '=' ? Word{"", word.origin} : old;
    if (has_value) value.append(word.part(std::string_view{word.text}.substr(word.text.find('=') + 1)));
    if (!is_sure_ && !held.empty()) earlier_values_.emplace(name, old);
    held = {value};
    if (exports) exported_.insert(name);
    if (!exported_.contains(name)) return;
    Line line = word.line(name, value);
    if (!is_sure_ && value.text != old.text && line.unknown.empty()) line.unknown = "a condition in the script";
    startup.variables.push_back(std::move(line));
  }

  void run_shell(const Words& arguments, const Content& input) {
    const auto operand = std::ranges::find_if(
        arguments, [](const Word& word) { return !word.text.starts_with('-') && word.text != "pipefail"; });
    const bool is_inline = std::any_of(arguments.begin(), operand, [](const Word& word) {
      return !word.text.starts_with("--") && contains_any(word.text, {"c"});
    });
    if (operand == arguments.end()) {
      for (const Piece& piece : input) run_script(piece.word);
    } else if (is_inline) {
      run_script(*operand);
    } else {
      execute({operand, arguments.end()}, input);
    }
  }

  bool run_builtin(const Word& path, Words& arguments, const Content& input) {
    const std::string& name = path.text;
    if (const auto function = functions_.find(name); function != functions_.end()) {
      const Words outer = std::exchange(variables.values["@"], arguments);
      run_steps(*function->second.first, function->second.second->body);
      variables.values["@"] = outer;
    } else if (is_listed(path.program(), shells) || is_listed(name, ". source -c -ec")) {
      if (name.starts_with('-')) arguments.insert(arguments.begin(), path);
      run_shell(arguments, input);
    } else if (name == "eval") {
      run_script(startup.files.run("echo", arguments, {}, true)->front().word);
    } else if (name == "read") {
      const bool is_known =
          input.size() == 1 && input.front().kind == Piece::Kind::written && input.front().word.unknown().empty();
      variables.read(arguments, is_known ? &input.front().word : nullptr);
    } else if (name == "cd" && !arguments.empty()) {
      startup.files.change_folder(arguments.front());
    } else if (name == "shift" && !variables.values["@"].empty()) {
      Words& all = variables.values["@"];
      all.erase(all.begin(), all.begin() + std::clamp<ptrdiff_t>(arguments.empty() ? 1 : arguments[0].text[0] - '0', 0,
                                                                 std::ssize(all)));
    } else if (name == "set" || name == "unset") {
      for (const Word& word : arguments) {
        exports_all_ = word.text == "-a" || (exports_all_ && word.text != "+a");
        if (name == "unset" && is_sure_ && variables.values.erase(word.text) > 0)
          std::erase_if(startup.variables, [&](const Line& line) { return line.name == word.text; });
      }
    } else {
      return false;
    }
    return true;
  }

  void start(const Word& path, Words arguments) {
    const std::string program =
        path.unknown().empty() || is_kafka_tool(path.program()) ? path.program() : program_by_options(path, arguments);
    const bool is_known = is_kafka_tool(program) || is_listed(program, servers);
    const bool is_file = contains_any(path.text, {"/", ".sh"});
    if (!is_known && is_file && !program.starts_with("wait") && run_file(path, arguments)) return;
    // It may start another, as timeout, xargs, docker and the entry points of images do.
    const auto other = std::ranges::find_if(arguments, [&](const Word& word) {
      const std::string name = word.program();
      return is_kafka_tool(name) || is_listed(name, servers) || is_listed(name, shells) || word.text == "--" ||
             word.text.ends_with("docker/run") || word.text.ends_with(".sh");
    });
    if (!is_known && !is_listed(program, onlookers)) {
      if (other != arguments.end() && !is_listed(program, "curl wget"))
        return static_cast<void>(execute({other, arguments.end()}, {}));
      if (!program.starts_with("kafka-")) suspect_edits(path, arguments);
    }
    startup.calls.push_back({program, path, std::move(arguments), is_sure_});
  }

  // A program that is unknown may change a file of settings, or a setting, that it is given.
  void suspect_edits(const Word& path, const Words& arguments) {
    for (const Word& word : arguments) {
      if (word.text.ends_with(".properties") && !word.text.starts_with('-') &&
          !is_listed(path.program(), "java dub ub")) {
        startup.files.write(word, {{Piece::Kind::unknown, path}}, true);
        continue;
      }
      const bool is_a_setting = contains_any(word.text, {"."}) && !contains_any(word.text, {"=", "/", " "}) &&
                                hides_setting(word.text, Among::kafkas);
      // As behind `python -c`.
      const bool is_a_program =
          contains_any(word.text, {".properties'", ".properties\""}) && sets_what_matters(word.text);
      if (is_a_setting || is_a_program) {
        startup.unread_scripts.push_back({"", path.place()});
      }
    }
  }

  Marker& marker_;
  std::list<std::pair<Word, std::vector<Step>>> scripts_;
  std::map<std::string, std::pair<const Word*, const Step*>> functions_;
  std::set<std::string> exported_;
  std::map<std::string, Word> earlier_values_;  // of the variables that were set under the innermost condition
  Content printed_;                             // by the steps of the innermost compound
  bool exports_all_ = false;
  bool is_sure_ = true;
  int depth_ = 0;
  size_t steps_ = 0;
};

}  // namespace

const Call* Startup::call_of(std::string_view programs) const {
  const auto found =
      std::find_if(calls.rbegin(), calls.rend(), [&](const Call& call) { return is_listed(call.program, programs); });
  return found == calls.rend() ? nullptr : &*found;
}

Startup startup_of(Reading& reading, Marker& marker, const Container& container, ContainerFiles files,
                   std::string_view hooks) {
  Interpreter interpreter{reading, marker, container, std::move(files)};
  const auto marked = [&](const Line& line) {
    // What was not filled in for the container is no variable of its shell.
    if (line.unknown.starts_with("${"))
      interpreter.variables.values[line.unknown.substr(2, line.unknown.size() - 3)] = {{line.unknown, line.place}};
    return marker.marked(line);
  };
  marker.start_anew();
  for (const Line& script : container.built_with) interpreter.run_script(marked(script));
  interpreter.startup.calls.clear();
  interpreter.startup.unread_scripts.clear();
  interpreter.execute(mapped(container.command, marked), {});
  const bool starts_image =
      container.command.empty() || interpreter.startup.call_of("run launch start-kafka") != nullptr;
  for (const std::string_view hook : split(starts_image ? hooks : "", ' ')) {
    const bool is_folder = hook.ends_with(".d");
    for (const std::string& path :
         is_folder ? interpreter.startup.files.mounted_in(std::string{hook}) : std::vector{std::string{hook}}) {
      if (!is_folder || path == hook || path.ends_with(".sh")) interpreter.run_file({path, container.place}, {});
    }
  }
  if (const Line* script = find_line(container.variables, "CUSTOM_INIT_SCRIPT"))
    interpreter.run_script(marked(*script));
  for (const Lines& command : container.side_commands) interpreter.execute(mapped(command, marked), {});
  for (const Call& call : interpreter.startup.calls) {
    if (is_a_teams_script(call)) interpreter.startup.unread_scripts.push_back(call.path);
  }
  interpreter.startup.used_variables = std::move(interpreter.variables.used);
  return std::move(interpreter.startup);
}

bool is_kafka_tool(std::string_view program) {
  return is_listed(program,
                   "kafka-topics kafka-configs kafka-features kafka-storage kafka-reassign-partitions kafka-acls "
                   "kafka-broker-api-versions kafka-cluster kafka-consumer-groups kafka-metadata-quorum cub");
}

}  // namespace klamm::audit
