// Makes events of what real Kafka nodes send, read and write, so that the checker judges them as it does Klamm's own.
// It tells only what a node has shown: a high watermark, for one, moves when a response or a checkpoint first has it.
//
//   brokers::BrokerWatch watch{world, history, "klamm", settings, voters};
//   watch.add_node(host, {.id = 1, .log_disks = {&host.disk("/data")}});
//   watch.started(host);
//   watch.received(host, {connection, peer, true}, frame);
//   watch.file_changed(host, {host.disk("/data"), "orders-0/00000000000000000000.log"});
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "check/history/history.h"
#include "sim/bytes.h"
#include "sim/host.h"

namespace klamm::brokers {

// What each of a node's disks holds is at the disk's top.
struct NodeLayout {
  int32_t id = -1;
  std::vector<sim::Disk*> log_disks{};  // none unless it is a broker
  sim::Disk* quorum_disk = nullptr;     // a KRaft voter's metadata log
  sim::Disk* zookeeper_disk = nullptr;
};

struct Link {
  int64_t connection;
  sim::HostId peer;
  bool is_served;                 // the node has accepted it
  bool is_to_controller = false;  // by its port
};

struct FileTouch {
  sim::Disk& disk;
  std::string_view path;
  std::string_view new_path{};  // of a rename
  bool is_sync = false;
  bool is_removal = false;
  int error = 0;  // an errno
};

// Its functions publish events, and so may fire a step before they return.
class BrokerWatch {
 public:
  // Without voters, ZooKeeper keeps the metadata.
  BrokerWatch(sim::World& world, check::History& history, std::string_view cluster_id,
              const protocol::Settings& settings, int32_t voters);
  ~BrokerWatch();

  void add_node(sim::Host& host, NodeLayout layout);
  // A new process.
  void started(sim::Host& host);
  // Whole frames of Kafka's protocol: one that the process has read, and one that it is about to send.
  void received(sim::Host& host, const Link& link, const sim::Bytes& frame);
  void sending(sim::Host& host, const Link& link, const sim::Bytes& frame);
  void closed(sim::Host& host, const Link& link);
  void file_changed(sim::Host& host, const FileTouch& touch);
  // All its threads wait, so what they did to its files is whole.
  void idle(sim::Host& host);

  // Whether ZooKeeper still has a session of that broker.
  bool is_in_zookeeper(int32_t broker) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace klamm::brokers
