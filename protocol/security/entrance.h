// Where a real client's connection to a broker enters the simulation. TLS ends here and secrets are taken out, so the
// network, its taps and the broker all see plain frames. Whoever holds the client's socket drives it:
//
//   to_broker(entrance.from_client(bytes));
//   to_client(entrance.take_answer());
//   to_client(entrance.from_broker(response));
#pragma once

#include "protocol/security/login_filter.h"
#include "protocol/security/tls_session.h"

namespace klamm::protocol {

class Entrance {
 public:
  // `authority` and the broker's `names` are needed only for TLS. `security` must outlive it.
  Entrance(const Security& security, const Settings& broker, Authority* authority,
           const std::vector<std::string>& names, int64_t connection);

  // Each gives what is to go on to the other side.
  sim::Bytes from_client(sim::Bytes bytes);
  sim::Bytes from_broker(sim::Bytes bytes);
  // What it tells the client by itself.
  sim::Bytes take_answer();
  // The broker has closed the connection. An answer may follow.
  void close();

  // The connection is to be closed, after the answer.
  bool is_over() const { return is_over_; }
  // Why the client did not get through. To be asked once it is over, or the client has left.
  std::optional<events::LoginFault> fault() const;
  // Of a client that was turned away, if it said.
  const std::string& client_id() const { return client_id_; }
  // By the client's certificate. Known once any bytes have gone on to the broker.
  std::string principal() const;

 private:
  void turn_away_plaintext(sim::ByteSpan bytes);

  std::optional<TlsSession> tls_;
  std::optional<LoginFilter> filter_;
  std::optional<uint8_t> first_byte_;
  sim::ByteBuffer plaintext_;  // that came in place of TLS
  sim::Bytes alert_;
  std::string client_id_;
  std::optional<events::LoginFault> fault_;
  bool has_spoken_ = false;
  bool is_over_ = false;
  bool is_closed_ = false;
};

}  // namespace klamm::protocol
