// One lesson of the book, from runs of its scenario with and without the fix.
#pragma once

#include <optional>

#include "reports/book/lesson.h"
#include "reports/html/run_page.h"

namespace klamm::reports {

struct PlayedLesson {
  Lesson lesson;
  RecordedRun harm;
  RecordedRun cure;
  std::optional<scenarios::RunResult> today;  // the plain file on the default release, if it only names an older one
};

// Its neighbours in the book may be null.
[[nodiscard]] std::string lesson_page(const PlayedLesson& played, const Lesson* previous, const Lesson* next);

}  // namespace klamm::reports
