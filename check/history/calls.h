// What is known of each HTTP call that a scenario's callers made, and of the records that carry its name.
#pragma once

#include <map>

#include "check/history/records.h"

namespace klamm::check {

struct Call {
  RecordName name;
  sim::HostId caller;
  sim::Name topic;  // where a 2xx answer promises that it will be; may be empty
  sim::Instant at;
  sim::Instant ended_at = never;
  sim::HostId server = sim::no_host;
  int64_t status = 0;               // 0 if no answer came
  std::vector<RecordId> records{};  // in any topic, whoever wrote them

  bool is_acked() const { return status / 100 == 2; }
  bool has_failed() const { return ended_at != never && !is_acked(); }
  bool is_promised() const { return is_acked() && topic != sim::Name::none; }
};

struct CallFacts {
  std::vector<Call> all;
  std::map<sim::Name, std::vector<CallId>> by_caller;  // then by number, from 1
  PackedTable<CallId> of_record{none};                 // the first that it carries

  CallId find(const RecordName& name) const {
    const auto found = by_caller.find(name.producer);
    const bool is_made = found != by_caller.end() && name.number >= 1 && name.number <= std::ssize(found->second);
    return is_made ? found->second[name.number - 1] : none;
  }
  // Null if the record carries none.
  const Call* carried_by(RecordId record) const {
    const CallId id = of_record.get(record);
    return id == none ? nullptr : &all[id];
  }
  void link(CallId call, RecordId record) {
    if (call == none || std::ranges::count(all[call].records, record) > 0) return;
    all[call].records.push_back(record);
    if (of_record.get(record) == none) of_record[record] = call;
  }
};

}  // namespace klamm::check
