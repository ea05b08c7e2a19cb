// The shell's syntax.
#include "audit/read/containers/shell.h"

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr int deepest_nesting = 32;

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

class ShellParser {
 public:
  explicit ShellParser(std::string_view script) : text_(script) { advance(); }

  // Up to one of these words, which stays the current token.
  std::vector<Step> steps(std::string_view ends, int depth) {
    std::vector<Step> list;
    Step::Link link = Step::Link::none;
    while (!token_.empty() && !is_listed(token_, ends)) {
      if (is_listed(token_, "\n ; & && || | ) } then do done fi esac else")) {
        if (token_ == "&&") link = Step::Link::on_success;
        if (token_ == "||") link = Step::Link::on_failure;
        if (token_ == "|") link = Step::Link::pipe;
        advance();
        continue;
      }
      list.push_back(step(depth));
      list.back().link = std::exchange(link, Step::Link::none);
    }
    return list;
  }

 private:
  [[nodiscard]] bool is_at(std::string_view start) const { return text_.substr(at_).starts_with(start); }
  [[nodiscard]] size_t end_of_line(size_t from) const { return std::min(text_.find('\n', from), text_.size()); }
  [[nodiscard]] bool is_word() const {
    return token_.starts_with("<(") || (!token_.empty() && !is_among(token_.front(), "\n;&|()<>"));
  }

  void advance() {
    // YAML's folding leaves a space behind the backslash that ended a line.
    while (is_at(" ") || is_at("\t") || is_at("\\\n") || is_at("\\ ")) at_ += is_at("\\") ? 2 : 1;
    if (is_at("#")) at_ = end_of_line(at_);
    const size_t start = at_;
    for (const std::string_view sign : {"&&", "||", "<<<", "<<-", "<<", ">>", "&>>", "&>", ">&", "2>>", "2>&", "2>"}) {
      if (at_ == start && is_at(sign)) at_ += sign.size();
    }
    if (at_ == start && is_at("<(")) at_ = end_of_part(text_, at_ + 1);
    const bool is_sign = at_ > start;
    while (!is_sign && at_ < text_.size()) {
      const bool opens_list = is_at("((") || (is_at("(") && at_ > start && text_[at_ - 1] == '=');
      if (!opens_list && is_among(text_[at_], " \t\n;&|()<>")) break;
      at_ = end_of_part(text_, at_);
    }
    if (at_ == start && at_ < text_.size()) ++at_;
    token_ = text_.substr(start, at_ - start);
    if (token_ == "\n") at_ = std::max(at_, behind_documents_);
  }

  std::string_view take() {
    const std::string_view taken = token_;
    advance();
    return taken;
  }

  std::vector<Step> block(std::string_view end, int depth) {
    std::vector<Step> list = steps(end, depth + 1);
    advance();
    return list;
  }

  Step step(int depth) {
    Step made;
    if (depth > deepest_nesting) {
      advance();
    } else if (token_ == "if" || token_ == "elif") {
      advance();
      made = {.kind = Step::Kind::branch, .test = block("then", depth), .body = steps("elif else fi", depth + 1)};
      made.otherwise = token_ == "elif" ? std::vector{step(depth + 1)} : block("fi", depth);
    } else if (token_ == "while" || token_ == "until") {
      advance();
      made = {.kind = Step::Kind::repeat, .test = block("do", depth), .body = block("done", depth)};
    } else if (token_ == "for") {
      made.kind = Step::Kind::each;
      for (advance(); is_word() && token_ != "do"; advance()) {
        if (token_ != "in" && !token_.starts_with("((")) made.words.push_back(token_);
      }
      made.body = block("done", depth);
    } else if (token_ == "case") {
      while (is_word() && take() != "in") continue;
      made = {.kind = Step::Kind::branch, .body = block("esac", depth)};
    } else if (token_ == "{" || token_ == "(") {
      made = {.kind = Step::Kind::group, .body = block(take() == "{" ? "}" : ")", depth)};
    } else {
      return command(depth);
    }
    while (redirects(made)) continue;
    return made;
  }

