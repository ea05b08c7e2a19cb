// The shell's words: where they stand in the user's file, and what its variables make of them.
#include <algorithm>

#include "audit/read/containers/shell.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr std::string_view option_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
constexpr std::string_view name_letters = option_letters.substr(0, 63);

// The next --option or NAME= from `at` on, without the sign. Empty at the end.
std::string_view next_landmark(std::string_view text, size_t& at) {
  while (true) {
    const size_t start = std::min(text.find_first_of(option_letters, at), text.size());
    at = std::min(text.find_first_not_of(option_letters, start), text.size());
    const std::string_view run = text.substr(start, at - start);
    if (run.empty() || (run.starts_with("--") && run.size() > 2) || text.substr(at).starts_with('=')) return run;
  }
}

std::string frame_before(std::string_view landmark, std::string_view rest) {
  if (rest.starts_with('=')) return std::string{landmark} + '=';
  const bool has_value = rest.starts_with(' ') && !trim(rest).empty() && !trim(rest).starts_with('\\');
  return has_value ? std::string{landmark} + ' ' : "";
}

Word word_of(const Line& variable) {
  const bool shows_it = variable.unknown.empty() || variable.value.find("${") != std::string::npos;
  return {shows_it ? variable.value : "${" + variable.name + "}", variable.place};
}

// ${NAME%%:*} and its like, with one letter beside the star.
std::optional<Word> trimmed_at_letter(const Word& word, std::string_view rule) {
  const bool is_longest = starts_with_any(rule, {"%%", "##"});
  const bool keeps_start = rule.starts_with('%');
  rule.remove_prefix(is_longest ? 2 : 1);
  if (rule.size() != 2 || rule[keeps_start ? 1 : 0] != '*' || !word.unknown().empty()) return std::nullopt;
  const std::string_view text = word.text;
  const char letter = rule[keeps_start ? 0 : 1];
  const size_t at = keeps_start == is_longest ? text.find(letter) : text.rfind(letter);
  if (at == std::string_view::npos) return word;
  return word.part(keeps_start ? text.substr(0, at) : text.substr(at + 1));
}

}  // namespace

std::string Word::unknown() const {
  const size_t at = std::min({text.find("${"), text.find('`'), text.find("{{")});
  if (at == std::string::npos) return "";
  const size_t end = text.find_first_not_of(name_letters, at + (text[at] == '`' ? 1 : 2));
  const bool is_name = end != std::string::npos && text[end] == (text[at] == '`' ? '`' : '}');
  return is_name ? text.substr(at, end + 1 - at) : "`...`";
}

Word Word::part(std::string_view piece) const {
  const auto start = static_cast<size_t>(piece.data() - text.data());
  Word made{std::string{piece}, origin};
  auto mark = std::ranges::lower_bound(marks, start, {}, &Mark::offset);
  for (; mark != marks.end() && mark->offset < start + piece.size(); ++mark)
    made.marks.push_back({mark->offset - start, mark->place, mark->before});
  return made;
}

void Word::append(const Word& other) {
  for (const Mark& mark : other.marks) marks.push_back({text.size() + mark.offset, mark.place, mark.before});
  text += other.text;
}

Line Word::line(std::string name, const Word& value) const {
  const bool is_marked = !marks.empty() && marks.front().offset == 0;
  return {std::move(name), value.text, place(), value.unknown(), {is_marked ? marks.front().before : ""}};
}

Line Word::setting() const {
  const std::string_view all = text;
  const size_t sign = std::min(all.find('='), all.size());
  return line(std::string{trim(all.substr(0, sign))}, part(all.substr(std::min(sign + 1, all.size()))));
}

std::string Word::program() const {
  const std::string name = text.substr(text.rfind('/') + 1);
  return name.ends_with(".sh") ? name.substr(0, name.size() - 3) : name;
}

