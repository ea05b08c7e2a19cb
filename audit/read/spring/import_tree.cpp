#include "audit/read/spring/import_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr size_t most_documents = 500;

// Boot reads YAML 1.1, and hands Kafka the truth or the number.
void convert_yaml_scalar(Line& line) {
  // Behind a key in quotes, the frame has quotes whether or not the value does.
  if (!line.frame.after.empty() && !starts_with_any(line.frame.before, {"\"", "'"})) return;
  if (is_listed(line.value, "yes Yes YES on On ON")) line.value = "true";
  if (is_listed(line.value, "no No NO off Off OFF")) line.value = "false";
  if (!line.value.starts_with('_') && line.value.find_first_not_of("0123456789_") == std::string::npos)
    std::erase(line.value, '_');
}

std::vector<Lines> yaml_documents(const Text& text) {
  std::vector<Lines> documents =
      text.is_yaml() ? text.documents() : Text{File{"hinted.yaml", std::string{text.content()}}}.documents();
  for (Lines& lines : documents) {
    for (Line& line : lines) {
      convert_yaml_scalar(line);
      if (!text.is_yaml()) line.place = text.place(line.place.line, line.place.column);
    }
  }
  return documents;
}

std::vector<Lines> properties_documents(Statements& statements, const Text& text) {
  std::vector<Lines> documents = parse_properties(text);
  Lines& first = documents.front();
  if (text.is_utf16()) statements.warn(text.place(), "this copy is UTF-16, which Spring Boot cannot read");
  if (text.has_bom() && !first.empty() && first.front().place.line == 1) {
    statements.warn(text.place(), "Spring Boot ignores this line, as the file begins with a byte order mark");
    first.erase(first.begin());
  }
  return documents;
}

// Weakest first.
std::vector<Layer> layers_in(Statements& statements, const ConfigFile& file) {
  const Text& text = *file.text;
  if (file.extension.empty()) return {{text.place(), {{file.key, std::string{trim(text.content())}, text.place()}}}};
  if (file.extension == ".xml") {
    if (contains_any(text.content(), {"<entry"}))
      statements.doubt(text.place(), fmt::format("Klamm does not read properties in XML; {}", give_the_log));
    return {};
  }
  const bool is_yaml = file.extension != ".properties";
  std::vector<Layer> layers;
  for (Lines& lines : is_yaml ? yaml_documents(text) : properties_documents(statements, text))
    layers.push_back(
        {text.place(), std::move(lines), is_yaml == text.is_yaml() ? text.notation(layers.size()) : nullptr});
  return layers;
}

}  // namespace

ImportTree::ImportTree(Statements& statements, Locations& locations, Layers launch)
    : statements_(statements), locations_(locations), launch_(std::move(launch)) {
  for (Finder& start : locations.starts()) root_.early.push_back({.imports = std::move(start)});
}

void ImportTree::follow_imports() { follow(root_); }

void ImportTree::follow(Branch& branch) {
  for (Branch& child : branch.early) follow(child);
  const Document& document = branch.document;
  if (!is_active(document) || (branch.is_followed_early && !profiles)) return;
  if (!branch.imports && document.layer) {
    if (const Lines locations = items_in(document, "spring.config.import"); !locations.empty())
      branch.imports = locations_.finder_of(locations, document.file.folder);
  }
  if (!branch.imports) return;
  branch.is_followed_early = true;
  std::list<Branch>& children = profiles ? branch.late : branch.early;
  children = load(branch.imports(profiles));
  const auto first_new = children.begin();
  // The profiles' files of what a child imports rise above this one's own.
  for (Branch& child : branch.early) {
    for (auto each = child.late.begin(); each != child.late.end();) {
      const auto grandchild = each++;
      if (std::exchange(grandchild->may_rise, false)) children.splice(first_new, child.late, grandchild);
    }
  }
  for (auto child = first_new; child != children.end(); ++child) follow(*child);
}

// A file is loaded once, in the strongest place that Boot has come to by then.
std::list<ImportTree::Branch> ImportTree::load(const std::vector<ConfigFile>& files) {
  std::list<Branch> branches;
  for (const ConfigFile& file : files | std::views::reverse) {
    if (!paths_.insert(file.text->path()).second) continue;
    texts_.push_back(file.text);
    std::vector<Layer> layers = layers_in(statements_, file);
    size_ += layers.size();
    if (size_ > most_documents)
      throw BadInput(file.text->place(), fmt::format("the documents are past the limit of {}", most_documents));
    for (Layer& layer : layers | std::views::reverse)
      branches.push_back({.document = document_of(file, std::move(layer)), .may_rise = !file.profile.empty()});
  }
  return branches;
}

Document ImportTree::document_of(const ConfigFile& file, Layer layer) const {
  Document document{.file = file, .layer = std::make_shared<Layer>(std::move(layer)), .is_early = !profiles};
  document.own = std::make_shared<SpringEnvironment>(Layers{document.layer});
  document.has_legacy_condition = !document.own->written_list("spring.profiles").empty();
  document.on_profile =
      items_in(document, document.has_legacy_condition ? "spring.profiles" : "spring.config.activate.on-profile");
  for (const Line& platform_line : items_in(document, "spring.config.activate.on-cloud-platform"))
    document.on_platform = platform_line;
  for (const Line& condition : document.on_profile) {
    if (!condition.unknown.empty()) warn_of_placeholder(statements_, condition.as("this document's condition"));
  }
  return document;
}

Lines ImportTree::items_in(const Document& document, const std::string& name) const {
  const Lines written = document.own->written_list(name);
  const bool has_placeholder =
      std::ranges::any_of(written, [](const Line& line) { return contains_any(line.value, {"${"}); });
  return has_placeholder ? environment().items(written) : document.own->items(written);
}

bool ImportTree::is_active(const Document& document) const {
  if (document.on_platform && (!platform || uniform(document.on_platform->value) != uniform(*platform))) return false;
  if (document.on_profile.empty()) return true;
  const auto matches = [&](const Line& line) { return line.unknown.empty() && matches_profiles(line, *profiles); };
  return profiles && std::ranges::count_if(document.on_profile, matches) > 0;
}

void ImportTree::gather(const Branch& branch, std::vector<const Document*>& documents) {
  for (const auto* children : {&branch.late, &branch.early}) {
    for (const Branch& child : *children) gather(child, documents);
  }
  if (branch.document.layer) documents.push_back(&branch.document);
}

std::vector<const Document*> ImportTree::documents() const {
  std::vector<const Document*> all;
  gather(root_, all);
  return all;
}

SpringEnvironment ImportTree::environment() const {
  Layers layers = launch_;
  for (const Document* document : documents()) {
    if (is_active(*document)) layers.push_back(document->layer);
  }
  return SpringEnvironment{std::move(layers)};
}

}  // namespace klamm::audit
