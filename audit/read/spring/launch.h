// What a Spring Boot application is started with: its arguments, SPRING_APPLICATION_JSON, -D options and variables.
#pragma once

#include "audit/read/reading.h"
#include "audit/read/spring/environment.h"

namespace klamm::audit {

[[nodiscard]] Layers launch_layers(Statements& statements, const Application& application);
// Whether any of it is meant for Spring.
[[nodiscard]] bool is_launched_as_spring(const Application& application);
// As spring.main.cloud-platform names it, by the variables that the platform sets or by the kind of file. Or "none".
[[nodiscard]] std::string detected_platform(Reading& reading, const Application& application);

}  // namespace klamm::audit
