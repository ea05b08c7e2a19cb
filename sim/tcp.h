// What the kernels at the two ends know of a connection. Private to the network.
#pragma once

#include <optional>

#include "sim/fifo.h"
#include "sim/host.h"
#include "sim/network.h"

namespace klamm::sim {

// One direction between two hosts, shared by their connections.
struct Link {
  Random random;
  PulseInstant busy_until;
};

struct Segment {
  enum class Kind : uint8_t { data, syn, syn_ack, fin, rst };

  Kind kind;
  Bytes bytes;
  PulseInstant arrival;
};

struct Endpoint {
  Endpoint(Network& owner, Connection& whole, Host& local, Link& outward);

  Endpoint& peer() const;
  bool is_client() const;
  void wake() const {
    if (signal) signal->notify();
  }
  // The connection is over for this side, with nothing more to send.
  void abort(SocketState why);

  Network& network;
  Connection& connection;
  Host& host;
  Link& link;
  Signal* signal = nullptr;
  SocketState state = SocketState::connecting;
  bool has_socket = false;
  bool hung = false;
  // Why nothing reaches this side any more.
  DeadEnd lost = DeadEnd::none;
  // On the client's side: what DeadEndMet has told, until DeadEndLeft.
  DeadEnd met = DeadEnd::none;

  Fifo<Segment> outbound;
  size_t unacknowledged_bytes = 0;
  size_t send_buffer_bytes = 131072;
  std::optional<PulseInstant> stalled_since;
  bool awaits_window = false;
  Timer next_arrival;

  Fifo<Bytes> inbound;
  size_t unread_bytes = 0;
  size_t receive_buffer_bytes = 131072;
};

struct Connection {
  Connection(Network& network, int64_t connection_id, int32_t server_port, Host& from, Link& out, Host& to, Link& back)
      : id(connection_id), port(server_port), client(network, *this, from, out), server(network, *this, to, back) {}

  int64_t id;
  int32_t port;
  std::string client_identity;
  Endpoint client;
  Endpoint server;
  PulseInstant last_active;
};

struct Port {
  Host& host;
  Network& network;
  int32_t number;
  Signal arrived;
  Fifo<Socket> backlog;
};

inline bool Endpoint::is_client() const { return this == &connection.client; }
inline Endpoint& Endpoint::peer() const { return is_client() ? connection.server : connection.client; }

}  // namespace klamm::sim
