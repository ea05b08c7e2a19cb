// Puts a harm's mechanism and evidence into a sentence.
#pragma once

#include <string>

#include "check/harm.h"
#include "check/promises/promises.h"

namespace klamm::check {

// Without a full stop. It names a historic bug only if the ruling does.
std::string cause_of(const Facts& facts, const Harm& harm, const Ruling& ruling);

}  // namespace klamm::check
