#include "sim/live/sockets.h"

#include <fcntl.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <map>
#include <optional>
#include <system_error>

namespace klamm::sim::live {
namespace {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using Failure = boost::system::error_code;

constexpr size_t read_bytes = size_t{1} << 20;
// A peer that never reads the last of what was sent must not hold its connection for ever.
constexpr Duration parting_patience = 30s;
// With no descriptor left, the port stays readable and would keep a core busy.
constexpr Duration accept_backoff = 100ms;

}  // namespace

struct OpenPort {
  explicit OpenPort(asio::io_context& context) : acceptor(context), backoff(context) {}

  Tcp::acceptor acceptor;
  asio::steady_timer backoff;
  bool listening = false;
};

struct Stream {
  Stream(Tcp::socket accepted, uint16_t at) : socket(std::move(accepted)), deadline(socket.get_executor()), port(at) {}

  Tcp::socket socket;
  asio::steady_timer deadline;
  uint16_t port;
  std::deque<Bytes> unsent;
  size_t unsent_bytes = 0;
  bool reading = false;
  bool writing = false;
  std::optional<Parting> parting;
};

// Handlers find their port or stream by number, since it may be gone by the time that they run.
struct Sockets::State {
  Stream* find(int64_t id) {
    const auto found = streams.find(id);
    return found == streams.end() ? nullptr : &found->second;
  }

