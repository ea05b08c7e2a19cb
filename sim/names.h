// The strings behind a world's Names.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "sim/event.h"

namespace klamm::sim {

// Names are dense, from 0, so they can index a vector.
class Names {
 public:
  Names() { intern(""); }
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  Name intern(std::string_view text);
  // Name::none if it was never interned.
  Name find(std::string_view text) const;
  const std::string& text_of(Name name) const { return texts_[static_cast<size_t>(name)]; }
  size_t size() const { return texts_.size(); }

 private:
  std::deque<std::string> texts_;
  std::map<std::string_view, Name> names_;
};

}  // namespace klamm::sim
