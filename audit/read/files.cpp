#include "audit/read/files.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <list>

#include "audit/read/forms.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view utf8_bom = "\xef\xbb\xbf";

// PowerShell redirects output as UTF-16.
bool is_utf16(const File& file) { return starts_with_any(file.bytes, {"\xff\xfe", "\xfe\xff"}); }

std::string as_utf8(const File& file) {
  if (!is_utf16(file)) return file.bytes;
  const bool is_little = file.bytes.starts_with('\xff');
  std::u16string units;
  for (size_t at = 2; at + 1 < file.bytes.size(); at += 2) {
    const auto byte = [&](bool second) { return static_cast<uint8_t>(file.bytes[at + (second ? 1 : 0)]); };
    units += static_cast<char16_t>(byte(is_little) << 8 | byte(!is_little));
  }
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    throw BadInput({file.name, 1, 1}, "this is broken UTF-16; save the file as UTF-8");
  }
}

// `acks: all` is a line of either form, so only nesting tells, or else the file's name.
bool is_yaml(const std::string& name, std::string_view text) {
  const std::string lowered = lower_case(name);
  if (lowered.ends_with(".yml") || lowered.ends_with(".yaml") || trim(text).starts_with('{')) return true;
  // A JSON list of objects, as against an INI file's first section.
  const std::string_view start = trim(text);
  if (start.starts_with('[') && trim(start.substr(1)).starts_with('{')) return true;
  size_t indent_of_opener = std::string_view::npos;
  for (const std::string_view line : split_lines(text)) {
    const std::string_view content = trim(line.substr(0, line.find(" #")));
    if (content.empty() || content.starts_with('#') || content.starts_with('!')) continue;
    if (line.starts_with("apiVersion: ") || line.starts_with("services: ")) return true;
    const size_t indent = line.find_first_not_of(" \t");
    if (indent > indent_of_opener && content.find(':') != std::string_view::npos) return true;
    const bool opens = content.ends_with(':') && content.find('=') == std::string_view::npos;
    indent_of_opener = opens ? indent : std::string_view::npos;
  }
  return false;
}

// Maven fills in @name@ when it builds a Spring application. Until then that is no YAML.
std::string with_maven_placeholders(std::string text) {
  for (size_t at = text.find(": @"); at != std::string::npos; at = text.find(": @", at + 1)) {
    const size_t end = text.find_first_of("@ \r\n", at + 3);
    if (end == std::string::npos || text[end] != '@') continue;
    text[at + 2] = '$';
    text[end] = ' ';
  }
  return text;
}

std::vector<Node> yaml_documents(const scenarios::SourceText& source) {
  try {
    return scenarios::parse_documents(source);
  } catch (const BadInput&) {
    const size_t at = source.text.find("{{");
    if (at == std::string::npos) throw;
    const auto line = static_cast<int>(std::count(source.text.data(), source.text.data() + at, '\n')) + 1;
    throw BadInput({source.name, line, 1}, "this is a template; render it first, as with 'helm template'");
  }
}

class Reader {
 public:
  explicit Reader(const ReadOptions& options) : options_(options) {}

  void read(const File& file) {
    if (std::ssize(file.bytes) > most_file_bytes)
      throw BadInput({file.name, 1, 1}, fmt::format("the file is past the limit of {} MiB", most_file_bytes >> 20));
    std::string text = as_utf8(file);
    const bool has_bom = text.starts_with(utf8_bom);
    if (has_bom) text.erase(0, utf8_bom.size());
    if (text.find('\0') != std::string::npos)
      throw BadInput({file.name, 1, 1}, "this is no text file, or it is UTF-16 without a byte order mark");
    statements_.files.push_back(file.name);
    refuse_unsupported_text(file.name, text);
    if (read_describe(statements_, file.name, text)) return;
    if (is_yaml(file.name, text) ? read_yaml(file.name, text) : read_plain(file, text, has_bom)) return;
    throw BadInput({file.name, 1, 1},
                   "no Kafka settings found; expected broker or client properties, librdkafka settings, a Spring Boot "
                   "or Docker Compose file, Strimzi resources or the output of 'kafka-topics --describe'");
  }

  Statements finish() {
    read_spring(statements_, spring_files_, options_);
    read_strimzi(statements_, strimzi_resources_);
    return std::move(statements_);
  }

 private:
  bool read_yaml(const std::string& name, const std::string& text) {
    const std::vector<Node> documents = yaml_documents(sources_.emplace_back(name, with_maven_placeholders(text)));
    std::vector<Lines> flat;
    std::vector<const Node*> others;
    const size_t doubts = statements_.doubts.size();
    for (const Node& document : documents) {
      flat.push_back(flattened(document));
      if (collect_strimzi(document, strimzi_resources_)) continue;
      if (!is_resource(document) && find_path(document, {"services"}) == nullptr && !is_spring({flat.back()}) &&
          !is_application(name))
        refuse_helm_values(name, flat.back());
      if (is_resource(document) || !read_compose(statements_, document, options_)) others.push_back(&document);
    }
    const bool found = others.size() < documents.size();
    const auto resource = std::ranges::find_if(others, [](const Node* other) { return is_resource(*other); });
    if (!found && resource == others.end()) {
      // A Compose file with no broker, whose services have settings.
      if (statements_.doubts.size() > doubts) return true;
      return read_flat(name, std::move(flat), false);
    }
    for (const Node* other : others) check_other_document(*other);
    if (!found) refuse_resource(**resource);
    return true;
  }

  bool read_plain(const File& file, const std::string& text, bool has_bom) {
    if (is_utf16(file)) statements_.warn({file.name, 1, 1}, "this copy is UTF-16, which Kafka cannot read");
    return read_flat(file.name, parse_properties(file.name, text), has_bom);
  }

  bool read_flat(const std::string& name, std::vector<Lines> documents, bool has_bom) {
    if (is_spring(documents)) {
      if (Lines& first = documents.front(); has_bom && !first.empty() && first.front().place.line == 1) {
        statements_.warn(first.front().place, "Spring ignores this line, as the file begins with a byte order mark");
        first.erase(first.begin());
      }
      spring_files_.push_back({name, std::move(documents)});
      return true;
    }
    Lines lines;
    for (const Lines& document : documents) lines.insert(lines.end(), document.begin(), document.end());
    refuse_unsupported(lines, Markers::all);
    if (read_properties(statements_, name, lines, has_bom, options_)) return true;
    if (is_application(name)) {
      // It may hold what the placeholders of another refer to.
      spring_files_.push_back({name, std::move(documents)});
      return true;
    }
    refuse_unread_lines(lines);
    return false;
  }

  const ReadOptions& options_;
  Statements statements_;
  std::list<scenarios::SourceText> sources_;  // of the nodes below
  std::vector<Node> strimzi_resources_;
  std::vector<SpringFile> spring_files_;
};

}  // namespace

Statements read_files(std::span<const File> files, const ReadOptions& options) {
  Reader reader{options};
  for (const File& file : files) reader.read(file);
  return reader.finish();
}

}  // namespace klamm::audit
