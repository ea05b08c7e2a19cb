// Lays a file's `fix` over the rest of it.
#pragma once

#include "scenarios/file/read/node.h"

namespace klamm::scenarios {

// Maps merge; lists, single values, `expect`, `schema` and `partitioner` replace; and the value `unset` removes its
// key.
[[nodiscard]] Node merged_with_fix(Node scenario, const Node& fix);

}  // namespace klamm::scenarios
