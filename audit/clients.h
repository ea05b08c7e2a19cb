// Turns what the files state of clients into those that are simulated. A file does not say which release of the Java
// client reads it, so each that behaves differently is tried.
#pragma once

#include "audit/subject.h"

namespace klamm::audit {

struct ClientPair {
  Producer producer;
  Consumer consumer;
  std::string guessed_client;
};

// Each stated client is in at least one. Where the files have no producer or no consumer, Klamm supplies one.
[[nodiscard]] std::vector<ClientPair> client_pairs(Statements& statements, protocol::Release kafka,
                                                   const SubjectOptions& options);

// Blames the line for a value that this release refuses, and warns if the release lacks the setting.
void state(Statements& statements, protocol::Settings& settings, const std::string& name, const Value& value);

}  // namespace klamm::audit
