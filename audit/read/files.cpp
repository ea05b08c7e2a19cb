// Tells each text's form, and has the readers take them in an order that lets one use what another refers to.
#include "audit/read/files.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/applications.h"
#include "audit/read/containers/containers.h"
#include "audit/read/frameworks/frameworks.h"
#include "audit/read/kubernetes/manifests.h"
#include "audit/read/printed/printed.h"

namespace klamm::audit {
namespace {

// In the order in which they are read.
enum class Form : uint8_t { compose, manifest, variables, application, printed, plain };

Form form_of(const Text& text) try {
  if (!text.is_whole() || is_printed(text)) return Form::printed;
  refuse_unsupported_text(text);
  if (holds_variables(text)) return Form::variables;
  if (is_manifest(text)) return Form::manifest;
  if (is_compose(text)) return Form::compose;
  return is_of_an_application(text) ? Form::application : Form::plain;
} catch (const BadInput&) {
  // Unless another file has a use for it, it is refused in its turn.
  return Form::plain;
}

class Dispatcher {
 public:
  explicit Dispatcher(Reading& reading) : reading_(reading), variables_(reading.options.variables) {}

  void read() {
    read_compose(reading_, waiting(Form::compose));
    const std::vector<const Text*> manifests = waiting(Form::manifest);
    read_manifests(reading_, manifests);
    read_each(Form::variables, [&](const Text& text) { return read_variables(text); });
    read_applications(reading_, waiting(Form::application));
    read_each(Form::printed, [&](const Text& text) { return read_printed(reading_, text); });
    read_each(Form::plain, [&](const Text& text) { return read_plain(text); });
    read_connect(reading_);
    use_as_one(manifests);
  }

 private:
  // `k8s/*.yaml` also names Services and the like.
  void use_as_one(const std::vector<const Text*>& manifests) {
    const std::set<std::string> used = reading_.used_files();
    if (std::ranges::none_of(manifests, [&](const Text* text) { return used.contains(text->place().file); })) return;
    for (const Text* text : manifests) {
      if (!reading_.is_found(text->place().file)) reading_.use(*text);
    }
  }

  [[nodiscard]] bool is_waiting(const Text& text) const {
    return !reading_.is_used(text) && !reading_.is_left(text.path());
  }

  std::vector<const Text*> waiting(Form form) {
    while (forms_.size() < reading_.added().size()) forms_.push_back(form_of(*reading_.added()[forms_.size()]));
    std::vector<const Text*> texts;
    for (size_t i = 0; i < forms_.size(); ++i) {
      if (forms_[i] == form && is_waiting(*reading_.added()[i])) texts.push_back(reading_.added()[i]);
    }
    return texts;
  }

  void read_each(Form form, const std::function<bool(const Text&)>& read) {
    for (const Text* text : waiting(form)) {
      if (is_waiting(*text) && reading_.attempt(text->place().file, [&] { return read(*text); })) reading_.use(*text);
    }
  }

  bool read_variables(const Text& text) {
    // One that is named beside other files also fills in their placeholders.
    if (!reading_.is_found(text.place().file)) {
      const Lines own = parse_variables(text, reading_.options.variables);
      variables_.insert(variables_.begin(), own.begin(), own.end());
    }
    return read_variables_file(reading_, text);
  }

  bool read_plain(const Text& text) {
    refuse_unsupported_text(text);
    if (holds_variables(text)) return read_variables(text);
    Source source = text.source();
    for (Line& line : source.lines) line = filled_in(std::move(line), variables_);
    if (text.is_utf16() && !text.is_yaml())
      reading_.statements.warn(text.place(), "this copy is UTF-16, which Kafka cannot read");
    if (read_framework(reading_, text, source)) return true;
    if (text.is_yaml()) refuse_helm_values(text, source.lines);
    refuse_unsupported(source.lines, Markers::all);
    if (read_properties(reading_.statements, text, source, reading_.options)) return true;
    refuse_unread_lines(source.lines);
    return false;
  }

  Reading& reading_;
  Lines variables_;
  std::vector<Form> forms_;  // of the texts that were added
};

}  // namespace

Statements read_files(std::span<const File> files, const ReadOptions& options) {
  Reading reading{options};
  for (const File& file : files) reading.add(file);
  const std::vector<const Text*> given = reading.added();
  Dispatcher{reading}.read();
  const std::set<std::string> used = reading.used_files();
  for (const Text* text : given) {
    const std::string file = text->place().file;
    if (used.contains(file) || reading.is_left(file)) continue;
    if (!reading.is_found(file)) {
      throw BadInput(
          text->place(),
          fmt::format("no Kafka settings found in a form that the audit reads; for clients, {}; for brokers, {}",
                      give_the_log, ask_the_cluster));
    }
    reading.leave(*text, "it has no Kafka settings");
  }
  return reading.finish();
}

}  // namespace klamm::audit
