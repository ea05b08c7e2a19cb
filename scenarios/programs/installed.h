// Finds what a database needs on this machine: its server, and its `init` files. What is missing is thrown as BadInput.
#pragma once

#include <string>

#include "scenarios/model/service_spec.h"

namespace klamm::scenarios {

// The path of `postgres` or `redis-server`. PostgreSQL's `initdb` and `psql` lie beside it.
[[nodiscard]] std::string server_of(const DatabaseSpec& database);
[[nodiscard]] int32_t port_of(const DatabaseSpec& database);
// The text of one of its `init` files, without a byte order mark.
[[nodiscard]] std::string read_init_file(const DatabaseSpec& database, const std::string& file);

}  // namespace klamm::scenarios
