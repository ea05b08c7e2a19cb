// A built-in scenario read as a lesson. Its `about` has three paragraphs: a belief in double quotes, what Kafka does,
// and what to change. Its `x-chapter` places it in the book.
#pragma once

#include <string>

#include "scenarios/file/library.h"
#include "scenarios/model/scenario.h"

namespace klamm::reports {

struct Lesson {
  scenarios::BuiltIn file;
  std::string chapter;
  std::string belief;  // empty if the file states none
  std::string truth;
  std::string cure;
  scenarios::Scenario plain;
  scenarios::Scenario fixed;
  std::string fix;  // as the file has it, without its expectations
};

[[nodiscard]] Lesson read_lesson(const scenarios::BuiltIn& file);

// The file for a student to mend: it expects what the cure gives, and has neither the fix nor the words that tell it.
[[nodiscard]] std::string exercise_of(const Lesson& lesson);

}  // namespace klamm::reports
