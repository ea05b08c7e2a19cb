#include "audit/read/containers/container_files.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr size_t most_pieces = 500;
constexpr size_t most_bytes_copied = 16 << 20;  // a script can double a file with each line

std::string folder_of_path(const std::string& path) { return std::filesystem::path{path}.parent_path(); }

std::string target_of(const Mount& mount) {
  return folder_of_path((std::filesystem::path{mount.target} / "any").lexically_normal());
}

Words operands_of(Words arguments) {
  std::erase_if(arguments, [](const Word& word) { return word.text.starts_with('-'); });
  return arguments;
}

// With each %s of a format filled in, and each \n a break. The lengths stay, and so the marks.
Word printed(const Words& words, bool has_format) {
  Word all{"", words.empty() ? Place{} : words.front().origin};
  for (size_t next = 0; next < words.size();) {
    const Word& word = words[has_format ? 0 : next];
    next = std::max<size_t>(next + (has_format ? 0 : 1), 1);
    const size_t first_value = next;
    std::string_view rest = word.text;
    for (size_t sign = rest.find('%'); has_format && sign != std::string_view::npos; sign = rest.find('%')) {
      all.append(word.part(rest.substr(0, sign)));
      if (next < words.size()) all.append(words[next++]);
      rest.remove_prefix(std::min(sign + 2, rest.size()));
    }
    all.append(word.part(rest));
    if (has_format && next == first_value) break;
    if (!has_format) all.text += ' ';
  }
  for (size_t at = all.text.find("\\n"); at != std::string::npos; at = all.text.find("\\n", at))
    all.text.replace(at, 2, " \n");
  return all;
}

bool mentions_what_matters(std::string text) {
  std::erase(text, '\\');
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, ' ');
  return std::ranges::any_of(split(text, ' '), [](std::string_view name) {
    return name.find('.') != std::string_view::npos && hides_setting(name, Among::kafkas);
  });
}

// The longest run of a regular expression that stands for itself, as a dot is mostly meant to.
std::string longest_literal(std::string pattern) {
  static const RE2 special{R"(\\\w|\[[^\]]*\]+|\{[^}]*\}|\\?.[*+?]|[$^()|])"};
  RE2::GlobalReplace(&pattern, special, "\n");
  std::erase(pattern, '\\');
  const std::vector<std::string_view> runs = split(pattern, '\n');
  return runs.empty() ? "" : std::string{std::ranges::max(runs, {}, &std::string_view::size)};
}

class PropertiesReader {
 public:
  PropertiesReader(Reading& reading, std::string_view remedy) : reading_(reading), remedy_(remedy) {}

  void add(const Piece& piece, bool is_first) {
    const size_t before = source.lines.size();
    if (is_first) source.place = piece.word.place();
    if (piece.kind == Piece::Kind::file) {
      add_file(*piece.file);
    } else if (piece.kind == Piece::Kind::written) {
      for (const std::string_view line : split_lines(piece.word.text)) add_line(piece.word.part(trim(line)));
    } else if (piece.kind == Piece::Kind::sed) {
      edit(piece.word, is_on_images_own_);
    } else if (piece.kind == Piece::Kind::missing) {
      doubt(piece.word, fmt::format("the file that is mounted at {} has settings that count, and is not there",
                                    in_quotes(piece.word.text)));
    } else if (piece.kind == Piece::Kind::images_own && is_first) {
      is_on_images_own_ = true;
    } else if (piece.is_sure || piece.kind == Piece::Kind::unknown) {
      doubt_command(piece.word);
    }
    for (Line& line : std::span{source.lines}.subspan(before)) {
      if (!piece.is_sure && line.unknown.empty()) line.unknown = "a condition in the script";
    }
  }

  Source source;

 private:
  void doubt(const Word& word, const std::string& cause) {
    reading_.statements.doubt(word.place(), fmt::format("{}; {}", cause, remedy_));
  }
  void doubt_command(const Word& word) { doubt(word, "Klamm cannot tell which settings this command writes"); }

