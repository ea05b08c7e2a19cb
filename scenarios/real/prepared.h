// What is worked out once for a release and its Java, and kept in the user's cache: an archive of its classes, with
// which a node starts a third sooner, and a formatted metadata folder. Each is made inside a simulation, so that it
// comes out the same on every machine. These throw std::runtime_error.
#pragma once

#include "scenarios/model/cluster_spec.h"
#include "sim/guest/file_system.h"

namespace klamm::real {

// A node of a release that is being prepared lists the classes that it loads in this file of its metadata folder.
inline constexpr std::string_view class_list = "classes.txt";

// The cluster's release, in its folder of the cache.
[[nodiscard]] scenarios::RealKafka prepare(const scenarios::ClusterSpec& cluster);
[[nodiscard]] bool is_being_prepared(const scenarios::RealKafka& kafka);
// What the storage tool writes for a controller besides meta.properties. `kafka` is what `prepare` gave.
[[nodiscard]] sim::guest::FileSystem::Image bootstrap_files(const scenarios::ClusterSpec& cluster,
                                                            const scenarios::RealKafka& kafka);

}  // namespace klamm::real
