// Keeps one fetch out to each broker, and hands out what has come, one partition's data after another.
// Java's Fetcher and FetchCollector.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "clients/consumer/context.h"

namespace klamm::protocol {
struct FetchRequest;
struct FetchResponse;
}  // namespace klamm::protocol

namespace klamm::clients {

class FetchedData;

class Fetcher {
 public:
  Fetcher(ConsumerContext& context, RecordDecoder decoder);
  ~Fetcher();

  // Asks for every partition that has nothing waiting to be read. Returns how long until a backoff that kept one from
  // being asked for ends.
  sim::Duration send();
  // Whether `collect` has anything to look at.
  bool has_data() const;
  // Adds up to max.poll.records, and returns whether any position moved. An error is thrown only when it is the first
  // thing to report.
  bool collect(std::vector<ConsumerRecord>& records);
  // Frees the brokers' sessions.
  void close(const Deadline& deadline);

 private:
  struct Source;

  Source& source(protocol::NodeId node);
  // Those that could be fetched and whose broker has no fetch out, in their order.
  void find_candidates();
  sim::Duration look_for_leaders();
  void turn_to_follower(PartitionState& partition, protocol::NodeId follower);
  void review_followers();
  void leave_follower(protocol::NodeId follower);
  bool leaves_failing_followers() const;
  protocol::FetchRequest blank_request() const;
  void fetch_from(Source& source);
  void receive(Source& source, const ClientResponse& response);
  void follow_hint(const PartitionState& partition, Leader leader, const protocol::FetchResponse& response);
  bool read(FetchedData& data, std::vector<ConsumerRecord>& records);
  void handle_error(PartitionState& partition, protocol::ErrorCode error);
  void handle_oversized_batch(const PartitionState& partition);

  ConsumerContext& context_;
  RecordDecoder decoder_;
  int32_t partition_max_bytes_;
  bool has_read_followers_ = false;
  std::vector<std::unique_ptr<Source>> sources_;
  std::map<protocol::NodeId, Source*> sources_by_node_;
  std::vector<PartitionState*> candidates_;
  std::deque<std::unique_ptr<FetchedData>> fetched_;
};

}  // namespace klamm::clients