  void add_file(const Text& file) {
    reading_.use(file);
    const std::vector<Lines> documents = parse_properties(file);
    const size_t before = source.lines.size();
    for (const Lines& lines : documents) source.lines.insert(source.lines.end(), lines.begin(), lines.end());
    if (source.lines.size() == before) return;
    source.add = (file.has_exact_places() ? properties_notation : notation_elsewhere)(source.lines.back().place);
    if (file.has_bom() && source.lines[before].place.line == 1) {
      reading_.statements.warn(file.place(), "Java ignores this line, as the file begins with a byte order mark");
      source.lines.erase(source.lines.begin() + static_cast<ptrdiff_t>(before));
    }
  }

  void add_line(const Word& text) {
    if (text.text.empty() || text.text.starts_with('#')) return;
    Line line = text.setting();
    const bool has_other_sign = contains_any(line.name, {" ", ":"}) && mentions_what_matters(line.name);
    if (has_other_sign ||
        (!Word{line.name}.unknown().empty() && !contains_any(line.name, {"listener", "ssl", "sasl"}))) {
      doubt_command(text);
    } else {
      source.lines.push_back(std::move(line));
    }
  }

  [[nodiscard]] bool may_hit_what_matters(std::string_view pattern) const {
    const std::string literal = longest_literal(std::string{pattern.substr(0, most_pieces)});
    return !literal.empty() && std::ranges::any_of(source.lines, [&](const Line& line) {
      return contains_any(line.name + '=' + line.value, {literal}) && hides_setting(line.name, Among::kafkas);
    });
  }

  // Understands s/NAME=.*/NAME=VALUE/, and the replacement of a plain text in values.
  void edit(const Word& expression, bool may_have_any) {
    const std::string_view text = trim(expression.text);
    const size_t middle = text.size() > 3 && text[0] == 's' ? text.find(text[1], 2) : std::string_view::npos;
    const size_t end = middle == std::string_view::npos ? middle : text.find(text[1], middle + 1);
    if (end == std::string_view::npos || text.size() - end > 3) {
      if (const size_t cut = text.find_first_of(";\n"); cut != std::string_view::npos && text.size() < most_pieces) {
        edit(expression.part(text.substr(0, cut)), may_have_any);
        return edit(expression.part(text.substr(cut + 1)), may_have_any);
      }
      const bool picks_by_number = text.find_first_of("123456789") == 0;
      const std::string_view address = text.starts_with('/') ? text.substr(1, text.find('/', 1) - 1) : "";
      if (picks_by_number || may_hit_what_matters(address) || mentions_what_matters(expression.text))
        doubt_command(expression);
      return;
    }
    std::string pattern{text.substr(2, middle - 2)};
    std::erase(pattern, '\\');
    const Word replacement = expression.part(text.substr(middle + 1, end - middle - 1));
    const Line line = replacement.setting();
    const bool sets = contains_any(replacement.text, {"="}) && contains_any(pattern, {line.name});
    // Of the settings that matter, Kafka's own files have only these.
    const bool is_shipped = starts_with_any(line.name, {"offsets.topic.", "transaction.state.", "log.retention.hours"});
    if (sets && !Word{line.name}.unknown().empty()) return doubt_command(expression);
    if (sets && (find_line(source.lines, line.name) != nullptr || (may_have_any && is_shipped)))
      return source.lines.push_back(line);
    const bool uncomments = is_listed(pattern, "# ^#");
    if (uncomments || mentions_what_matters(expression.text)) return doubt_command(expression);
    const bool is_a_value = std::ranges::count(source.lines, pattern, &Line::value) > 0;
    if (!is_a_value && may_hit_what_matters(text.substr(2, middle - 2))) return doubt_command(expression);
    if (sets) return source.lines.push_back(line);
    for (Line& each : source.lines) {
      const size_t at = pattern.empty() ? std::string::npos : each.value.find(pattern);
      if (at == std::string::npos || each.value.size() > most_pieces) continue;
      each.value.replace(at, pattern.size(), replacement.text);
      if (each.unknown.empty()) each.unknown = replacement.unknown();
    }
  }

  Reading& reading_;
  std::string_view remedy_;
  bool is_on_images_own_ = false;
};

}  // namespace

size_t bytes_in(const Content& content) {
  size_t bytes = 0;
  for (const Piece& piece : content) bytes += sizeof(Piece) + piece.word.text.size();
  return bytes;
}

ContainerFiles::ContainerFiles(Reading& reading, const Container& container, SharedVolumes& volumes, std::string folder)
    : reading_(&reading), volumes_(&volumes), folder_(std::move(folder)) {
  for (const Mount& mount : container.mounts) mounts_[target_of(mount)] = &mount;
}

