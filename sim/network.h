// The wires between hosts, their faults, and taps on what crosses them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/events.h"
#include "sim/random.h"
#include "sim/socket.h"
#include "sim/timer.h"

namespace klamm::sim {

struct Connection;
struct Link;
struct Segment;

// "10.0.0.1"
std::string address_text(uint32_t address);

// What a path costs. For a slow host, it is added to the network's own, in each direction.
struct LinkQuality {
  Duration latency{0};
  Duration jitter{0};
  // The share of transmissions that are lost. TCP sends them again, so it shows as delay.
  double loss = 0;
  // 0 is no limit.
  int64_t bytes_per_second = 0;
};

// Sees each piece of bytes as it is sent, and may change or hold it.
class Tap {
 public:
  struct Passage {
    int64_t connection_id;
    HostId client;
    HostId server;
    int32_t port;
    bool to_server;
  };
  struct Verdict {
    // These bytes, and all later ones in their direction, vanish without a word to either side.
    bool hang = false;
    Duration delay{0};
  };

  virtual ~Tap() = default;
  virtual Verdict inspect(const Passage& passage, Bytes& bytes) = 0;
};

class Network {
 public:
  Network(World& world, Scheduler& scheduler);
  ~Network();

  const LinkQuality& quality() const { return quality_; }
  void set_quality(const LinkQuality& quality) { quality_ = quality; }
  // The tap must outlive the last run.
  void add_tap(Tap& tap) { taps_.push_back(&tap); }
  // As a mapped port: connections to `outer` reach `inner`, whose host need not exist yet.
  void forward(Address outer, Address inner) { forwardings_.emplace_back(std::move(outer), std::move(inner)); }
  // Whether a new connection to that port would be refused, rather than accepted or left unanswered.
  bool refuses(HostId host, int32_t port) const;

  // Silence both ways. Connections live on, and deliver late if it ends before TCP gives up.
  void isolate(HostId host);
  // Resets its connections and refuses new ones. Replaces `isolate`.
  void reject(HostId host);
  // Silence in one direction. A new connection needs both.
  void block(HostId from, HostId to);
  void slow(HostId host, const LinkQuality& added);
  // Ends one kind of fault; `peer` is the `to` of a block.
  void undo(NetworkFault fault, HostId host, HostId peer = no_host);
  // Ends every fault that involves the host.
  void heal(HostId host);
  bool impaired(HostId host) const;

  // Its connections are forgotten without a word once they have idled so long, as by a load balancer.
  void drop_idle(HostId host, Duration after);
  // Ends that, as `heal` does too. What has been forgotten is reset.
  void keep_idle(HostId host);

  // Host k begins at 10.0.0.1 + k. Its name always leads to where it is now.
  uint32_t address_of(HostId host) const { return interfaces_[host].address; }
  // Who has that address, or once had it. Null if nobody.
  Host* host_at(uint32_t address) const;
  // Says that the host may get another address, and whether it tells others its address in place of its name.
  void allow_moves(HostId host, bool advertises_address);
  bool may_move(HostId host) const { return interfaces_[host].may_move; }
  bool advertises_address(HostId host) const { return interfaces_[host].advertises_address; }
  // From its next start it has a new address, and the old one is silent for good.
  void readdress(HostId host) { interfaces_[host].moves_at_start = true; }

  // How long until all that is under way on open paths has arrived.
  Duration time_to_drain() const;
  // Pieces of bytes delivered.
  uint64_t deliveries() const { return deliveries_; }

 private:
  friend class Host;
  friend class Listener;
  friend class Socket;
  friend class World;
  friend struct Endpoint;

  struct Interface {
    bool isolated = false;
    bool rejecting = false;
    std::optional<LinkQuality> slowness;
    std::map<int32_t, Port*> ports;
    Duration idle_limit = forever;
    uint32_t address = 0;
    bool may_move = false;
    bool advertises_address = false;
    bool moves_at_start = false;
  };

  void add_host();
  void reseed();
  void shut_down() { shut_down_ = true; }
  uint64_t delivery_hash() const { return delivery_hash_; }

  // Faults, in network_faults.cpp.
  bool troubled() const;
  Duration longest_travel() const;
  bool silent(const Endpoint& sender) const;
  bool rejects(const Endpoint& sender) const;
  void announce(NetworkFault fault, HostId host, HostId peer = no_host);

  // Addresses and idle connections, in network_dead_ends.cpp.
  // Returns whether the host, which is starting, has moved.
  bool move_if_due(HostId host);
  Socket connect_to_address(Host& client, const Address& address);
  Duration idle_limit_of(const Connection& connection) const;
  void note_idle_limits();
  void forget_if_idle(Connection& connection);
  void meet_dead_end(Endpoint& sender);
  void leave_dead_end(Endpoint& endpoint);
  void report(std::function<void()> emit);

  Address behind(const Address& outer) const;
  Address in_front_of(const Address& inner) const;
  Socket connect(Host& client, Host* server, int32_t port);
  Link& link(Host& from, Host& to);
  void send(Endpoint& sender, Bytes bytes);
  void transmit(Endpoint& sender, Segment segment, Duration held);
  Duration travel_time(Endpoint& sender, size_t bytes);
  void deliver_due(Endpoint& sender);
  void deliver(Endpoint& sender, Segment segment);
  void answer_syn(Endpoint& server);
  void stall(Endpoint& sender);
  void retransmit();
  bool probe(Endpoint& sender);
  void close(Endpoint& endpoint);
  void close_all(Host& host);
  void release(Endpoint& endpoint);
  void collect(Connection& connection);

  World& world_;
  Scheduler& scheduler_;
  const Clock& clock_;
  LinkQuality quality_{.latency = 200us, .jitter = 100us, .bytes_per_second = 125'000'000};
  std::vector<Interface> interfaces_;
  std::set<std::pair<HostId, HostId>> blocks_;
  std::map<std::pair<HostId, HostId>, std::unique_ptr<Link>> links_;
  std::map<int64_t, std::unique_ptr<Connection>> connections_;
  std::vector<Tap*> taps_;
  std::vector<std::pair<Address, Address>> forwardings_;
  // Whom each address has gone to that was given out after a host's first.
  std::vector<HostId> later_addresses_;
  bool drops_idle_ = false;
  // A socket may close in a destructor, where nothing can be published.
  std::vector<std::function<void()>> reports_;
  Timer reporter_;
  int64_t last_connection_id_ = 0;
  uint64_t deliveries_ = 0;
  uint64_t delivery_hash_ = 0;
  bool shut_down_ = false;
};

}  // namespace klamm::sim
