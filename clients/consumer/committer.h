// A group's committed offsets: writing them, by hand or by the clock, and reading them back.
// That half of Java's ConsumerCoordinator, and its CommitRequestManager.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "clients/consumer/coordinator_link.h"

namespace klamm::clients {

struct Commit {
  std::vector<PartitionOffset> offsets;
  bool is_async = false;
  CommitCallback callback;
  bool done = false;
  std::optional<ClientError> error;

  bool failed_retriably() const { return error && protocol::is_retriable(error->code()); }
};

// What commits need of the group's member that makes them.
class CommittingMember {
 public:
  CommittingMember() = default;
  CommittingMember(const CommittingMember&) = delete;
  CommittingMember& operator=(const CommittingMember&) = delete;
  virtual ~CommittingMember() = default;

  // Its generation, or its member epoch; -1 if it has none.
  virtual int32_t commit_epoch() const = 0;
  virtual const std::string& member_id() const = 0;
  // Tells an answer about an earlier membership apart.
  virtual int64_t term() const = 0;
  // Why it does not even ask, if it does not.
  virtual std::optional<ClientError> commit_refusal() const = 0;
  // Acts on the coordinator's refusal, and returns it as the application is to hear of it.
  virtual ClientError hear_refusal(protocol::ErrorCode error, int64_t sent_in_term) = 0;
};

// Java's CommitFailedException.
ClientError no_longer_member();

class Committer {
 public:
  Committer(ConsumerContext& context, CoordinatorLink& coordinator, CommittingMember& member);

  // Retries until the deadline. Returns the error that ended it.
  std::optional<ClientError> commit_sync(const std::vector<PartitionOffset>& offsets, const Deadline& deadline);
  std::shared_ptr<const Commit> commit_async(std::vector<PartitionOffset> offsets, CommitCallback callback);
  void run_callbacks();
  bool awaits_coordinator() const { return !awaiting_coordinator_.empty(); }
  // Sends or fails the commits that waited for the coordinator.
  void note_lookup(bool found);

  // Commits the positions if the interval is up.
  void auto_commit_if_due();
  void restart_interval();
  // The last auto-commit, and the wait for commits that are not sent yet.
  void close(const Deadline& deadline);

  // What was asked before may be out of date once the partitions have changed hands.
  void forget_fetch() { fetch_out_.reset(); }
  // Of those that have one. Nothing if the deadline came first; a later call then takes up the same request.
  std::optional<std::vector<PartitionOffset>> fetch(const Partitions& partitions, const Deadline& deadline);

 private:
  struct OffsetFetch;

  void send(const std::shared_ptr<Commit>& commit);
  std::optional<ClientError> refusal() const;
  std::optional<ClientError> receive(const ClientResponse& response, int64_t term);
  void fail_those_awaiting_coordinator();
  bool may_retry_fetch(protocol::ErrorCode error, int64_t term);
  void finish(const std::shared_ptr<Commit>& commit, std::optional<ClientError> error);
  void publish_failure(const ClientError& error);
  std::shared_ptr<OffsetFetch> send_fetch(const Partitions& partitions);
  protocol::ErrorCode receive_fetch(const ClientResponse& response, std::vector<PartitionOffset>& offsets);

  ConsumerContext& context_;
  const ConsumerConfig& config_;
  CoordinatorLink& coordinator_;
  CommittingMember& member_;
  std::vector<std::shared_ptr<Commit>> awaiting_coordinator_;
  std::deque<std::shared_ptr<Commit>> awaiting_callback_;
  std::shared_ptr<const Commit> last_auto_commit_;
  std::shared_ptr<OffsetFetch> fetch_out_;
  sim::Timer next_auto_commit_;
};

}  // namespace klamm::clients
