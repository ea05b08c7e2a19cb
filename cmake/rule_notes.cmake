# `klamm diff` explains each rule with the comment that protocol/settings/rules.h has on it.

block()
  set(header ${PROJECT_SOURCE_DIR}/protocol/settings/rules.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  string(REGEX MATCH "enum class Rule [^\n]*\n([^}]*)\n  count,\n" text "${text}")
  # Each comment and the name below it become a row, and then the comment's lines are joined.
  string(REGEX REPLACE "  // (([^\n]*\n  // )*[^\n]*)\n  ([a-z0-9_]+),\n"
    "{protocol::Rule::\\3, \"\\3\", R\"note(\\1)note\"},\n" rows "${CMAKE_MATCH_1}")
  string(REGEX REPLACE "([^\n])\n  // " "\\1 " rows "${rows}")
  file(CONFIGURE OUTPUT rule_notes.cpp @ONLY CONTENT [[
// Written by cmake/rule_notes.cmake.
#include "audit/diff/rule_notes.h"

std::span<const klamm::diff::RuleNote> klamm::diff::rule_notes() {
  static constexpr RuleNote notes[] = {
@rows@  };
  static_assert(std::size(notes) == static_cast<size_t>(protocol::Rule::count));
  return notes;
}
]])
  target_sources(klamm_audit PRIVATE ${PROJECT_BINARY_DIR}/rule_notes.cpp)
endblock()
