// What stands behind a program's simulated descriptors. Nothing here blocks; a negative result is an errno.
#pragma once

#include <cerrno>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "sim/bytes.h"
#include "sim/guest/channel.h"

namespace klamm::sim::guest {

class Description {
 public:
  explicit Description(Kind what) : kind(what) {}
  Description(const Description&) = delete;
  Description& operator=(const Description&) = delete;
  virtual ~Description() = default;

  // POLLIN, POLLOUT, ...
  virtual uint16_t ready() = 0;
  virtual int64_t read(std::span<uint8_t> /*room*/, bool /*peek*/) { return -EBADF; }
  virtual int64_t write(ByteSpan /*bytes*/) { return -EBADF; }
  virtual size_t unread() { return 0; }
  virtual int64_t shut_down(int /*how*/) { return -ENOTSOCK; }
  // The program has closed its last descriptor for it. Not called when the process ends.
  virtual void close() {}
  // Counts the writes that an edge-triggered epoll must report though the reader was ready already.
  virtual uint32_t arrivals() const { return 0; }

  Kind kind;
  bool blocking = true;
};

struct Pipe {
  static constexpr size_t capacity = 65536;

  std::string bytes;
  uint32_t arrivals = 0;
  bool has_reader = true;
  bool has_writer = true;
};

// An end of a pipe has one of the two; an end of a socket pair has both.
std::shared_ptr<Description> make_pipe_end(std::shared_ptr<Pipe> in, std::shared_ptr<Pipe> out);
// An eventfd.
std::shared_ptr<Description> make_counter(Kind kind, uint64_t value);
std::shared_ptr<Description> make_entropy(Random& random);
std::shared_ptr<Description> make_terminal(std::function<void(std::string_view)> on_text);

}  // namespace klamm::sim::guest
