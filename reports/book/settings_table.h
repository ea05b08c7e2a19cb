// The settings that matter to a lesson: those that its fix changes, and those that its words name.
#pragma once

#include "reports/book/lesson.h"
#include "reports/html/markup.h"

namespace klamm::reports {

// Each with its value in both runs, and Kafka's default through the releases. Empty if there are none.
[[nodiscard]] Html settings_table(const Lesson& lesson);

}  // namespace klamm::reports
