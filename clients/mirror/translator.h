// Carries groups' offsets from the source to the target, as MirrorMaker 2's checkpoint connector does (KIP-545). Each
// step has its interval: copies become syncs, commits become checkpoints, and checkpoints are committed in the target.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "clients/admin/admin.h"
#include "clients/mirror/mirror.h"
#include "clients/mirror/offset_syncs.h"
#include "sim/host.h"

namespace klamm::clients {

// What MirrorMaker keeps in topics of its own, and so outlives its process.
struct TranslationStore {
  struct Checkpoint {
    protocol::Offset upstream;
    protocol::Offset downstream;
    sim::Instant at;
  };
  using Checkpoints = std::map<protocol::TopicPartition, Checkpoint>;

  std::map<protocol::TopicPartition, SyncHistory> syncs;
  std::map<std::string, Checkpoints> checkpoints;  // by group
};

// Works for as long as it exists.
class Translator {
 public:
  Translator(sim::Host& host, const MirrorConfig& config, TranslationStore& store);

  void note_copy(const protocol::TopicPartition& partition, OffsetSync copy);

 private:
  sim::Task every(sim::Duration interval, std::function<void()> work);
  void add_sync(const protocol::TopicPartition& partition, OffsetSync sync);
  void flush_syncs();
  void find_groups();
  void make_checkpoints(const std::string& group);
  void commit_checkpoints(const std::string& group);
  void for_each_group(void (Translator::*work)(const std::string&));

  sim::Host& host_;
  const MirrorConfig& config_;
  const TranslationConfig& intervals_;
  TranslationStore& store_;
  std::map<protocol::TopicPartition, SyncPicker> pickers_;
  std::set<std::string> groups_;
  std::vector<sim::Task> tasks_;
};

// For the cluster that a client of the mirror speaks to. `config` must outlive it.
Admin admin_of(sim::Host& host, const ClientConfig& config);

}  // namespace klamm::clients
