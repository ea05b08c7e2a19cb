// A run over time, in plain values, for whoever draws it. Recording it does not change the trace.
//
//   TimelineRecorder recorder{history, [](const Hop& hop) { ... }};   // before any host starts
//   ...
//   const Timeline timeline = recorder.finish(verdict.findings);
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "check/history/fault.h"
#include "check/history/record_name.h"
#include "check/timeline/series.h"
#include "check/verdict.h"

namespace klamm::check {

struct CopyPlace {
  CopyId id;
  PartitionId partition;
  Offset offset;
  Epoch epoch;
};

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
    marked,  // Marker
    truncated,
    removed,  // events::LogStartReason
    handed,
    handled,           // events::Handling
    offset_committed,  // the group; 1 if in the application's database
    passed_over,       // events::PositionSource
    fate,              // Fate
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
  RecordName record{};
  std::optional<CopyPlace> copy{};  // if it happened to one stored copy
};

// There are too many hops to keep, so each is handed on as it happens.
using OnHop = std::function<void(const Hop&)>;

struct Timeline {
  static constexpr std::array flows{Metric::sent, Metric::acked, Metric::failed, Metric::processed};

  // From this moment on a figure has this value.
  struct Level {
    sim::Instant at;
    int64_t value;
  };
  struct Host {
    std::string name;
    bool is_broker = false;
    bool has_run = false;
    GroupId group = none;
    std::vector<Fault> faults;
    std::vector<Level> control;  // 1 while it is its cluster's active controller
    std::vector<Level> owned;    // how many partitions it reads
    // Of the records that it made itself.
    sim::Instant first_send = never;
    sim::Instant last_send = never;
  };
  struct Group {
    std::string name;
    Series lag;
    std::vector<Level> rebalancing;  // 1 or 0
  };
  // A partition at one moment: its leader, its ISR, every replica's log, and how far each group has come.
  struct Frame {
    sim::Instant at;
    bool pinned = false;          // however long the run
    std::vector<int64_t> values;  // as Frames::describe lists them
  };
  struct Partition {
    PartitionId id;
    std::string name;
    sim::Instant deleted_at;
    std::vector<Frame> frames;
  };
  struct HarmedRecord {
    RecordId id;
    RecordName name;
    sim::Instant sent_at;
    std::vector<CopyPlace> copies{};
  };

  std::vector<Host> hosts;    // by id
  std::vector<Group> groups;  // by id
  std::array<Series, flows.size()> throughput;
  std::vector<Partition> partitions;              // the user's: first those whose logs were cut, then the busiest
  sim::Duration resolution{};                     // of the frames
  std::map<sim::Name, int64_t> highest_numbers;   // among each producer's records
  std::vector<std::vector<HarmedRecord>> harmed;  // by finding
};

class TimelineRecorder {
 public:
  // It must outlive the run.
  TimelineRecorder(const History& history, OnHop on_hop);
  ~TimelineRecorder();

  // Adds what is known only at the end. Call it once, while the world still exists.
  Timeline finish(std::span<const Finding> findings);

 private:
  class Watcher;
  std::unique_ptr<Watcher> watcher_;
};

}  // namespace klamm::check
