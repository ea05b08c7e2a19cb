// A container's env, envFrom, command and args.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/kubernetes/pods.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr size_t longest_reference = 1 << 12;  // so that doubling a variable gets nowhere

Edit variable_in_list(const Node& list, std::string_view name, std::string_view value) {
  const Node& last = list.items.back();
  if (list.is_flow) {
    return {Edit::Kind::insert_before, last.place(), fmt::format(R"({{"name": "{}", "value": "{}"}}, )", name, value)};
  }
  const std::string text = fmt::format("- name: {}\n  value: \"{}\"", name, value);
  // An alias stands for an item that is written elsewhere.
  if (last.offset < list.offset) return {Edit::Kind::insert_above, list.place(), text};
  const std::string_view above = std::string_view{list.source->text}.substr(0, last.offset);
  const auto lines_up = std::ranges::count(above.substr(std::min(above.rfind('-'), above.size())), '\n');
  return {Edit::Kind::insert_above, {list.source->name, last.line - static_cast<int>(lines_up), list.column}, text};
}

// `data` is that of the ConfigMap which the container has its variables from, if any.
Notation variable_notation(const Node& spec, const Node* data) {
  const Node* list = find_path(spec, {"env"});
  if (list != nullptr && list->is_list() && !list->items.empty())
    return [list](std::string_view name, std::string_view value) { return variable_in_list(*list, name, value); };
  if (data != nullptr) return notation_under(*data);
  if (list != nullptr || spec.keys.size() < 2) return notation_elsewhere(spec.place());
  return [&spec](std::string_view name, std::string_view value) {
    Edit edit = notation_under(spec)("env", "");
    edit.text = spec.is_flow ? fmt::format(R"("env": [{{"name": "{}", "value": "{}"}}], )", name, value)
                             : fmt::format("env:\n  - name: {}\n    value: \"{}\"", name, value);
    return edit;
  };
}

class PodEnvironment {
 public:
  PodEnvironment(Manifests& manifests, const Pod& pod, Container& container)
      : manifests_(manifests), pod_(pod), container_(container) {}

  void read(const Node& spec) {
    for (const Node& source : items_at(spec, {"envFrom"})) {
      const std::string prefix = text_at(source, {"prefix"});
      if (const Node* reference = find_path(source, {"configMapRef"})) add_all(*reference, "ConfigMap", prefix);
      if (const Node* reference = find_path(source, {"secretRef"})) add_all(*reference, "Secret", prefix);
    }
    for (const Node& item : items_at(spec, {"env"})) add_one(item);
    for (const char* key : {"command", "args"}) {
      for (const Node& word : items_at(spec, {key}))
        container_.command.push_back(expanded({"", word.scalar, word.place()}, false));
    }
    // Some teams have this create their topics.
    const Lines hook = mapped(items_at(spec, {"lifecycle", "postStart", "exec", "command"}),
                              [](const Node& word) { return Line{"", word.scalar, word.place()}; });
    if (std::ranges::any_of(hook, [](const Line& word) { return contains_any(word.value, {"--create", "--alter"}); }))
      container_.side_commands.push_back(hook);
    container_.add_variable = variable_notation(spec, shared_data_);
  }

 private:
  void add(Line line) {
    positions_[line.name] = container_.variables.size();
    container_.variables.push_back(std::move(line));
  }

  void add_unknown(const std::string& name, const Place& place) {
    add(filled_in({name, "${" + name + "}", place}, manifests_.reading.options.variables));
  }

  void add_stated(const Line& line) { add(variable_of(manifests_.reading, line, container_.variables)); }

  const Resource* source_of(const Node& reference, std::string_view kind) {
    const Resource* source = manifests_.referred(pod_.workload, kind, text_at(reference, {"name"}));
    if (source == nullptr) return nullptr;
    manifests_.sources_of_variables.insert(source->number);
    return source;
  }

