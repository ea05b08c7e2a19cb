// What Kafka promises, and what releases it from each promise.
//
//   const Ruling ruling = rule_on(facts, harm);
//   if (ruling.is_violation()) report(ruling.promise);
#pragma once

#include "check/harm.h"
#include "check/promises/ruling.h"

namespace klamm::check {

struct Facts;

Ruling rule_on(const Facts& facts, const Harm& harm);

}  // namespace klamm::check