Word Marker::marked(const Line& line) {
  // Those that the file has and the text lacks, as in a placeholder's default that was not taken.
  constexpr int most_passed = 6;
  Word word{line.value, line.place};
  std::erase(word.text, '\r');
  const auto [file, is_new] = lines_.try_emplace(line.place.file);
  if (const Text* text = is_new ? reading_.find(line.place.file) : nullptr) file->second = split_lines(text->content());
  if (line.place.line < 1) return word;
  if (std::exchange(start_, line.place.describe("")) != start_)
    cursor_ = {static_cast<size_t>(line.place.line - 1), static_cast<size_t>(std::max(line.place.column, 1) - 1)};
  const std::vector<std::string_view>& lines = file->second;
  size_t at = 0;
  for (auto wanted = next_landmark(word.text, at); !wanted.empty(); wanted = next_landmark(word.text, at)) {
    Cursor next = cursor_;
    int passed = 0;
    while (next.line < lines.size() && passed < most_passed) {
      const std::string_view found = next_landmark(lines[next.line], next.column);
      if (found == wanted) {
        const Place place{line.place.file, static_cast<int>(next.line + 1),
                          static_cast<int>(next.column - found.size() + 1)};
        word.marks.push_back({at - wanted.size(), place, frame_before(found, lines[next.line].substr(next.column))});
        cursor_ = next;
        break;
      }
      if (found.empty()) next = {next.line + 1, 0};
      passed += found.empty() ? 0 : 1;
    }
    if (next.line == lines.size()) break;
  }
  return word;
}

class ShellVariables::Expansion {
 public:
  Expansion(ShellVariables& variables, const Word& script, bool splits)
      : variables_(variables), script_(script), splits_(splits) {}

  void expand(std::string_view raw, bool is_quoted, int depth = 0) {
    while (!raw.empty()) {
      const size_t plain = std::min(raw.find_first_of(is_quoted ? "\\`$" : "\\`$'\""), raw.size());
      size_t length = plain > 0 ? plain : end_of_part(raw, 0);
      if (plain == 0 && raw.front() == '$' && length == 1) length = length_of_name(raw.substr(1)) + 1;
      const std::string_view part = raw.substr(0, length);
      raw.remove_prefix(length);
      if (plain > 0 || part.size() == 1) {
        add(script_.part(part));
      } else if (part.front() == '\\') {
        const bool escapes = !is_quoted || contains_any("$`\"\\", {part.substr(1)});
        if (part != "\\\n") add(script_.part(part.substr(escapes ? 1 : 0)));
      } else if (part.front() == '\'') {
        add(script_.part(part.substr(1, part.size() - 2)));
      } else if (part.front() == '"') {
        if (!contains_any(part, {"@"})) add({"", script_.origin});
        expand(part.substr(1, part.size() - 2), true, depth);
      } else if (part.front() == '`' || part.starts_with("$(")) {
        const std::string_view inside = part.substr(part.front() == '`' ? 1 : 2);
        variables_.substitutions.push_back(script_.part(inside.substr(0, inside.size() - 1)));
        add({"`...`", script_.origin});
      } else {
        expand_variable(part.starts_with("${") ? part.substr(2, part.size() - 3) : part.substr(1), is_quoted, depth);
      }
    }
  }

  [[nodiscard]] Word whole() const { return fields.empty() ? Word{"", script_.origin} : fields.front(); }

  Words fields;

 private:
  static size_t length_of_name(std::string_view text) {
    if (!text.empty() && contains_any("@*?#!$", {text.substr(0, 1)})) return 1;
    return std::min(text.find_first_not_of(name_letters), text.size());
  }

  void add(const Word& word) {
    constexpr size_t longest = 1 << 20;
    variables_.bytes_made += word.text.size() + sizeof(Word);
    if (!std::exchange(is_open_, true)) fields.push_back({"", word.origin});
    fields.back().append(variables_.bytes_made - bytes_before_ > 4 * longest ? Word{"`...`"} : word);
  }

  void add_items(const Words& items, bool is_quoted) {
    const std::string blanks = variables_.separators();
    for (const Word& item : items) {
      if (&item != items.data() && splits_) is_open_ = false;
      if (&item != items.data() && !splits_) add({" "});
      if (is_quoted || !splits_) add(item);
      for (std::string_view rest = item.text; !is_quoted && splits_ && !rest.empty();) {
        const size_t length = std::min(rest.find_first_of(blanks), rest.size());
        if (length > 0) add(item.part(rest.substr(0, length)));
        if (length == 0) is_open_ = false;
        rest.remove_prefix(std::max<size_t>(length, 1));
      }
    }
  }

  // Nothing if it is not set. Takes an index off `rest`; one that is unknown stands for each.
  std::optional<Words> items_of(std::string_view name, std::string_view& rest) {
    const bool is_argument = !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
    const bool is_all = name == "@" || name == "*";
    std::string index{is_argument ? name : is_all ? "@" : "0"};
    if (const size_t close = rest.find(']'); rest.starts_with('[') && close != std::string_view::npos) {
      index = rest.substr(1, close - 1);
      rest.remove_prefix(close + 1);
    }
    const auto found = variables_.values.find(is_argument || is_all ? "@" : name);
    if (found == variables_.values.end()) return std::nullopt;
    variables_.used.emplace(name);
    for (const Word& item : found->second) variables_.bytes_made += item.text.size();
    if (index.empty() || index.size() > 4 || index.find_first_not_of("0123456789") != std::string::npos)
      return found->second;
    const size_t position = std::stoul(index) - (is_argument ? 1 : 0);
    if (position < found->second.size()) return Words{found->second[position]};
    // An unknown item may stand for many.
    return !is_argument && !found->second.empty() && !found->second.back().unknown().empty()
               ? Words{found->second.back()}
               : Words{};
  }

