// What the readers of frameworks share: settings behind a prefix, a framework's own choices, and its topics.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// The lines whose names start with the prefix, without it.
[[nodiscard]] Lines lines_behind(const Lines& lines, std::string_view prefix);
// That part of a source, with a notation that writes the prefix.
[[nodiscard]] Source part_behind(const Source& source, const std::string& prefix);
// Of a client: those that it only passes on to Confluent's interceptors are left out.
[[nodiscard]] Lines without_interceptors(Lines lines);
[[nodiscard]] Lines overlaid(Lines weaker, const Lines& stronger);
// Trimmed. Empty if it is not set, or not known.
[[nodiscard]] std::string known_value(const Lines& lines, std::string_view name);

// One of `choices`, which spaces part, in any letter case; the first if it is not set. Doubts one that is unknown, and
// refuses any other.
[[nodiscard]] std::string choice_among(Statements& statements, const Lines& lines, std::string_view name,
                                       std::string_view choices);
// Takes out a setting that the framework decides, and warns if it has another value than `forced`.
void overrule(Statements& statements, Lines& lines, std::string_view framework, std::string_view name,
              std::string_view forced);

using Defaults = std::initializer_list<std::pair<std::string_view, std::string_view>>;
void imply(ClientStatement& client, Defaults defaults);

// A topic that a framework creates.
struct CreatedTopic {
  std::string name;
  std::string replicas_key;
  std::optional<int32_t> replicas;  // if that key is not set; none: the cluster's default
  std::string settings_prefix{};    // empty if the framework has no way to give it settings
  bool is_internal = true;
};

TopicStatement& add_created_topic(Statements& statements, const Source& source, const CreatedTopic& created);

// What Maven's or Gradle's file in that folder holds; empty if there is none.
[[nodiscard]] std::string_view build_of(Reading& reading, const std::filesystem::path& project);

}  // namespace klamm::audit
