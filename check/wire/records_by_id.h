// The records that have an id from their application. One id may stand for a record in each of several topics.
#pragma once

#include <string_view>
#include <vector>

#include "check/history/history.h"
#include "check/history/id_index.h"
#include "check/history/ids.h"

namespace klamm::wire {

class RecordsById {
 public:
  explicit RecordsById(const check::Facts& facts) : facts_(facts) {}

  // What the history is to call a record with that id.
  check::RecordName name_for(std::string_view id) const;
  // Under the name that the history has for it.
  void add(check::RecordId record);
  // Oldest first.
  std::vector<check::RecordId> find(std::string_view id) const;

 private:
  std::vector<check::RecordId> indexed_as(const check::RecordName& name) const;
  bool has(check::RecordId record) const { return record >= 0 && record < std::ssize(added_) && added_[record]; }

  const check::Facts& facts_;
  std::vector<bool> added_;
  // Where ids count up as the records do, it has only those with a round number; the rest lie at their distance.
  check::IdIndex index_;
};

}  // namespace klamm::wire
