// The steps of every record, in chunks of 1,024 records. A page unpacks only the chunk that it is asked about, which is
// why it opens at once however long the run was. assets/recording.js reads them.
#pragma once

#include <array>
#include <map>
#include <string>

#include "check/timeline/timeline.h"
#include "scenarios/model/scenario.h"
#include "sim/world.h"

namespace klamm::reports {

using check::Hop;

class JourneyChunks {
 public:
  static constexpr int64_t size = 1024;

  // Its key is "PRODUCER N" for the hops of that producer's records from N × size on, and "#PARTITION N" for the
  // records at those offsets.
  struct Packed {
    std::string key;
    std::string rows;
    std::string contents;  // each record's key and stated value; empty if they have neither
  };

  explicit JourneyChunks(const sim::World& world) : world_(world) {}

  void add(const Hop& hop);
  // Puts the record's chunks before those of a higher rank, if not all fit.
  void prefer(const check::Timeline::HarmedRecord& record, int rank);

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
  struct Chunk {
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
  struct OffsetChunk {
    int rank = INT32_MAX;
    std::string bytes;
    std::vector<int64_t> previous;
  };

  Chunk& chunk_of(const check::RecordName& name);
  void write(const Hop& hop, int64_t ordinal, int64_t offset);
  int64_t index_of(sim::Name name);

  const sim::World& world_;
  std::map<std::pair<sim::Name, int64_t>, Chunk> of_records_;
  std::map<std::pair<check::PartitionId, int64_t>, OffsetChunk> of_offsets_;
  check::Table<int32_t> ordinals_;  // of each copy among its record's, from 1
  check::Table<int32_t> name_indexes_;
  std::vector<sim::Name> names_{sim::Name::none};
};

}  // namespace klamm::reports
