// The arithmetic of SCRAM (RFC 5802), which is also how a scenario keeps a password without holding it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/security/security.h"

namespace klamm::protocol {

// With Kafka's numbers.
enum class Scram : int8_t { sha_256 = 1, sha_512 = 2 };
inline constexpr Scram all_scrams[] = {Scram::sha_256, Scram::sha_512};
inline constexpr int32_t least_scram_iterations = 4096;

[[nodiscard]] std::string_view name_of(Scram mechanism);
[[nodiscard]] std::optional<Scram> find_scram(std::string_view name);

// What a broker keeps of a password.
struct ScramCredential {
  std::string salt;
  int32_t iterations = 0;
  std::string stored_key;
  std::string server_key;

  [[nodiscard]] static ScramCredential of(Scram mechanism, std::string_view salt, int32_t iterations,
                                          std::string_view salted_password);
  // `exchange` is the RFC's AuthMessage. Gives the server's signature, or nothing if the proof is wrong.
  [[nodiscard]] std::optional<std::string> countersign(Scram mechanism, std::string_view exchange,
                                                       std::string_view proof) const;

  static void fields(auto& wire, auto& m) {
    wire(m.salt);
    wire(m.iterations);
    wire(m.stored_key);
    wire(m.server_key);
  }
};

// The user's credentials for both mechanisms, as Base64. The salt follows from the name.
[[nodiscard]] std::string hash_of_password(std::string_view user, std::string_view password);
[[nodiscard]] bool is_hash_of_a_password(std::string_view text);
[[nodiscard]] ScramCredential credential_in(std::string_view hash, std::string_view user, Scram mechanism);
[[nodiscard]] bool is_password_of(const User& user, std::string_view password);
void give_stand_in(User& user, std::string stand_in);

[[nodiscard]] std::string to_base64(std::string_view bytes);
// Also in the alphabet of URLs, and without padding.
[[nodiscard]] std::optional<std::string> from_base64(std::string text);

}  // namespace klamm::protocol
