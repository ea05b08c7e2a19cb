// The most that a scenario may ask for. Past any of these the reader refuses at once; docs/scenarios.md lists them.
#pragma once

#include <cstdint>

#include "sim/time.h"

namespace klamm::scenarios::limits {

inline constexpr int64_t file_bytes = 1 << 20;
inline constexpr int64_t nesting = 32;
// Values and their text, with every alias expanded.
inline constexpr int64_t values = 250'000;
inline constexpr int64_t text_bytes = 8 << 20;

inline constexpr int64_t name_length = 249;  // Kafka's own, for topics
inline constexpr int64_t clusters = 8;
inline constexpr int64_t brokers = 200;  // in one cluster
inline constexpr int64_t hosts = 2'000;
inline constexpr int64_t programs = 100;
inline constexpr int64_t users = 100;  // of a cluster; likewise its certificates
inline constexpr int64_t acls = 1000;
inline constexpr int64_t log_directories = 64;
inline constexpr int64_t threads = 256;     // workers or fetchers on one host
inline constexpr int64_t workers = 10'000;  // in all; Linux gives a process about 32,000 guarded stacks
inline constexpr int64_t replicas = 16;
inline constexpr int64_t partitions = 100'000;
inline constexpr int64_t partitions_in_topic = 10'000;  // the most that Kafka's controller creates at once
inline constexpr int64_t records = 4'000'000;
inline constexpr int64_t record_bytes = 128 << 20;
inline constexpr int64_t payload_bytes = int64_t{2} << 30;  // of all records together
inline constexpr int64_t steps = 10'000;
inline constexpr int64_t random_faults = 1'000;
// Of any one duration, and of all the steps or sends in a row.
inline constexpr sim::Duration time = std::chrono::days{3650};

}  // namespace klamm::scenarios::limits
