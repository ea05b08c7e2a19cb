// A share consumer's session with each leader, and the fetches and acknowledgements in it, one request at a time.
// Java's ShareConsumeRequestManager and ShareSessionHandler. Requests leave from the background fiber.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "clients/consumer/context.h"
#include "clients/share/acquired_records.h"
#include "clients/share/share_config.h"

namespace klamm::clients {

class ShareSessions {
 public:
  ShareSessions(ConsumerContext& context, const ShareConfig& config, const std::string& member_id);
  ~ShareSessions();

  // Fetches until any leader delivers. Each of these goes with the next fetch from its node.
  void fetch(const std::vector<Acknowledgements>& acknowledgements);
  // Sends them by themselves, and returns the commit's number. Nothing is fetched until they are settled.
  int64_t commit(const std::vector<Acknowledgements>& acknowledgements, const Deadline& deadline);
  // Sends all that waits, and ends each session, which releases what else it holds.
  void close(const std::vector<Acknowledgements>& acknowledgements, const Deadline& deadline);
  bool has_commits() const;
  // The background fiber's turn.
  void tend();

  // What responses have brought, in their order, for the consumer to take.
  std::deque<AcquiredRecords>& acquired() { return acquired_; }
  std::vector<AcknowledgementResult> take_results() { return std::exchange(results_, {}); }
  // As the last response had it.
  std::optional<sim::Duration> lock_duration() const { return lock_duration_; }

 private:
  struct Commit;
  struct Session;
  using ByPartition = std::map<SharePartition, AcknowledgedOffsets>;

  Session& session(protocol::NodeId node);
  bool has_moved(const SharePartition& partition, protocol::NodeId from);
  void settle(const SharePartition& partition, AcknowledgedOffsets offsets, protocol::ErrorCode error, int64_t commit);
  void settle_all(ByPartition& all, protocol::ErrorCode error, int64_t commit);
  void send_fetches();
  void send_fetch(Session& session, const std::vector<SharePartition>& wanted);
  void receive_fetch(Session& session, const ClientResponse& response);
  bool take_records(const Session& session, const SharePartition& partition,
                    const protocol::ShareFetchResponse::Partition& answer);
  void send_commit(Session& session);
  void receive_commit(Session& session, const ClientResponse& response);
  template <class Response>
  void follow_hint(const SharePartition& partition, const typename Response::Partition& answer,
                   const Response& response);

  ConsumerContext& context_;
  const ShareConfig& config_;
  const std::string& member_id_;
  std::map<protocol::NodeId, std::unique_ptr<Session>> sessions_;
  bool wants_records_ = false;
  bool closing_ = false;
  // With a limit on records, only one leader at a time is asked for any.
  protocol::NodeId sole_source_ = protocol::no_node;
  int64_t commits_ = 0;
  std::deque<AcquiredRecords> acquired_;
  std::vector<AcknowledgementResult> results_;
  std::optional<sim::Duration> lock_duration_;
};

}  // namespace klamm::clients
