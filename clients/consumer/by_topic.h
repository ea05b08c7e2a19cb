// Requests list their partitions under their topics.
#pragma once

#include <string>
#include <vector>

namespace klamm::clients {

// The last of `topics` if it has that name, else a new one at the end.
template <class Topic>
Topic& topic_entry(std::vector<Topic>& topics, std::string Topic::* name_field, const std::string& name) {
  if (topics.empty() || topics.back().*name_field != name) topics.emplace_back().*name_field = name;
  return topics.back();
}

}  // namespace klamm::clients
