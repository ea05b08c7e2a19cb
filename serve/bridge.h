// Continues each real connection as a simulated one, from its client's host to the broker, so that every fault of the
// network applies to it. That begins with the first request, whose header names the client.
#pragma once

#include <functional>
#include <map>

#include "scenarios/run/login_watch.h"
#include "serve/real_clients.h"
#include "serve/traffic.h"

namespace klamm::serve {

// Where a real port leads.
struct Destination {
  std::string broker;
  std::string cluster_id;
  size_t max_request_bytes;
  sim::Duration max_idle;
  std::string cluster;  // its name
};

class Bridge {
 public:
  // `on_work` is called before each request that produces or joins a group is passed on.
  Bridge(world::Simulation& simulation, RealClients& clients, wire::WireTap& tap, scenarios::LoginWatch& logins,
         Outputs& outputs, std::function<void()> on_work);
  ~Bridge();

  void connect(int64_t connection, const Destination& destination);
  void take(int64_t connection, sim::Bytes bytes);
  // Before its first bytes.
  void certify(int64_t connection, std::string_view principal);
  void note_refusal(int64_t connection, protocol::events::LoginFault fault, const std::string& client_id);
  void hang_up(int64_t connection);
  void hang_up_all();
  // Whether so much of what the client sent is still under way that it should wait.
  bool is_congested(int64_t connection) const;

 private:
  struct Link;

  void pass_on(Link& link, sim::Bytes frame);
  void relay(Link& link);
  void end(Link& link, std::optional<Output::Kind> notice);

  world::Simulation& simulation_;
  sim::World& world_ = simulation_.world();
  RealClients& clients_;
  wire::WireTap& tap_;
  scenarios::LoginWatch& logins_;
  Outputs& outputs_;
  std::function<void()> on_work_;
  std::map<int64_t, std::unique_ptr<Link>> links_;
};

}  // namespace klamm::serve
