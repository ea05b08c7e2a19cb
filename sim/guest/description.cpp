#include "sim/guest/description.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <climits>

namespace klamm::sim::guest {
namespace {

class PipeEnd final : public Description {
 public:
  PipeEnd(std::shared_ptr<Pipe> in, std::shared_ptr<Pipe> out)
      : Description(in && out ? Kind::pair : Kind::pipe), in_(std::move(in)), out_(std::move(out)) {}

  uint16_t ready() override {
    uint16_t events = 0;
    if (in_ && !in_->bytes.empty()) events |= POLLIN;
    if (in_ && !in_->has_writer) events |= out_ ? POLLIN | POLLRDHUP : POLLHUP;
    if (out_ && out_->bytes.size() + PIPE_BUF <= Pipe::capacity) events |= POLLOUT;
    if (out_ && !out_->has_reader) events |= in_ ? POLLHUP : POLLERR;
    return events;
  }

  int64_t read(std::span<uint8_t> room, bool peek) override {
    if (!in_) return -EBADF;
    if (in_->bytes.empty()) return in_->has_writer ? -EAGAIN : 0;
    const size_t size = in_->bytes.copy(reinterpret_cast<char*>(room.data()), room.size());
    if (!peek) in_->bytes.erase(0, size);
    return static_cast<int64_t>(size);
  }

  int64_t write(ByteSpan bytes) override {
    if (!out_) return -EBADF;
    if (!out_->has_reader || !out_->has_writer) return -EPIPE;
    const size_t size = std::min(bytes.size(), Pipe::capacity - out_->bytes.size());
    out_->bytes += as_text(bytes.first(size));
    ++out_->arrivals;
    return size > 0 ? static_cast<int64_t>(size) : -EAGAIN;
  }

  size_t unread() override { return in_ ? in_->bytes.size() : 0; }
  uint32_t arrivals() const override { return in_ ? in_->arrivals : 0; }

  int64_t shut_down(int how) override {
    if (in_ && how != SHUT_WR) in_->has_reader = false;
    if (out_ && how != SHUT_RD) out_->has_writer = false;
    return 0;
  }
  void close() override { shut_down(SHUT_RDWR); }

 private:
  std::shared_ptr<Pipe> in_;
  std::shared_ptr<Pipe> out_;
};

class Counter final : public Description {
 public:
  Counter(Kind what, uint64_t value) : Description(what), value_(value) {}

  uint16_t ready() override { return value_ > 0 ? POLLIN | POLLOUT : POLLOUT; }

  int64_t read(std::span<uint8_t> room, bool /*peek*/) override {
    if (room.size() < sizeof value_) return -EINVAL;
    const uint64_t taken = kind == Kind::semaphore ? std::min<uint64_t>(value_, 1) : value_;
    value_ -= taken;
    std::memcpy(room.data(), &taken, sizeof taken);
    return taken > 0 ? int64_t{sizeof taken} : -EAGAIN;
  }

  int64_t write(ByteSpan bytes) override {
    uint64_t added = 0;
    if (bytes.size() < sizeof added) return -EINVAL;
    std::memcpy(&added, bytes.data(), sizeof added);
    value_ += added;
    ++arrivals_;
    return sizeof added;
  }

  uint32_t arrivals() const override { return arrivals_; }

 private:
  uint64_t value_;
  uint32_t arrivals_ = 0;
};

class Entropy final : public Description {
 public:
  explicit Entropy(Random& random) : Description(Kind::entropy), random_(random) {}

  uint16_t ready() override { return POLLIN | POLLOUT; }
  int64_t read(std::span<uint8_t> room, bool /*peek*/) override {
    std::ranges::generate(room, [&] { return static_cast<uint8_t>(random_.next()); });
    return std::ssize(room);
  }

 private:
  Random& random_;
};

class Terminal final : public Description {
 public:
  explicit Terminal(std::function<void(std::string_view)> on_text)
      : Description(Kind::terminal), on_text_(std::move(on_text)) {}

  uint16_t ready() override { return POLLOUT; }
  int64_t write(ByteSpan bytes) override {
    on_text_(as_text(bytes));
    return std::ssize(bytes);
  }

 private:
  std::function<void(std::string_view)> on_text_;
};

}  // namespace

std::shared_ptr<Description> make_pipe_end(std::shared_ptr<Pipe> in, std::shared_ptr<Pipe> out) {
  return std::make_shared<PipeEnd>(std::move(in), std::move(out));
}

std::shared_ptr<Description> make_counter(Kind kind, uint64_t value) { return std::make_shared<Counter>(kind, value); }

std::shared_ptr<Description> make_entropy(Random& random) { return std::make_shared<Entropy>(random); }

std::shared_ptr<Description> make_terminal(std::function<void(std::string_view)> on_text) {
  return std::make_shared<Terminal>(std::move(on_text));
}

}  // namespace klamm::sim::guest
