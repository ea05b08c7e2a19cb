// Advice as changes to a team's own files.
#pragma once

#include "audit/setup.h"

namespace klamm::audit {

// What turns the files of `setup` into those of `cured`, as far as files hold it: not code, nor releases.
[[nodiscard]] std::vector<Edit> edits_between(const Setup& setup, const Setup& cured);
// Leaves out one that is there already, and joins one that opens the same new map as another.
void add_edit(std::vector<Edit>& edits, Edit edit);

}  // namespace klamm::audit
