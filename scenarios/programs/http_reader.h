// Cuts one direction of a connection into HTTP/1.x messages, however its bytes are split.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace klamm::scenarios {

struct HttpMessage {
  std::string method;  // these three of a request
  std::string target;
  std::string host;
  int status = 0;    // of a response
  std::string body;  // its beginning, if it is long
};

class HttpReader {
 public:
  enum class Of : uint8_t { requests, responses };

  explicit HttpReader(Of kind) : kind_(kind) {}

  void feed(std::string_view bytes);
  // The peer has closed, which ends a body of no stated length.
  void end();
  // For responses: to be called for each request in its turn, since the answer to HEAD has no body.
  void expect_answer_to(std::string_view method) { answers_head_.push_back(method == "HEAD"); }

  // Whole messages, without those such as "100 Continue" that only precede an answer.
  std::deque<HttpMessage>& messages() { return messages_; }
  // One whose head has come, and not yet all of its body. Else null.
  [[nodiscard]] const HttpMessage* unfinished() const;
  // The bytes are not HTTP, or no longer.
  [[nodiscard]] bool is_lost() const { return state_ == State::lost; }

 private:
  enum class State : uint8_t { first_line, headers, body, chunk_size, chunk, chunk_end, trailers, until_close, lost };

  void take_line(std::string_view line);
  void take_first_line(std::string_view line);
  void take_header(std::string_view line);
  void take_chunk_size(std::string_view line);
  void begin_body();
  void finish();

  Of kind_;
  State state_ = State::first_line;
  std::string line_;
  HttpMessage message_;
  int64_t left_ = -1;  // of the body or chunk; -1 if not stated
  bool is_chunked_ = false;
  std::deque<bool> answers_head_;
  std::deque<HttpMessage> messages_;
};

}  // namespace klamm::scenarios
