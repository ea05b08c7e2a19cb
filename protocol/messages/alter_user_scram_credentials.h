// AlterUserScramCredentials: sets and removes users' SCRAM credentials.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct AlterUserScramCredentialsResponse;

struct AlterUserScramCredentialsRequest {
  static constexpr ApiKey api = ApiKey::alter_user_scram_credentials;
  using Response = AlterUserScramCredentialsResponse;

  struct Deletion {
    std::string name;
    int8_t mechanism = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.mechanism);
    }
  };

  struct Upsertion {
    std::string name;
    int8_t mechanism = 0;
    int32_t iterations = 0;
    sim::Bytes salt;
    sim::Bytes salted_password;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.mechanism);
      wire(m.iterations);
      wire(m.salt);
      wire(m.salted_password);
    }
  };

  std::vector<Deletion> deletions;
  std::vector<Upsertion> upsertions;

  static void fields(auto& wire, auto& m) {
    wire(m.deletions);
    wire(m.upsertions);
  }
};

struct AlterUserScramCredentialsResponse {
  static constexpr ApiKey api = ApiKey::alter_user_scram_credentials;

  struct Result {
    std::string user;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.user);
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Result> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.results);
  }
};

}  // namespace klamm::protocol
