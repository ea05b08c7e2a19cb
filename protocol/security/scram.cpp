#include "protocol/security/scram.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <functional>

#include "protocol/security/openssl.h"
#include "sim/bytes.h"
#include "sim/defect.h"

namespace klamm::protocol {
namespace {

uint8_t* bytes_of(std::string& text) { return reinterpret_cast<uint8_t*>(text.data()); }

const char* digest_name(Scram mechanism) { return mechanism == Scram::sha_256 ? "SHA256" : "SHA512"; }

size_t key_size(Scram mechanism) { return mechanism == Scram::sha_256 ? 32 : 64; }

std::string digest_of(Scram mechanism, std::string_view text) {
  std::string digest(key_size(mechanism), '\0');
  const int is_done = KLAMM_OPENSSL(EVP_Q_digest)(openssl::context(), digest_name(mechanism), nullptr, text.data(),
                                                  text.size(), bytes_of(digest), nullptr);
  KLAMM_ASSERT(is_done == 1);
  return digest;
}

std::string hmac_of(Scram mechanism, const std::string& key, std::string_view text) {
  std::string code(key_size(mechanism), '\0');
  const uint8_t* made = KLAMM_OPENSSL(EVP_Q_mac)(openssl::context(), "HMAC", nullptr, digest_name(mechanism), nullptr,
                                                 key.data(), key.size(), sim::as_bytes(text).data(), text.size(),
                                                 bytes_of(code), code.size(), nullptr);
  KLAMM_ASSERT(made != nullptr);
  return code;
}

std::string salt_of(std::string_view user) { return digest_of(Scram::sha_256, fmt::format("Klamm's user {}", user)); }

ScramCredential derive(Scram mechanism, std::string_view user, std::string_view password) {
  const std::string salt = salt_of(user);
  std::string salted(key_size(mechanism), '\0');
  const int is_done = KLAMM_OPENSSL(PKCS5_PBKDF2_HMAC)(
      password.data(), static_cast<int>(password.size()), sim::as_bytes(salt).data(), static_cast<int>(salt.size()),
      least_scram_iterations, KLAMM_OPENSSL(EVP_get_digestbyname)(digest_name(mechanism)),
      static_cast<int>(salted.size()), bytes_of(salted));
  KLAMM_ASSERT(is_done == 1);
  return ScramCredential::of(mechanism, salt, least_scram_iterations, salted);
}

}  // namespace

std::string_view name_of(Scram mechanism) { return mechanism == Scram::sha_256 ? "SCRAM-SHA-256" : "SCRAM-SHA-512"; }

std::optional<Scram> find_scram(std::string_view name) {
  for (const Scram mechanism : all_scrams) {
    if (name_of(mechanism) == name) return mechanism;
  }
  return std::nullopt;
}

ScramCredential ScramCredential::of(Scram mechanism, std::string_view salt, int32_t iterations,
                                    std::string_view salted_password) {
  const std::string key{salted_password};
  return {std::string{salt}, iterations, digest_of(mechanism, hmac_of(mechanism, key, "Client Key")),
          hmac_of(mechanism, key, "Server Key")};
}

std::optional<std::string> ScramCredential::countersign(Scram mechanism, std::string_view exchange,
                                                        std::string_view proof) const {
  std::string client_key = hmac_of(mechanism, stored_key, exchange);
  if (proof.size() != client_key.size()) return std::nullopt;
  std::ranges::transform(client_key, proof, client_key.begin(), std::bit_xor<char>{});
  if (digest_of(mechanism, client_key) != stored_key) return std::nullopt;
  return hmac_of(mechanism, server_key, exchange);
}

std::string hash_of_password(std::string_view user, std::string_view password) {
  std::string keys;
  for (const Scram mechanism : all_scrams) {
    const ScramCredential credential = derive(mechanism, user, password);
    keys.append(credential.stored_key).append(credential.server_key);
  }
  return to_base64(keys);
}

bool is_hash_of_a_password(std::string_view text) {
  return from_base64(std::string{text}).value_or("").size() ==
         2 * (key_size(Scram::sha_256) + key_size(Scram::sha_512));
}

ScramCredential credential_in(std::string_view hash, std::string_view user, Scram mechanism) {
  const std::string keys = from_base64(std::string{hash}).value_or("");
  const size_t start = mechanism == Scram::sha_256 ? 0 : 2 * key_size(Scram::sha_256);
  const size_t size = key_size(mechanism);
  return {salt_of(user), least_scram_iterations, keys.substr(start, size), keys.substr(start + size, size)};
}

bool is_password_of(const User& user, std::string_view password) {
  if (!user.stand_in.empty() && password == user.stand_in) return true;
  if (!user.password.empty()) return password == user.password;
  return derive(Scram::sha_256, user.name, password).stored_key ==
         credential_in(user.hash, user.name, Scram::sha_256).stored_key;
}

void give_stand_in(User& user, std::string stand_in) {
  user.stand_in_hash = hash_of_password(user.name, stand_in);
  user.stand_in = std::move(stand_in);
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  KLAMM_OPENSSL(EVP_EncodeBlock)(bytes_of(text), sim::as_bytes(bytes).data(), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string text) {
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.erase(text.find_last_not_of('=') + 1);
  const size_t size = text.size() * 3 / 4;
  text.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(text.size(), '\0');
  if (KLAMM_OPENSSL(EVP_DecodeBlock)(bytes_of(bytes), bytes_of(text), static_cast<int>(text.size())) < 0)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace klamm::protocol
