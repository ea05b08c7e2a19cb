#include "protocol/security/entrance.h"

#include "protocol/headers.h"

namespace klamm::protocol {
namespace {

// No frame of Kafka's begins so: it would be over 350 MB long.
constexpr uint8_t tls_handshake = 0x16;
// A Kafka client takes this for the size of a huge response.
constexpr uint8_t fatal_alert[] = {0x15, 3, 3, 0, 2, 2, 80};

}  // namespace

Entrance::Entrance(const Security& security, const Settings& broker, Authority* authority,
                   const std::vector<std::string>& names, int64_t connection) {
  if (security.has_tls()) tls_.emplace(*authority, names, broker.text("ssl.client.auth"), connection);
  if (security.has_sasl()) filter_.emplace(security, broker);
}

sim::Bytes Entrance::from_client(sim::Bytes bytes) {
  if (is_over_ || bytes.empty()) return {};
  if (!first_byte_) first_byte_ = bytes.data()[0];
  if (tls_ && first_byte_ != tls_handshake) {
    turn_away_plaintext(bytes.span());
    return {};
  }
  if (tls_) {
    bytes = tls_->decrypt(bytes.span());
    is_over_ = tls_->is_over();
    fault_ = tls_->fault();
  } else if (first_byte_ == tls_handshake) {
    is_over_ = true;
    fault_ = events::LoginFault::unwanted_tls;
    return {};
  }
  has_spoken_ = has_spoken_ || !bytes.empty();
  try {
    return filter_ ? filter_->pass(bytes.span()) : bytes;
  } catch (const MalformedMessage&) {
    is_over_ = true;
    fault_ = events::LoginFault::bad_sasl;
    return {};
  }
}

// It waits for the header of a request, which names the client. What is no request, such as a probe, is not told of.
void Entrance::turn_away_plaintext(sim::ByteSpan bytes) {
  constexpr size_t longest_header = 1024;
  plaintext_.append(bytes);
  if (first_byte_ == 0) {
    fault_ = events::LoginFault::no_tls;
    try {
      Reader reader{sim::Bytes::copy_of(plaintext_.span())};
      reader.int32();
      client_id_ = read_request_header(reader).client_id;
    } catch (const MalformedMessage&) {
      if (plaintext_.size() < longest_header) return;
    }
  }
  is_over_ = true;
  alert_ = sim::Bytes::copy_of(sim::ByteSpan{fatal_alert});
}

sim::Bytes Entrance::from_broker(sim::Bytes bytes) {
  if (!tls_ || bytes.empty()) return bytes;
  tls_->encrypt(bytes.span());
  return tls_->take_output();
}

sim::Bytes Entrance::take_answer() {
  return !alert_.empty() || !tls_ ? std::exchange(alert_, {}) : tls_->take_output();
}

void Entrance::close() {
  if (tls_ && !fault_ && !std::exchange(is_closed_, true)) tls_->close();
}

std::optional<events::LoginFault> Entrance::fault() const {
  if (!fault_ && first_byte_ == tls_handshake && !has_spoken_) return events::LoginFault::gives_up;
  return fault_;
}

std::string Entrance::principal() const {
  const std::string subject = tls_ ? tls_->subject() : "";
  return subject.empty() ? std::string{anonymous_principal} : "User:" + subject;
}

}  // namespace klamm::protocol
