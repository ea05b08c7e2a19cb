// Starts a program in place of another. The library comes along, whatever the new environment says.
#pragma once

namespace klamm::preload {

long on_execve(const char* path, const char* const* arguments, const char* const* environment);

}  // namespace klamm::preload
