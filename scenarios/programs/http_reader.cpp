#include "scenarios/programs/http_reader.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr size_t longest_http_line = 64 << 10;
constexpr size_t body_bytes_kept = 4 << 10;
constexpr int switching_protocols = 101;

// -1 unless all of the text is a number.
int64_t whole_number(std::string_view text, int base = 10) {
  int64_t number = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && end == text.data() + text.size() && number >= 0 ? number : -1;
}

}  // namespace

void HttpReader::feed(std::string_view bytes) {
  while (!bytes.empty() && state_ != State::lost) {
    if (state_ == State::body || state_ == State::chunk || state_ == State::until_close) {
      const std::string_view part = state_ == State::until_close ? bytes : bytes.substr(0, left_);
      message_.body.append(part.substr(0, body_bytes_kept - message_.body.size()));
      bytes.remove_prefix(part.size());
      if (state_ == State::until_close) return;
      left_ -= std::ssize(part);
      if (left_ > 0) return;
      if (std::exchange(state_, State::chunk_end) == State::body) finish();
      continue;
    }
    const size_t end = bytes.find('\n');
    line_.append(bytes.substr(0, end));
    // A binary protocol shows at once, and need not be read on.
    const bool is_binary =
        state_ == State::first_line && !line_.empty() && line_[0] != '\r' && (line_[0] < 'A' || line_[0] > 'Z');
    if (is_binary || line_.size() > longest_http_line) state_ = State::lost;
    if (end == std::string_view::npos || state_ == State::lost) return;
    bytes.remove_prefix(end + 1);
    if (line_.ends_with('\r')) line_.pop_back();
    take_line(std::exchange(line_, {}));
  }
}

void HttpReader::end() {
  if (state_ == State::until_close) finish();
}

const HttpMessage* HttpReader::unfinished() const {
  return state_ >= State::body && state_ != State::lost ? &message_ : nullptr;
}

void HttpReader::take_line(std::string_view line) {
  switch (state_) {
    case State::first_line: return take_first_line(line);
    case State::headers: return line.empty() ? begin_body() : take_header(line);
    case State::chunk_size: return take_chunk_size(line);
    case State::chunk_end: state_ = line.empty() ? State::chunk_size : State::lost; return;
    default:
      if (line.empty()) finish();
  }
}

void HttpReader::take_first_line(std::string_view line) {
  if (line.empty()) return;
  const std::vector<std::string_view> words = split(line, ' ');
  const size_t version = kind_ == Of::requests ? 2 : 0;
  state_ = State::lost;
  if (words.size() < 2 || words.size() <= version || !words[version].starts_with("HTTP/1.")) return;
  if (kind_ == Of::requests) {
    message_ = {std::string{words[0]}, std::string{words[1]}};
  } else {
    if (words[1].size() != 3 || whole_number(words[1]) < 100) return;
    message_ = {.status = static_cast<int>(whole_number(words[1]))};
  }
  left_ = -1;
  is_chunked_ = false;
  state_ = State::headers;
}

void HttpReader::take_header(std::string_view line) {
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return;
  const std::string_view name = line.substr(0, colon);
  const std::string_view value = trim(line.substr(colon + 1));
  if (equal_ignoring_case(name, "host")) message_.host = value;
  if (equal_ignoring_case(name, "transfer-encoding")) is_chunked_ = lower_case(value).ends_with("chunked");
  if (!equal_ignoring_case(name, "content-length")) return;
  left_ = whole_number(value);
  if (left_ < 0) state_ = State::lost;
}

void HttpReader::take_chunk_size(std::string_view line) {
  left_ = whole_number(trim(line.substr(0, line.find(';'))), 16);
  state_ = left_ < 0 ? State::lost : left_ == 0 ? State::trailers : State::chunk;
}

void HttpReader::begin_body() {
  const int status = message_.status;
  if (status == switching_protocols) {
    finish();
    state_ = State::lost;
    return;
  }
  if (status / 100 == 1) {
    state_ = State::first_line;
    return;
  }
  bool has_none = status == 204 || status == 304;
  if (!answers_head_.empty()) {
    has_none = has_none || answers_head_.front();
    answers_head_.pop_front();
  }
  if (has_none || (!is_chunked_ && (left_ == 0 || (left_ < 0 && kind_ == Of::requests)))) return finish();
  state_ = is_chunked_ ? State::chunk_size : left_ < 0 ? State::until_close : State::body;
}

void HttpReader::finish() {
  messages_.push_back(std::exchange(message_, {}));
  state_ = State::first_line;
}

}  // namespace klamm::scenarios
