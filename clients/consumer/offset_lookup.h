// Asks leaders about offsets: to reset a position, and to check one after a change of leader (KIP-320).
// Java's OffsetFetcher.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "clients/consumer/context.h"

namespace klamm::clients {

class OffsetLookup {
 public:
  explicit OffsetLookup(ConsumerContext& context) : context_(context) {}

  // These two send what is due and do not wait. The first throws ClientError for a truncation that it has found, if
  // auto.offset.reset is `none`.
  void validate_positions();
  void reset_positions();

  // Blocks. `no_offset` if no record is that late. Throws ClientError at the deadline.
  protocol::Offset offset_at(PartitionState& partition, protocol::Timestamp time, const Deadline& deadline);

 private:
  // A partition as it was when its leader was asked.
  struct Question {
    PartitionState* partition;
    Leader leader;
    Position position;
    protocol::Timestamp time;
  };
  using Questions = std::vector<Question>;
  // Nothing if the leader gave no answer.
  using OffsetHandler = std::function<void(const Question&, std::optional<protocol::Offset>)>;

  std::map<protocol::NodeId, Questions> due(Reading::Phase phase);
  void list_offsets(const Node& node, const Questions& questions, OffsetHandler handler);
  void ask_epoch_ends(const Node& node, const Questions& questions);
  void validate(const Question& question, std::optional<Position> epoch_end);
  void retry_later(PartitionState& partition);

  ConsumerContext& context_;
  std::optional<ClientError> truncation_;
};

}  // namespace klamm::clients
