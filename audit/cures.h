// The changes that the audit tries against a harm. These are only candidates: one becomes advice when a rerun with it
// is free of the harm.
#pragma once

#include <span>

#include "audit/setup.h"
#include "check/counts.h"

namespace klamm::audit {

struct Cure {
  std::vector<check::Metric> may_end;
  // Makes the change and says what it is, as in "set acks=all on the producer". Empty if there is nothing to change.
  std::string (*apply)(Setup& setup, sim::Duration outage);
};

// Changes of settings first, and of the application's code last.
[[nodiscard]] std::span<const Cure> cures();

using Treatment = std::vector<size_t>;  // places among the cures, in order

struct Treated {
  Setup setup;
  std::vector<std::string> changes;  // in words
};

[[nodiscard]] Treated treated(Setup setup, const Treatment& treatment, sim::Duration outage);

}  // namespace klamm::audit
