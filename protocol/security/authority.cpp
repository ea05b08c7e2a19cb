#include "protocol/security/authority.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "sim/bytes.h"
#include "sim/defect.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

void require(bool is_done) { KLAMM_ASSERT(is_done); }

template <class Write>
std::string pem_text(Write write) {
  const openssl::Owned<BIO> memory{KLAMM_OPENSSL(BIO_new)(KLAMM_OPENSSL(BIO_s_mem)()), KLAMM_OPENSSL(BIO_vfree)};
  require(write(memory.get()) == 1);
  char* text = nullptr;
  const long size = KLAMM_OPENSSL(BIO_ctrl)(memory.get(), BIO_CTRL_INFO, 0, static_cast<void*>(&text));
  return {text, static_cast<size_t>(size)};
}

std::string pem_of(const X509* certificate) {
  return pem_text([&](BIO* out) { return KLAMM_OPENSSL(PEM_write_bio_X509)(out, certificate); });
}

// PKCS #8, the only form that Java reads.
std::string pem_of(const EVP_PKEY* key) {
  return pem_text([&](BIO* out) {
    return KLAMM_OPENSSL(PEM_write_bio_PrivateKey_ex)(out, key, nullptr, nullptr, 0, nullptr, nullptr,
                                                      openssl::context(), nullptr);
  });
}

std::string alternative_name(const std::string& name) {
  in6_addr address{};
  const bool is_address =
      inet_pton(AF_INET, name.c_str(), &address) == 1 || inet_pton(AF_INET6, name.c_str(), &address) == 1;
  return (is_address ? "IP:" : "DNS:") + name;
}

}  // namespace

