// Finds programs, and tells those that the preload library cannot control.
#pragma once

#include <optional>
#include <string>

namespace klamm::sim::guest {

// By $PATH. Empty if there is none.
[[nodiscard]] std::string find_in_path(const std::string& name);
// As "it is not built for x86-64". For a script, it looks at the interpreter.
[[nodiscard]] std::optional<std::string> why_uncontrollable(const std::string& path);
// $KLAMM_PRELOAD, or else by this executable's place in a build tree or an installation. Empty if there is none.
[[nodiscard]] std::string find_preload_library();

}  // namespace klamm::sim::guest
