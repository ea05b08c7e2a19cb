// Spring Kafka's listener containers, under Spring Boot and under Spring Cloud Stream.
#pragma once

#include "audit/read/spring/environment.h"

namespace klamm::audit {

inline constexpr int32_t default_tries_of_listener = 10;

struct Listener {
  std::optional<Line> ack_mode;
  bool is_transactional = false;
  bool acks_out_of_order = false;
  Conduct conduct{.failure = Conduct::Failure::skip, .attempts = default_tries_of_listener};
};

// Of spring.kafka.listener and spring.kafka.retry.
[[nodiscard]] Listener boots_listener(Statements& statements, const SpringEnvironment& environment,
                                      bool is_transactional);
// Sets its conduct, and says what that takes the code to do. Throws BadInput if the container would not start.
void conduct_as(Statements& statements, const Listener& listener, ClientStatement& consumer);

}  // namespace klamm::audit
