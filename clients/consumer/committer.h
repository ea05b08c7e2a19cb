// A group's committed offsets: writing them, by hand or by the clock, and reading them back.
// That half of Java's ConsumerCoordinator.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "clients/consumer/membership.h"

namespace klamm::clients {

struct Commit {
  std::vector<PartitionOffset> offsets;
  bool is_async = false;
  CommitCallback callback;
  bool done = false;
  std::optional<ClientError> error;

  bool failed_retriably() const { return error && protocol::is_retriable(error->code()); }
};

class Committer {
 public:
  Committer(ConsumerContext& context, CoordinatorLink& coordinator, Membership& membership);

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

  // Of those that have one. Nothing if the deadline came first; a later call then takes up the same request.
  std::optional<std::vector<PartitionOffset>> fetch(const Partitions& partitions, const Deadline& deadline);

 private:
  struct OffsetFetch;

  void send(const std::shared_ptr<Commit>& commit);
  std::optional<ClientError> refusal() const;
  std::optional<ClientError> receive(const ClientResponse& response, int64_t term);
  ClientError handle_error(protocol::ErrorCode error, int64_t term);
  void finish(const std::shared_ptr<Commit>& commit, std::optional<ClientError> error);
  void publish_failure(const ClientError& error);
  std::shared_ptr<OffsetFetch> send_fetch(const Partitions& partitions);
  protocol::ErrorCode receive_fetch(const ClientResponse& response, std::vector<PartitionOffset>& offsets);

  ConsumerContext& context_;
  const ConsumerConfig& config_;
  CoordinatorLink& coordinator_;
  Membership& membership_;
  std::vector<std::shared_ptr<Commit>> awaiting_coordinator_;
  std::deque<std::shared_ptr<Commit>> awaiting_callback_;
  std::shared_ptr<OffsetFetch> fetch_out_;
  sim::Timer next_auto_commit_;
};

}  // namespace klamm::clients
