// A consumer's place in its group, and the heartbeats that keep it. The state and the heartbeat thread of Java's
// AbstractCoordinator.
#pragma once

#include <string>

#include "clients/consumer/coordinator_link.h"

namespace klamm::clients {

class Membership {
 public:
  enum class State : uint8_t { unjoined, joining, syncing, stable };

  Membership(ConsumerContext& context, CoordinatorLink& coordinator);

  State state() const { return state_; }
  bool is_rebalancing() const { return state_ == State::joining || state_ == State::syncing; }
  int32_t generation() const { return generation_; }
  const std::string& member_id() const { return member_id_; }
  bool has_generation() const { return generation_ != no_generation; }
  // Changes with the generation or member id, so that an answer about an earlier one can be told apart.
  int64_t term() const { return term_; }

  bool needs_rejoin() const { return needs_rejoin_; }
  void request_rejoin();
  void begin_join();
  // The coordinator wants the first join repeated under this id (KIP-394).
  void adopt_member_id(std::string member_id);
  void begin_sync(int32_t generation, std::string member_id);
  void become_stable();
  // The coordinator does not know this member or its generation.
  void reject(protocol::ErrorCode error);
  // A static member only forgets its place.
  void leave();

  // The application is alive. Throws ClientError if another process has taken this one's group.instance.id.
  void note_poll();
  void note_coordinator_found();
  void note_fenced() { fenced_ = true; }
  // The background fiber's work, whenever it wakes.
  void tend();

  static constexpr int32_t no_generation = -1;

 private:
  void reset(bool keep_member_id);
  void start_heartbeats();
  void stop_heartbeats();
  void send_heartbeat();
  void receive_heartbeat(const ClientResponse& response, int64_t term);

  ConsumerContext& context_;
  const ConsumerConfig& config_;
  CoordinatorLink& coordinator_;
  State state_ = State::unjoined;
  int32_t generation_ = no_generation;
  std::string member_id_;
  int64_t term_ = 0;
  bool needs_rejoin_ = true;
  bool fenced_ = false;
  bool heartbeating_ = false;
  int64_t failed_heartbeats_ = 0;
  sim::Timer next_heartbeat_;
  sim::Timer session_;
  sim::Timer poll_interval_;
};

}  // namespace klamm::clients