  Failure bind(OpenPort& port, uint16_t number) const {
    const Tcp::endpoint endpoint{address, number};
    Failure failure;
    if (port.acceptor.close(failure) || port.acceptor.open(endpoint.protocol(), failure)) return failure;
    fcntl(port.acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    port.acceptor.set_option(Tcp::acceptor::reuse_address{true});
    return port.acceptor.bind(endpoint, failure);
  }

  void accept(uint16_t number) {
    ports.at(number)->acceptor.async_accept([this, number](const Failure& failure, Tcp::socket socket) {
      OpenPort& port = *ports.at(number);
      if (failure == asio::error::operation_aborted || !port.listening) return;
      if (!failure) {
        admit(std::move(socket), number);
        return accept(number);
      }
      port.backoff.expires_after(accept_backoff);
      port.backoff.async_wait([this, number](const Failure& cancelled) {
        if (!cancelled && ports.at(number)->listening) accept(number);
      });
    });
  }

  void admit(Tcp::socket socket, uint16_t port) {
    Failure failure;
    if (socket.non_blocking(true, failure) || socket.set_option(Tcp::no_delay{true}, failure)) return;
    streams.try_emplace(++last_id, std::move(socket), port);
    if (streams.size() > max_connections) return drop(last_id, Parting::reset);
    news.push_back({News::Kind::connected, last_id, port});
  }

  void drop(int64_t id, Parting parting) {
    const auto node = streams.extract(id);
    const linger abortive{1, 0};
    if (parting == Parting::reset)
      setsockopt(node.mapped().socket.native_handle(), SOL_SOCKET, SO_LINGER, &abortive, sizeof abortive);
  }

  void lose(int64_t id, const Stream& stream, Parting parting) {
    if (!stream.parting) news.push_back({News::Kind::closed, id, stream.port});
    drop(id, parting);
  }

  void read(int64_t id) {
    Stream* stream = find(id);
    if (stream == nullptr || stream->parting || std::exchange(stream->reading, true)) return;
    stream->socket.async_wait(Tcp::socket::wait_read, [this, id](const Failure& /*shows in the read*/) {
      Stream* ready = find(id);
      if (ready == nullptr || ready->parting) return;
      ready->reading = false;
      Failure failure;
      const size_t count = ready->socket.read_some(asio::buffer(scratch.data(), read_bytes), failure);
      if (failure == asio::error::would_block) return read(id);
      if (failure) return lose(id, *ready, Parting::graceful);
      news.push_back({News::Kind::bytes, id, ready->port, Bytes::copy_of(ByteSpan{scratch.data(), count})});
    });
  }

  void write(int64_t id, Stream& stream) {
    Failure failure;
    while (!stream.unsent.empty() && !failure) {
      Bytes& front = stream.unsent.front();
      const size_t count = stream.socket.write_some(asio::buffer(front.data(), front.size()), failure);
      stream.unsent_bytes -= count;
      front = front.slice(count, std::dynamic_extent);
      if (front.empty()) stream.unsent.pop_front();
    }
    if (failure && failure != asio::error::would_block) return lose(id, stream, Parting::reset);
    if (stream.unsent.empty()) {
      if (stream.parting) drop(id, *stream.parting);
      return;
    }
    if (std::exchange(stream.writing, true)) return;
    stream.socket.async_wait(Tcp::socket::wait_write, [this, id](const Failure& /*shows in the write*/) {
      if (Stream* ready = find(id)) {
        ready->writing = false;
        write(id, *ready);
      }
    });
  }

  void await_signal() {
    signals.async_wait([this](const Failure& failure, int number) {
      if (failure) return;
      news.push_back({News::Kind::signal, number});
      await_signal();
    });
  }

  asio::io_context context{1};
  asio::ip::address address;
  asio::signal_set signals{context};
  asio::steady_timer alarm{context};
  std::map<uint16_t, std::unique_ptr<OpenPort>> ports;
  std::map<int64_t, Stream> streams;
  int64_t last_id = 0;
  std::vector<News> news;
  ByteBuffer scratch{read_bytes};
};

Sockets::Sockets(const std::string& address, const std::vector<int>& signals) : state_(std::make_unique<State>()) {
  Failure failure;
  state_->address = asio::ip::make_address(address, failure);
  if (failure) throw std::system_error{failure};
  for (const int signal : signals) state_->signals.add(signal);
  state_->await_signal();
}

Sockets::~Sockets() = default;

uint16_t Sockets::open_port(uint16_t number) {
  auto port = std::make_unique<OpenPort>(state_->context);
  Failure failure = state_->bind(*port, number);
  if (state_->ports.contains(number)) failure = asio::error::address_in_use;
  if (failure || port->acceptor.listen(Tcp::acceptor::max_listen_connections, failure))
    throw std::system_error{failure.value(), std::generic_category()};
  number = port->acceptor.local_endpoint().port();
  port->listening = true;
  state_->ports.emplace(number, std::move(port));
  state_->accept(number);
  return number;
}

void Sockets::set_listening(uint16_t number, bool listening) {
  OpenPort& port = *state_->ports.at(number);
  if (port.listening == listening) return;
  port.listening = false;
  // If another program has taken the port meanwhile, the next call tries again.
  Failure failure = state_->bind(port, number);
  if (failure || !listening || port.acceptor.listen(Tcp::acceptor::max_listen_connections, failure)) return;
  port.listening = true;
  state_->accept(number);
}

void Sockets::read_more(int64_t connection) { state_->read(connection); }

void Sockets::send(int64_t connection, Bytes bytes) {
  Stream* stream = state_->find(connection);
  if (stream == nullptr || stream->parting) return;
  if (stream->unsent_bytes > max_unsent_bytes) return state_->lose(connection, *stream, Parting::reset);
  stream->unsent_bytes += bytes.size();
  stream->unsent.push_back(std::move(bytes));
  if (!stream->writing) state_->write(connection, *stream);
}

void Sockets::close(int64_t connection, Parting parting) {
  Stream* stream = state_->find(connection);
  if (stream == nullptr) return;
  if (stream->unsent.empty() || parting == Parting::reset) return state_->drop(connection, parting);
  stream->parting = parting;
  close_after(connection, parting_patience);
}

void Sockets::close_after(int64_t connection, Duration limit) {
  Stream* stream = state_->find(connection);
  if (stream == nullptr) return;
  stream->deadline.expires_at(asio::steady_timer::time_point::max());
  if (limit >= forever) return;
  stream->deadline.expires_after(limit);
  stream->deadline.async_wait([state = state_.get(), connection](const Failure& /*cancelled*/) {
    Stream* late = state->find(connection);
    if (late != nullptr && late->deadline.expiry() <= asio::steady_timer::clock_type::now())
      state->lose(connection, *late, Parting::reset);
  });
}

std::string Sockets::local_address(int64_t connection) const {
  const Stream* stream = state_->find(connection);
  Failure ignored;
  return stream == nullptr ? "" : stream->socket.local_endpoint(ignored).address().to_string();
}

std::vector<News> Sockets::wait(Duration limit) {
  State& state = *state_;
  if (limit > 0s && state.news.empty()) {
    // A timer, as epoll's own timeout counts in milliseconds.
    state.alarm.expires_after(limit);
    state.alarm.async_wait([](const Failure& /*cancelled*/) {});
    while (state.news.empty() && asio::steady_timer::clock_type::now() < state.alarm.expiry()) state.context.run_one();
  }
  state.context.poll();
  return std::exchange(state.news, {});
}

std::string literal_address(const std::string& text) {
  Failure failure;
  const asio::ip::address address = asio::ip::make_address(text, failure);
  return failure ? "" : address.to_string();
}

}  // namespace klamm::sim::live