Authority::Authority(std::optional<uint64_t> seed)
    : seed_(seed),
      own_(issue("Klamm's throw-away authority",
                 {{"basicConstraints", "critical,CA:TRUE"}, {"keyUsage", "critical,keyCertSign"}}, nullptr)),
      context_(KLAMM_OPENSSL(SSL_CTX_new_ex)(openssl::context(), nullptr, KLAMM_OPENSSL(TLS_server_method)()),
               KLAMM_OPENSSL(SSL_CTX_free)) {
  SSL_CTX* context = context_.get();
  require(context != nullptr);
  KLAMM_OPENSSL(SSL_CTX_ctrl)(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, nullptr);
  // Resuming a session and checking a certificate's dates would both go by the wall clock.
  KLAMM_OPENSSL(SSL_CTX_ctrl)(context, SSL_CTRL_SET_SESS_CACHE_MODE, SSL_SESS_CACHE_OFF, nullptr);
  KLAMM_OPENSSL(SSL_CTX_set_options)(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  KLAMM_OPENSSL(SSL_CTX_set_num_tickets)(context, 0);
  KLAMM_OPENSSL(X509_VERIFY_PARAM_set_flags)(KLAMM_OPENSSL(SSL_CTX_get0_param)(context), X509_V_FLAG_NO_CHECK_TIME);
  KLAMM_OPENSSL(SSL_CTX_ctrl)(context, SSL_CTRL_MODE, SSL_MODE_NO_AUTO_CHAIN | SSL_MODE_RELEASE_BUFFERS, nullptr);
  X509* certificate = own_.certificate.get();
  require(KLAMM_OPENSSL(X509_STORE_add_cert)(KLAMM_OPENSSL(SSL_CTX_get_cert_store)(context), certificate) == 1);
  require(KLAMM_OPENSSL(SSL_CTX_add_client_CA)(context, certificate) == 1);
}

std::optional<sim::Random> Authority::stream(const std::string& name) const {
  return seed_ ? std::optional{sim::Random{*seed_, "tls " + name}} : std::nullopt;
}

Authority::Identity Authority::issue(const std::string& common_name, const Extensions& extensions,
                                     const Identity* issuer) const {
  OSSL_LIB_CTX* library = openssl::context();
  std::optional<sim::Random> random = stream(fmt::format("{} {}", common_name, extensions.back().second));
  const openssl::Drawing drawing{random};
  Identity made{{KLAMM_OPENSSL(EVP_PKEY_Q_keygen)(library, nullptr, "EC", "P-256"), KLAMM_OPENSSL(EVP_PKEY_free)},
                {KLAMM_OPENSSL(X509_new_ex)(library, nullptr), KLAMM_OPENSSL(X509_free)}};
  const Identity& signer = issuer != nullptr ? *issuer : made;
  X509* certificate = made.certificate.get();

  uint64_t serial = 0;
  require(KLAMM_OPENSSL(RAND_bytes_ex)(library, reinterpret_cast<uint8_t*>(&serial), sizeof serial, 0) == 1);
  KLAMM_OPENSSL(ASN1_INTEGER_set_uint64)(KLAMM_OPENSSL(X509_get_serialNumber)(certificate), serial | 1);
  KLAMM_OPENSSL(X509_set_version)(certificate, X509_VERSION_3);
  KLAMM_OPENSSL(ASN1_TIME_set_string_X509)(KLAMM_OPENSSL(X509_getm_notBefore)(certificate), "19700102000000Z");
  KLAMM_OPENSSL(ASN1_TIME_set_string_X509)(KLAMM_OPENSSL(X509_getm_notAfter)(certificate), "99991231235959Z");
  const auto subject_of = KLAMM_OPENSSL(X509_get_subject_name);
  require(KLAMM_OPENSSL(X509_NAME_add_entry_by_NID)(subject_of(certificate), NID_commonName, V_ASN1_UTF8STRING,
                                                    sim::as_bytes(common_name).data(),
                                                    static_cast<int>(common_name.size()), -1, 0) == 1);
  KLAMM_OPENSSL(X509_set_issuer_name)(certificate, subject_of(signer.certificate.get()));
  require(KLAMM_OPENSSL(X509_set_pubkey)(certificate, made.key.get()) == 1);

  X509V3_CTX parties{};
  KLAMM_OPENSSL(X509V3_set_ctx)(&parties, signer.certificate.get(), certificate, nullptr, nullptr, 0);
  // Python insists on the identifiers.
  Extensions all{{"subjectKeyIdentifier", "hash"}, {"authorityKeyIdentifier", "keyid:always"}};
  all.insert(all.end(), extensions.begin(), extensions.end());
  for (const auto& [name, value] : all) {
    const openssl::Owned<X509_EXTENSION> extension{
        KLAMM_OPENSSL(X509V3_EXT_nconf)(nullptr, &parties, name, value.c_str()), KLAMM_OPENSSL(X509_EXTENSION_free)};
    require(extension != nullptr && KLAMM_OPENSSL(X509_add_ext)(certificate, extension.get(), -1) == 1);
  }
  require(KLAMM_OPENSSL(X509_sign)(certificate, signer.key.get(), KLAMM_OPENSSL(EVP_sha256)()) > 0);
  return made;
}

std::vector<TlsFile> Authority::files_for(const std::vector<std::string>& clients) const {
  std::vector<TlsFile> files{{"ca.pem", pem_of(own_.certificate.get()), "KLAMM_CA_FILE"}};
  for (const std::string& name : clients) {
    const Identity client = issue(name, {{"extendedKeyUsage", "clientAuth"}}, &own_);
    const std::string certificate = pem_of(client.certificate.get());
    const std::string key = pem_of(client.key.get());
    const bool is_first = files.size() == 1;
    files.push_back({name + ".cert.pem", certificate, is_first ? "KLAMM_CERT_FILE" : ""});
    files.push_back({name + ".key.pem", key, is_first ? "KLAMM_KEY_FILE" : ""});
    files.push_back({name + ".keystore.pem", key + certificate, is_first ? "KLAMM_KEYSTORE_FILE" : ""});
  }
  return files;
}

openssl::Owned<SSL> Authority::accept(const std::vector<std::string>& names) {
  auto server = servers_.find(names);
  if (server == servers_.end()) {
    const Extensions extensions{{"extendedKeyUsage", "serverAuth"},
                                {"subjectAltName", fmt::to_string(fmt::join(mapped(names, alternative_name), ","))}};
    server = servers_.emplace(names, issue("Klamm's broker", extensions, &own_)).first;
  }
  openssl::Owned<SSL> ssl{KLAMM_OPENSSL(SSL_new)(context_.get()), KLAMM_OPENSSL(SSL_free)};
  require(KLAMM_OPENSSL(SSL_use_certificate)(ssl.get(), server->second.certificate.get()) == 1);
  require(KLAMM_OPENSSL(SSL_use_PrivateKey)(ssl.get(), server->second.key.get()) == 1);
  KLAMM_OPENSSL(SSL_set_accept_state)(ssl.get());
  return ssl;
}

}  // namespace klamm::protocol
