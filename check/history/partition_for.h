// Which partition of one of Kafka's own topics keeps a key, and so which broker coordinates it.
#pragma once

#include <cstdint>
#include <string>

namespace klamm::check {

// Utils.abs of Java's String.hashCode. The partition is this modulo their number.
int64_t java_hash(const std::string& text);

}  // namespace klamm::check
