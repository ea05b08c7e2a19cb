// The server's end of one TLS connection, as a function of bytes. It knows no socket and no clock.
#pragma once

#include "protocol/events/logins.h"
#include "protocol/security/authority.h"
#include "sim/bytes.h"

namespace klamm::protocol {

class TlsSession {
 public:
  // `names` are the server's. `client_auth` is as ssl.client.auth has it.
  TlsSession(Authority& authority, const std::vector<std::string>& names, std::string_view client_auth,
             int64_t connection);

  // What has become readable.
  sim::Bytes decrypt(sim::ByteSpan bytes);
  void encrypt(sim::ByteSpan bytes);
  // Tells the client that nothing more will come.
  void close();
  // What there is to send to the client.
  sim::Bytes take_output();

  // The client has closed it, or it has failed.
  bool is_over() const { return is_over_; }
  std::optional<events::LoginFault> fault() const { return fault_; }
  // Of the client's certificate, as "CN=shop". Empty if it has shown none.
  std::string subject() const;

 private:
  openssl::Owned<ssl_st> ssl_;
  std::optional<sim::Random> random_;
  bool is_over_ = false;
  std::optional<events::LoginFault> fault_;
};

}  // namespace klamm::protocol
