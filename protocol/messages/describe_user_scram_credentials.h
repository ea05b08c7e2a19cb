// DescribeUserScramCredentials: lists which users have SCRAM credentials.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeUserScramCredentialsResponse;

struct DescribeUserScramCredentialsRequest {
  static constexpr ApiKey api = ApiKey::describe_user_scram_credentials;
  using Response = DescribeUserScramCredentialsResponse;

  struct User {
    std::string name;

    static void fields(auto& wire, auto& m) { wire(m.name); }
  };

  std::optional<std::vector<User>> users;

  static void fields(auto& wire, auto& m) { wire(m.users); }
};

struct DescribeUserScramCredentialsResponse {
  static constexpr ApiKey api = ApiKey::describe_user_scram_credentials;

  struct CredentialInfo {
    int8_t mechanism = 0;
    int32_t iterations = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.mechanism);
      wire(m.iterations);
    }
  };

  struct Result {
    std::string user;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<CredentialInfo> credential_infos;

    static void fields(auto& wire, auto& m) {
      wire(m.user);
      wire(m.error_code);
      wire(m.error_message);
      wire(m.credential_infos);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Result> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
    wire(m.results);
  }
};

}  // namespace klamm::protocol