std::string ContainerFiles::resolved(std::string path) const {
  constexpr size_t longest_path = 4096;
  path.resize(std::min(path.size(), longest_path));
  // $KAFKA_HOME and its like are the image's.
  if (const size_t end = path.find("}/"); path.starts_with("${") && end != std::string::npos) path.erase(0, end + 2);
  const std::filesystem::path tail = std::filesystem::path{path}.lexically_normal();
  std::string full = (folder_ / tail).lexically_normal();
  if (tail.is_absolute() || written_.contains(full) || mount_of(full) != nullptr) return full;
  // The image's own folder is unknown, and so is where it looks for programs.
  for (const auto& [target, mount] : mounts_) {
    if (target.ends_with("/" + tail.string())) return target;
    if (tail.has_parent_path() && target.ends_with("/" + tail.parent_path().string())) return target / tail.filename();
  }
  return full;
}

const Mount* ContainerFiles::mount_of(const std::string& path) const {
  for (std::string above = path; !above.empty(); above.resize(std::min(above.rfind('/'), above.size() - 1))) {
    if (const auto found = mounts_.find(above); found != mounts_.end()) return found->second;
  }
  return nullptr;
}

std::string ContainerFiles::shared_name(const std::string& path) const {
  const Mount* mount = mount_of(path);
  return mount == nullptr || mount->volume.empty() ? ""
                                                   : mount->volume.string() + path.substr(target_of(*mount).size());
}

Content ContainerFiles::read(const Word& path) const {
  const std::string full = resolved(path.text);
  const std::string shared = shared_name(full);
  const std::map<std::string, Content>& files = shared.empty() ? written_ : *volumes_;
  if (const auto found = files.find(shared.empty() ? full : shared); found != files.end()) {
    bytes_copied_ += bytes_in(found->second);
    if (bytes_copied_ < most_bytes_copied) return found->second;
    return {{Piece::Kind::unknown, {full, path.place()}}};
  }
  Content images_own{{Piece::Kind::images_own, {full, path.place()}}};
  const Mount* mount = mount_of(full);
  if (mount == nullptr) return images_own;
  const std::string target = target_of(*mount);
  Content missing{{Piece::Kind::missing, {full, mount->place}}};
  if (mount->source.empty()) return full == target ? missing : images_own;
  try {
    if (const Text* file = reading_->find(mount->source.string() + full.substr(target.size())))
      return {{Piece::Kind::file, {full, mount->place}, file}};
  } catch (const BadInput&) {
    return {{Piece::Kind::unknown, {full, mount->place}}};
  }
  // A folder further up, such as that of the data, is not meant to bring settings.
  const bool is_meant = target == folder_of_path(full) || full.ends_with(".sh");
  return full == target || (is_meant && reading_->list(mount->source).empty()) ? missing : images_own;
}

void ContainerFiles::write(const Word& path, Content content, bool appends) {
  const std::string full = resolved(path.text);
  const std::string shared = shared_name(full);
  std::map<std::string, Content>& files = shared.empty() ? written_ : *volumes_;
  const std::string& name = shared.empty() ? full : shared;
  if (!appends || !files.contains(name)) files[name] = appends ? read(path) : Content{};
  Content& file = files[name];
  std::ranges::move(content, std::back_inserter(file));
  if (file.size() > most_pieces) file = {{Piece::Kind::unknown, path}};
  if (file.empty()) file = {{Piece::Kind::written, {"", path.place()}}};
}

std::vector<std::string> ContainerFiles::mounted_in(const std::string& folder) const {
  std::vector<std::string> paths;
  if (const auto own = mounts_.find(folder); own != mounts_.end() && !own->second->source.empty()) {
    for (const std::filesystem::path& file : reading_->list(own->second->source))
      paths.push_back(folder / file.filename());
    if (paths.empty()) paths.push_back(folder);
  }
  for (auto below = mounts_.lower_bound(folder + '/'); below != mounts_.end() && below->first.starts_with(folder + '/');
       ++below) {
    if (folder_of_path(below->first) == folder) paths.push_back(below->first);
  }
  return paths;
}