  void expand_variable(std::string_view inside, bool is_quoted, int depth) {
    constexpr int deepest = 8;
    const std::string name{inside.substr(0, length_of_name(inside))};
    std::string_view rest = inside.substr(name.size());
    const Word unknown{"${" + name + "}", script_.origin};
    std::optional<Words> items = items_of(name, rest);
    if (names_a_secret(name) || depth > deepest || (!items && !variables_.are_all_)) return add(unknown);
    const bool empty_is_unset = starts_with_any(rest, {":-", ":=", ":+", ":?"});
    if (empty_is_unset) rest.remove_prefix(1);
    const bool is_set = items && !items->empty() && !(empty_is_unset && items->front().text.empty());
    if (rest.starts_with('+')) return expand(is_set ? rest.substr(1) : "", is_quoted, depth + 1);
    if (!is_set && starts_with_any(rest, {"-", "="})) {
      Expansion fallback{variables_, script_, false};
      fallback.expand(rest.substr(1), false, depth + 1);
      if (rest.starts_with('=')) variables_.values[name] = {fallback.whole()};
      return add_items({fallback.whole()}, is_quoted);
    }
    if (const Line* given = items ? nullptr : find_line(variables_.given_, name)) items = Words{word_of(*given)};
    if (!items) return add(unknown);
    if (rest.empty() || starts_with_any(rest, {"-", "=", "?"})) return add_items(*items, is_quoted);
    const bool trims = starts_with_any(rest, {"%", "#"}) && items->size() == 1;
    add((trims ? trimmed_at_letter(items->front(), rest) : std::nullopt)
            .value_or(Word{"`" + name + "`", script_.origin}));
  }

  ShellVariables& variables_;
  const Word& script_;
  bool splits_;
  bool is_open_ = false;  // the last field goes on
  size_t bytes_before_ = variables_.bytes_made;
};

ShellVariables::ShellVariables(const Lines& variables, const Lines& given, bool are_all)
    : values{{"@", {}}}, given_(given), are_all_(are_all) {
  for (const Line& variable : variables) values[variable.name] = {word_of(variable)};
}

Words ShellVariables::fields(const Word& script, std::string_view raw) {
  Expansion expansion{*this, script, true};
  expansion.expand(raw, false);
  return std::move(expansion.fields);
}

Word ShellVariables::joined(const Word& script, std::string_view raw) {
  Expansion expansion{*this, script, false};
  expansion.expand(raw, false);
  return expansion.whole();
}

Word ShellVariables::document(const Word& script, std::string_view raw) {
  Expansion expansion{*this, script, false};
  expansion.expand(raw, true);
  return expansion.whole();
}

std::string ShellVariables::separators() const {
  const auto own = values.find("IFS");
  return own == values.end() || own->second.empty() || own->second.front().text.size() != 1
             ? " \t\n"
             : own->second.front().text + '\n';
}

void ShellVariables::read(const Words& arguments, const Word* line) {
  const std::string letters = separators();
  const bool fills_array =
      std::ranges::any_of(arguments, [](const Word& word) { return is_listed(word.text, "-a -ra"); });
  std::string_view rest = line == nullptr ? "" : trim(line->text);
  for (const Word& name : arguments) {
    if (name.text.starts_with('-')) continue;
    Words items;
    while (line != nullptr && (items.empty() || (fills_array && !rest.empty()))) {
      const bool takes_rest = !fills_array && &name == &arguments.back();
      const size_t length = takes_rest ? rest.size() : std::min(rest.find_first_of(letters), rest.size());
      items.push_back(line->part(rest.substr(0, length)));
      rest = trim(rest.substr(std::min(length + 1, rest.size())));
    }
    values[name.text] = line == nullptr ? Words{{"`" + name.text + "`", name.origin}} : items;
  }
}

bool ShellVariables::is_unset(const Word& word) const {
  return are_all_ && word.text.starts_with("${") && word.text == word.unknown() &&
         !values.contains(word.text.substr(2, word.text.size() - 3));
}

}  // namespace klamm::audit
