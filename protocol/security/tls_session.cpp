#include "protocol/security/tls_session.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

namespace klamm::protocol {
namespace {

events::LoginFault fault_of(unsigned long error) {
  switch (ERR_GET_REASON(error)) {
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
    case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR: return events::LoginFault::distrust;
    case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE: return events::LoginFault::no_certificate;
    case SSL_R_CERTIFICATE_VERIFY_FAILED: return events::LoginFault::foreign_certificate;
    default:
      return ERR_GET_REASON(error) >= SSL_AD_REASON_OFFSET ? events::LoginFault::gives_up : events::LoginFault::bad_tls;
  }
}

}  // namespace

TlsSession::TlsSession(Authority& authority, const std::vector<std::string>& names, std::string_view client_auth,
                       int64_t connection)
    : ssl_(authority.accept(names)), random_(authority.stream(fmt::format("connection {}", connection))) {
  const auto memory = [] { return KLAMM_OPENSSL(BIO_new)(KLAMM_OPENSSL(BIO_s_mem)()); };
  KLAMM_OPENSSL(SSL_set_bio)(ssl_.get(), memory(), memory());
  if (client_auth == "none") return;
  const int insistence = client_auth == "required" ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0;
  KLAMM_OPENSSL(SSL_set_verify)(ssl_.get(), SSL_VERIFY_PEER | insistence, nullptr);
}

sim::Bytes TlsSession::decrypt(sim::ByteSpan bytes) {
  const openssl::Drawing drawing{random_};
  SSL* ssl = ssl_.get();
  const bool was_established = KLAMM_OPENSSL(SSL_is_init_finished)(ssl) == 1;
  KLAMM_OPENSSL(ERR_clear_error)();
  KLAMM_OPENSSL(BIO_write)(KLAMM_OPENSSL(SSL_get_rbio)(ssl), bytes.data(), static_cast<int>(bytes.size()));
  sim::ByteBuffer plain;
  uint8_t record[SSL3_RT_MAX_PLAIN_LENGTH];
  int size = 0;
  while ((size = KLAMM_OPENSSL(SSL_read)(ssl, record, sizeof record)) > 0)
    plain.append({record, static_cast<size_t>(size)});
  const int outcome = KLAMM_OPENSSL(SSL_get_error)(ssl, size);
  is_over_ = outcome != SSL_ERROR_WANT_READ;
  if (outcome == SSL_ERROR_SSL && !was_established) fault_ = fault_of(KLAMM_OPENSSL(ERR_peek_last_error)());
  return plain.freeze();
}

void TlsSession::encrypt(sim::ByteSpan bytes) {
  const openssl::Drawing drawing{random_};
  KLAMM_OPENSSL(SSL_write)(ssl_.get(), bytes.data(), static_cast<int>(bytes.size()));
}

void TlsSession::close() {
  const openssl::Drawing drawing{random_};
  KLAMM_OPENSSL(SSL_shutdown)(ssl_.get());
}

sim::Bytes TlsSession::take_output() {
  BIO* output = KLAMM_OPENSSL(SSL_get_wbio)(ssl_.get());
  const size_t size = KLAMM_OPENSSL(BIO_ctrl_pending)(output);
  if (size == 0) return {};
  sim::ByteBuffer bytes;
  KLAMM_OPENSSL(BIO_read)(output, bytes.extend(size), static_cast<int>(size));
  return bytes.freeze();
}

// The authority signs no name with more in it, nor any that needs escaping.
std::string TlsSession::subject() const {
  const X509* certificate = KLAMM_OPENSSL(SSL_get0_peer_certificate)(ssl_.get());
  if (certificate == nullptr) return {};
  char name[256] = {};
  KLAMM_OPENSSL(X509_NAME_get_text_by_NID)
  (KLAMM_OPENSSL(X509_get_subject_name)(certificate), NID_commonName, name, sizeof name);
  return fmt::format("CN={}", name);
}

}  // namespace klamm::protocol
