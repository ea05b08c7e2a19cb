// A certificate authority that lasts for one run. Its own key never leaves memory, and what it signs is valid on any
// date, since simulated calendars and real ones lie years apart.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "protocol/security/openssl.h"

struct evp_pkey_st;
struct ssl_ctx_st;
struct ssl_st;
struct x509_st;

namespace klamm::protocol {

// A file that clients need, as PEM.
struct TlsFile {
  std::string name;
  std::string text;
  std::string_view variable;  // that names it; may be empty
};

class Authority {
 public:
  // With a seed, every key, signature and nonce follows from it.
  explicit Authority(std::optional<uint64_t> seed);

  // Its own certificate, and a certificate and key for each common name. The variables name those of the first.
  [[nodiscard]] std::vector<TlsFile> files_for(const std::vector<std::string>& clients) const;
  // A server's end of a new connection, with a certificate for these host names and IP addresses.
  [[nodiscard]] openssl::Owned<ssl_st> accept(const std::vector<std::string>& names);
  // Nothing without a seed.
  [[nodiscard]] std::optional<sim::Random> stream(const std::string& name) const;

 private:
  struct Identity {
    openssl::Owned<evp_pkey_st> key;
    openssl::Owned<x509_st> certificate;
  };
  using Extensions = std::vector<std::pair<const char*, std::string>>;

  Identity issue(const std::string& common_name, const Extensions& extensions, const Identity* issuer) const;

  std::optional<uint64_t> seed_;
  Identity own_;
  openssl::Owned<ssl_ctx_st> context_;
  std::map<std::vector<std::string>, Identity> servers_;
};

}  // namespace klamm::protocol
