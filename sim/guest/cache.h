// Real folders whose contents are dear to make, and can be made again at any time.
#pragma once

#include <filesystem>
#include <functional>

namespace klamm::sim::guest {

// klamm/ in $XDG_CACHE_HOME, or else in ~/.cache.
[[nodiscard]] std::filesystem::path cache_folder();

// Gives `folder`. If it is missing, `make` fills an empty one, which then gets that name; other processes that want it
// wait meanwhile. Throws std::runtime_error, and whatever `make` throws.
std::filesystem::path made_once(const std::filesystem::path& folder,
                                const std::function<void(const std::filesystem::path&)>& make);

}  // namespace klamm::sim::guest