  Step command(int depth) {
    Step made;
    while (true) {
      if (redirects(made)) continue;
      // Between [[ and ]] these join tests, and not commands.
      const bool is_in_test = !made.words.empty() && made.words.front() == "[[" && made.words.back() != "]]";
      if (!is_word() && !token_.starts_with("((") && !(is_in_test && is_listed(token_, "&& || ( )"))) break;
      made.words.push_back(take());
      if (made.words.size() == 2 && made.words.front() == "function") break;
    }
    const bool has_keyword = made.words.size() == 2 && made.words.front() == "function";
    if (!has_keyword && (made.words.size() != 1 || token_ != "(")) return made;
    if (token_ == "(") advance();
    while (token_ == ")" || token_ == "\n") advance();
    return {.kind = Step::Kind::function, .words = {made.words.back()}, .body = {step(depth + 1)}};
  }

  bool redirects(Step& made) {
    if (!is_listed(token_, "< << <<- <<< > >> &> &>> >& 2> 2>> 2>&")) return false;
    const std::string_view sign = take();
    if (!is_word()) return true;
    if (sign == "<<" || sign == "<<-") {
      read_document(made);
    } else if (sign.starts_with('<')) {
      made.reads = sign == "<" ? Step::Input::file : Step::Input::word;
      made.input = token_;
    } else if (!sign.starts_with('2') && !sign.ends_with('&')) {
      made.output = token_;
      made.appends = sign.ends_with(">>");
    }
    advance();
    return true;
  }

  // It begins on the next line.
  void read_document(Step& made) {
    std::string last{token_};
    const bool is_quoted = std::erase_if(last, [](char letter) { return is_among(letter, "\"'\\"); }) > 0;
    const size_t start = behind_documents_ > at_ ? behind_documents_ : std::min(end_of_line(at_) + 1, text_.size());
    size_t end = start;
    while (end < text_.size() && trim(text_.substr(end, end_of_line(end) - end)) != last)
      end = std::min(end_of_line(end) + 1, text_.size());
    made.reads = is_quoted ? Step::Input::literal_document : Step::Input::document;
    made.input = text_.substr(start, end - start);
    behind_documents_ = end_of_line(end);
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t behind_documents_ = 0;
  std::string_view token_;  // empty at the end
};

std::string without_escapes(std::string_view text, std::string_view escaped) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && is_among(text[at + 1], escaped)) ++at;
    plain += text[at];
  }
  return plain;
}

}  // namespace

size_t end_of_part(std::string_view text, size_t at, int depth) {
  const char first = text[at];
  if (first == '\\') return std::min(at + 2, text.size());
  if (first == '\'' || first == '`') return std::min(text.find(first, at + 1), text.size() - 1) + 1;
  if (starts_with_any(text.substr(at), {"$(", "${"})) {
    ++at;
  } else if (first != '"' && first != '(') {
    return at + 1;
  }
  if (depth > deepest_nesting) return text.size();
  const char closer = text[at] == '(' ? ')' : text[at] == '{' ? '}' : '"';
  for (++at; at < text.size() && text[at] != closer;)
    at = closer != ')' && is_among(text[at], "'(") ? at + 1 : end_of_part(text, at, depth + 1);
  return std::min(at + 1, text.size());
}

std::vector<Step> parse_shell(std::string_view script) { return ShellParser{script}.steps("", 0); }

std::vector<std::string> command_words(std::string_view text) {
  std::vector<std::string> words;
  bool is_open = false;
  for (size_t at = 0; at < text.size() && !is_among(text[at], ";&|");) {
    const char first = text[at];
    size_t end = first == '\\' || first == '\'' ? end_of_part(text, at) : at + 1;
    while (first == '"' && end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    if (first == '"') end = std::min(end + 1, text.size());
    const std::string_view part = text.substr(at, end - at);
    at = end;
    if (trim(part.substr(first == '\\' ? 1 : 0)).empty()) {
      is_open = false;
      continue;
    }
    if (!std::exchange(is_open, true)) words.emplace_back();
    if (first == '"' || first == '\'') {
      words.back() += without_escapes(part.substr(1, part.size() - 2), first == '"' ? "\"\\$`" : "");
    } else {
      words.back() += part.back();
    }
  }
  return words;
}

}  // namespace klamm::audit