Content ContainerFiles::run_sed(const Words& arguments, const Content& input, bool is_sure) {
  Content edits;
  Words paths;
  bool is_in_place = false;
  bool is_expression = false;
  bool is_known = true;
  for (const Word& word : arguments) {
    if (word.text.starts_with('-')) {
      is_in_place =
          is_in_place || (word.text.starts_with("--") ? word.text == "--in-place" : contains_any(word.text, {"i"}));
      is_expression = word.text.ends_with('e') && word.text != "--in-place";
      is_known = is_known && !starts_with_any(word.text, {"--file", "--expression="}) && !word.text.ends_with('f');
    } else if (std::exchange(is_expression, false) || (edits.empty() && is_known)) {
      edits.push_back({Piece::Kind::sed, word, nullptr, is_sure});
    } else {
      paths.push_back(word);
    }
  }
  if (!is_known) edits = {{Piece::Kind::unknown, arguments.front()}};
  for (const Word& path : is_in_place ? paths : Words{}) write(path, edits, true);
  Content output = paths.empty() ? input : read(paths.back());
  output.insert(output.end(), edits.begin(), edits.end());
  return output;
}

void ContainerFiles::copy(const Words& paths, bool is_sure) {
  for (const Word& from : std::span{paths}.first(paths.size() - 1)) {
    const std::filesystem::path source = resolved(from.text);
    const bool is_whole_folder = from.text.ends_with("/*") || from.text.ends_with("/.");
    for (const std::string& path : is_whole_folder ? mounted_in(source.parent_path()) : std::vector{source.string()}) {
      const std::filesystem::path file =
          is_whole_folder && path == source.parent_path() ? path + "/server.properties" : path;
      Word to = paths.back();
      if (file.has_extension() && !std::filesystem::path{to.text}.has_extension())
        to.text += "/" + file.filename().string();
      Content content = read({file, from.place()});
      for (Piece& piece : content) piece.is_sure = piece.is_sure && is_sure;
      write(to, std::move(content), false);
    }
  }
}

std::optional<Content> ContainerFiles::run(const std::string& program, const Words& arguments, const Content& input,
                                           bool is_sure) {
  const Words operands = operands_of(arguments);
  Content output;
  if (program == "echo" || program == "printf") {
    const bool has_option = !arguments.empty() && is_listed(arguments.front().text, "-e -n -en -ne --");
    output = {{Piece::Kind::written,
               printed({arguments.begin() + (has_option ? 1 : 0), arguments.end()}, program == "printf")}};
  } else if (program == "cat" && !operands.empty()) {
    for (const Word& path : operands) std::ranges::move(read(path), std::back_inserter(output));
  } else if (is_listed(program, "cat envsubst tee")) {
    output = input;
  } else if (program == "sed") {
    return run_sed(arguments, input, is_sure);
  } else if (is_listed(program, "cp mv ln") && operands.size() > 1) {
    copy(operands, is_sure);
  } else if (is_listed(program, "kafka_conf_set kafka_common_conf_set") && arguments.size() == 3) {
    // These are Bitnami's.
    write(arguments[0],
          {{Piece::Kind::written, printed({{"%s=%s", arguments[1].origin}, arguments[1], arguments[2]}, true), nullptr,
            is_sure}},
          true);
  } else if (is_listed(program, "replace_in_file remove_in_file") && arguments.size() > 1) {
    const Word replacement = program == "replace_in_file" && arguments.size() > 2 ? arguments[2] : Word{};
    const Word format{"s\1%s\1%s\1", arguments[1].origin};
    write(arguments[0], {{Piece::Kind::sed, printed({format, arguments[1], replacement}, true), nullptr, is_sure}},
          true);
  } else {
    return std::nullopt;
  }
  for (Piece& piece : output) piece.is_sure = piece.is_sure && is_sure;
  for (const Word& path : program == "tee" ? operands : Words{})
    write(path, output, operands.size() < arguments.size());
  return output;
}

Source properties_in(Reading& reading, const Content& content, const Lines& variables, std::string_view remedy) {
  PropertiesReader reader{reading, remedy};
  for (const Piece& piece : content) reader.add(piece, &piece == content.data());
  for (Line& line : reader.source.lines) {
    if (line.unknown.empty()) line = filled_in(std::move(line), variables);
  }
  return std::move(reader.source);
}

}  // namespace klamm::audit
