// Spring's profiles: lists of them, their groups, and the expressions that documents are conditional on.
#pragma once

#include "audit/read/spring/environment.h"

namespace klamm::audit {

using Profiles = std::vector<std::string>;  // weakest first

// The names in a list. Doubts those that are unknown.
[[nodiscard]] Profiles profiles_in(Statements& statements, const Lines& list);
// Each once, and behind each the members of its group.
[[nodiscard]] Profiles with_groups(const Profiles& chosen, const Place& place,
                                   const std::function<Profiles(const std::string&)>& members_of);
// Such as "prod & !(eu | us)". Throws BadInput if it is malformed.
[[nodiscard]] bool matches_profiles(const Line& expression, const Profiles& profiles);

}  // namespace klamm::audit
