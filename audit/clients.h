// Turns what the files state of clients into those that are simulated. A file does not say which release of the Java
// client reads it, so each that behaves differently is tried.
#pragma once

#include "audit/setup.h"

namespace klamm::audit {

// Each stated client is in at least one. Where the files have no producer or no consumer, Klamm supplies one.
[[nodiscard]] std::vector<ClientPair> client_pairs(Statements& statements, protocol::Release kafka,
                                                   std::optional<protocol::Release> java);

// The same for clients that differ only in where they are stated.
[[nodiscard]] std::string likeness_of_client(const ClientStatement& client);

// With which a framework writes and reads its own topics, whatever its settings for the data.
[[nodiscard]] ClientPair framework_pair(protocol::Release kafka);

// Blames the line for a value that this release refuses, and warns if the release lacks the setting.
[[nodiscard]] protocol::Settings settings_in(Statements& statements, protocol::Scope scope, protocol::Release release,
                                             const Config& config);

}  // namespace klamm::audit
