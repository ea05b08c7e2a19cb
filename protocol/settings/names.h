// The names that a `config` may hold besides those of `definitions`.
#pragma once

#include <string_view>
#include <vector>

#include "protocol/settings/settings.h"

namespace klamm::protocol {

// The names that Kafka has and Klamm does not model. One that ends in a dot stands for all that begin with it.
[[nodiscard]] std::vector<std::string_view> unmodelled_names(Scope scope);
[[nodiscard]] std::vector<std::string_view> alias_names(Scope scope);

}  // namespace klamm::protocol
