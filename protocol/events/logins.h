// Real clients at a listener with TLS or SASL.
#pragma once

#include <cstdint>

#include "sim/event.h"

namespace klamm::protocol::events {

// Why a real client is turned away. Recordings hold the numbers.
enum class LoginFault : int64_t {
  no_tls,
  unwanted_tls,
  distrust,  // of the broker's certificate
  gives_up,  // it began TLS, and left without a request
  no_certificate,
  foreign_certificate,
  bad_tls,
  no_sasl,
  unwanted_sasl,
  mechanism,
  unknown_user,
  wrong_password,
  doubled_nonce,
  bad_token,
  untimely_token,
  expired_session,
  bad_sasl,
};

struct LoginAccepted {
  static constexpr sim::EventType type{"login_accepted", "client:host principal:name mechanism:name",
                                       sim::Change::none};
  int64_t client;
  sim::Name principal;
  sim::Name mechanism;
};

struct AccessDenied {
  static constexpr sim::EventType type{"access_denied", "principal:name operation:name resource:name name:name",
                                       sim::Change::none};
  sim::Name principal;
  sim::Name operation;
  sim::Name resource;  // its kind
  sim::Name name;
};

struct LoginRefused {
  static constexpr sim::EventType type{
      "login_refused",
      "client:host mechanism:name user:name fault:no_tls|unwanted_tls|distrust|gives_up|no_certificate|"
      "foreign_certificate|bad_tls|no_sasl|unwanted_sasl|mechanism|unknown_user|wrong_password|doubled_nonce|bad_token|"
      "untimely_token|expired_session|bad_sasl",
      sim::Change::none};
  int64_t client;
  sim::Name mechanism;
  sim::Name user;  // only one that the cluster has: any other may be a password in the wrong place
  LoginFault fault;
};

}  // namespace klamm::protocol::events
