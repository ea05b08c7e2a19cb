// Without an authorizer, every client may do all that a kind of resource allows. One bit for each ACL operation.
#pragma once

#include <cstdint>

namespace klamm::broker {

inline constexpr int32_t all_topic_operations = 0b0'1101'1111'1000;
inline constexpr int32_t all_group_operations = 0b0'1101'0100'1000;
inline constexpr int32_t all_cluster_operations = 0b1'1111'1010'0000;

}  // namespace klamm::broker
