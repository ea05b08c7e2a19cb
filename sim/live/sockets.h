// Real TCP ports and signals, for a world that runs in step with the wall clock. Nothing here blocks but `wait`.
// http.h serves HTTP on such a port. An echo server:
//
//   live::Sockets sockets{"127.0.0.1", {SIGINT}};
//   sockets.open_port(7000);
//   while (true) {
//     for (const live::News& news : sockets.wait(1s)) {
//       if (news.kind == live::News::Kind::signal) return;
//       if (news.kind == live::News::Kind::bytes) sockets.send(news.id, news.bytes);
//       if (news.kind != live::News::Kind::closed) sockets.read_more(news.id);
//     }
//   }
#pragma once

#include <csignal>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/bytes.h"
#include "sim/time.h"

namespace klamm::sim::live {

// Past this, a new connection is reset at once.
inline constexpr size_t max_connections = 4000;
// A peer that leaves more than this unread is cut off.
inline constexpr size_t max_unsent_bytes = size_t{256} << 20;

struct News {
  enum class Kind : uint8_t { connected, bytes, closed, signal };

  Kind kind;
  int64_t id = 0;     // of the connection, from 1; or the signal's number
  uint16_t port = 0;  // that the connection came to
  Bytes bytes{};
};

enum class Parting : bool { graceful, reset };

class Sockets {
 public:
  // `address` is a literal one. The signals are caught while this exists. Throws std::system_error.
  Sockets(const std::string& address, const std::vector<int>& signals);
  ~Sockets();

  // Listens on the port, or on a free one for 0, and returns its number. Throws std::system_error.
  uint16_t open_port(uint16_t number);
  // A port that does not listen stays reserved, and refuses connections.
  void set_listening(uint16_t port, bool listening);

  // A connection is read once for each call, so a slow world holds its clients back.
  void read_more(int64_t connection);
  void send(int64_t connection, Bytes bytes);
  // After what was sent. No more news comes of it.
  void close(int64_t connection, Parting parting);
  // It is reset and reported closed, unless this is called again in time; `forever` cancels.
  void close_after(int64_t connection, Duration limit);
  std::string local_address(int64_t connection) const;

  // Returns as soon as there is news.
  std::vector<News> wait(Duration limit);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

// Empty unless the text is an IPv4 or IPv6 address; else that address in its usual spelling.
std::string literal_address(const std::string& text);

}  // namespace klamm::sim::live