  // Of a Secret only the names are looked at.
  void add_all(const Node& reference, std::string_view kind, const std::string& prefix) {
    const Resource* source = source_of(reference, kind);
    if (source == nullptr) {
      container_.unknown_variables.push_back(
          {fmt::format("the {} {}", kind, in_quotes(text_at(reference, {"name"}))), "", reference.place()});
      return;
    }
    for (const char* part : {"data", "stringData"}) {
      for (const auto& [key, value] : entries_at(*source->node, {part})) {
        count_shared_variables(manifests_.shared_variables, 1, reference.place());
        if (kind == "Secret") {
          add_unknown(prefix + key.scalar, key.place());
        } else {
          add_stated(line_of(key, value).as(prefix + key.scalar));
        }
      }
    }
    if (const Node* data = find_path(*source->node, {"data"}); kind == "ConfigMap" && prefix.empty())
      shared_data_ = data != nullptr && data->is_map() ? data : nullptr;
  }

  void add_one(const Node& item) {
    const std::string name = text_at(item, {"name"});
    if (name.empty()) return;
    const Node* from = find_path(item, {"valueFrom"});
    if (from == nullptr || from->is_null())
      return add_stated(expanded(line_at(item, {"value"}).value_or(Line{.place = item.place()}).as(name), true));
    const Node* reference = find_path(*from, {"configMapKeyRef"});
    const Resource* source = reference == nullptr ? nullptr : source_of(*reference, "ConfigMap");
    if (source == nullptr) return add_unknown(name, item.place());
    if (const std::optional<Line> line = line_at(*source->node, {"data", text_at(*reference, {"key"})}))
      return add_stated(line->as(name));
    if (lower_case(text_at(*reference, {"optional"})) != "true") add_unknown(name, item.place());
  }

  // $(NAME) is an earlier variable, and $$ is $. In a command any other $(...) is the shell's.
  Line expanded(Line line, bool is_variable) {
    std::string result;
    std::string_view rest = line.value;
    for (size_t at = rest.find('$'); at != std::string_view::npos; at = rest.find('$')) {
      result += rest.substr(0, at);
      rest.remove_prefix(at + 1);
      const size_t end = rest.starts_with('(') ? rest.find_first_of(" \n$()", 1) : std::string_view::npos;
      if (end == std::string_view::npos || rest[end] != ')') {
        result += '$';
        if (rest.starts_with('$')) rest.remove_prefix(1);
        continue;
      }
      result += reference_to(std::string{rest.substr(1, end - 1)}, is_variable, line.unknown);
      rest.remove_prefix(end + 1);
    }
    line.value = result.append(rest);
    if (!is_variable) line.unknown.clear();
    return line;
  }

  std::string reference_to(const std::string& name, bool is_variable, std::string& unknown) const {
    const auto position = positions_.find(name);
    if (position == positions_.end() && !is_variable) return "$(" + name + ")";
    Line variable = filled_in({name, "${" + name + "}"}, manifests_.reading.options.variables);
    if (position != positions_.end() && !names_a_secret(name) &&
        container_.variables[position->second].value.size() <= longest_reference)
      variable = container_.variables[position->second];
    if (unknown.empty()) unknown = variable.unknown;
    return variable.value;
  }

  Manifests& manifests_;
  const Pod& pod_;
  Container& container_;
  std::map<std::string, size_t> positions_;  // of the variables that count
  const Node* shared_data_ = nullptr;
};

}  // namespace

Line variable_of(const Reading& reading, Line line, const Lines& earlier) {
  // Kubernetes takes no number here.
  if (!line.frame.before.empty() && line.frame.after.empty()) line.frame = {line.frame.before + '"', "\""};
  if (!line.unknown.empty() || !starts_with_any(line.value, {"$", "{{"})) return line;
  const Line own = filled_in(line, earlier);
  const Line given = filled_in(line, reading.options.variables);
  // Spring fills in ${NAME:default} from the container's other variables.
  const bool is_given = given.unknown.empty() && given.value != filled_in(line, {}).value;
  return is_given ? given : own;
}

void read_environment(Manifests& manifests, const Pod& pod, const Node& spec, Container& container) {
  PodEnvironment{manifests, pod, container}.read(spec);
}

}  // namespace klamm::audit
