// The steps of every record, in sheets of 1,024 records. A page unpacks only the sheet that it is asked about, which is
// why it opens at once however long the run was. assets/recording.js reads them.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "check/history/facts.h"
#include "scenarios/model/scenario.h"

namespace klamm::reports {

// One thing that happened to a record.
struct Hop {
  // What `name` and `detail` hold is noted where they hold anything.
  enum class Kind : uint8_t {
    sent,         // the topic; 1 if it was made from another record
    blocked,      // milliseconds in `detail`
    transmitted,  // the partition
    retried,      // the error
    appended,     // the partition; the leader epoch. It makes the record's next copy
    replicated,
    committed,
    acked,
    failed,  // the error
    failure_seen,
    told,    // events::TransactionOutcome
    marked,  // check::Marker
    truncated,
    removed,  // events::LogStartReason
    handed,
    handled,           // events::Handling
    offset_committed,  // the group; 1 if in the application's database
    passed_over,       // events::PositionSource
    fate,              // check::Fate
    harmed,            // the index of the finding
  };
  static constexpr std::array<std::string_view, 20> kind_names{
      "sent",   "blocked", "transmitted",      "retried",     "appended", "replicated", "committed",
      "acked",  "failed",  "failure_seen",     "told",        "marked",   "truncated",  "removed",
      "handed", "handled", "offset_committed", "passed_over", "fate",     "harmed"};

  Kind kind;
  sim::Instant at;
  sim::HostId host = sim::no_host;
  sim::HostId peer = sim::no_host;  // the other end of a message, if that is known
  sim::Name name{};
  int64_t detail = 0;
};

class Sheets {
 public:
  static constexpr int64_t size = 1024;

  // Its key is "PRODUCER N" for the hops of that producer's records from N × size on, and "#PARTITION N" for the
  // records at those offsets.
  struct Packed {
    std::string key;
    std::string rows;
    std::string contents;  // each record's key and stated value; empty if they have neither
  };

  explicit Sheets(const check::Facts& facts) : facts_(facts) {}

  void file_record(check::RecordId record, const Hop& hop) { write(record, hop, 0, 0); }
  void file_copy(check::CopyId copy, const Hop& hop);
  // Puts the record's sheets before those of a higher rank, if not all fit.
  void prefer(check::RecordId record, int rank);

  // As many as fit in `room`, which it lessens by what they take.
  [[nodiscard]] std::vector<Packed> pack(const scenarios::Scenario& scenario, int64_t& room) const;
  size_t count() const { return of_records_.size() + of_offsets_.size(); }
  // What the rows' names stand for.
  const std::vector<sim::Name>& names() const { return names_; }

 private:
  // One field of one kind of hop, as differences. Kept apart from the others, it is mostly runs that deflate well.
  struct Column {
    int64_t last = 0;
    std::string bytes;
  };
  struct Sheet {
    static constexpr size_t fields = 7;

    std::string bytes() const;

    int rank = INT32_MAX;
    int64_t tick_us = 1;
    int64_t last_tick = 0;
    int64_t hops = 0;
    std::string order;  // each hop's kind and time
    std::array<std::array<Column, fields>, Hop::kind_names.size()> columns;
    std::array<int32_t, size> copies{};  // how many each record has
  };
  struct OffsetSheet {
    int rank = INT32_MAX;
    std::string bytes;
    std::vector<int64_t> previous;
  };

  Sheet& sheet_of(check::RecordId record);
  void write(check::RecordId record, const Hop& hop, int64_t ordinal, int64_t offset);
  int64_t index_of(sim::Name name);

  const check::Facts& facts_;
  std::map<std::pair<sim::Name, int64_t>, Sheet> of_records_;
  std::map<std::pair<check::PartitionId, int64_t>, OffsetSheet> of_offsets_;
  check::Table<int32_t> ordinals_;  // of each copy among its record's, from 1
  check::Table<int32_t> name_indexes_;
  std::vector<sim::Name> names_{sim::Name::none};
};

}  // namespace klamm::reports
