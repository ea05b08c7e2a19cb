// A program's TCP socket, on its host's part of the simulated network. Host k has the address 10.0.0.1 + k.
#pragma once

#include <deque>
#include <optional>

#include "sim/guest/description.h"
#include "sim/socket.h"
#include "sim/world.h"

namespace klamm::sim::guest {

// Follows one connection that a program has made. Its functions may publish events.
class Conversation {
 public:
  virtual ~Conversation() = default;

  // Passes on what the program has written, in pieces of its choice.
  virtual void forward(ByteSpan bytes, Socket& socket) = 0;
  // The program has read the whole of a piece that the peer sent.
  virtual void heard(const Bytes& piece) = 0;
  virtual void closed() = 0;
};

// Negative if there is no such host.
int64_t address_of(const World& world, const Host& asker, std::string_view name);

class TcpSocket final : public Description {
 public:
  using Follow = std::function<std::unique_ptr<Conversation>(const Socket&)>;

  // `ports` are those that the process listens on. It and `changed` must outlive the socket.
  TcpSocket(World& world, Host& host, Signal& changed, std::vector<int32_t>& ports);
  ~TcpSocket() override;

  int64_t connect(uint32_t address, int32_t port, const Follow& follow);
  int64_t bind(int32_t port);
  int64_t listen();
  // Null if no connection waits.
  std::shared_ptr<TcpSocket> accept();
  // address << 16 | port
  int64_t endpoint(bool of_peer) const;
  int error() const;

  uint16_t ready() override;
  int64_t read(std::span<uint8_t> room, bool peek) override;
  int64_t write(ByteSpan bytes) override;
  size_t unread() override;
  int64_t shut_down(int how) override;
  void close() override;

 private:
  void attach(Socket socket);
  int32_t ephemeral_port() const;

  World& world_;
  Host& host_;
  Signal& changed_;
  std::vector<int32_t>& ports_;
  Socket socket_;
  std::unique_ptr<Conversation> conversation_;
  Bytes piece_;
  size_t piece_read_ = 0;
  int32_t port_ = 0;
  int32_t peer_port_ = 0;
  bool reads_ended_ = false;
  bool writes_ended_ = false;
  std::optional<Listener> listener_;
  std::deque<Socket> backlog_;
  Task acceptor_;
};

}  // namespace klamm::sim::guest
