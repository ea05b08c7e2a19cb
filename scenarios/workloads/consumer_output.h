// What a scenario's consumer writes back to Kafka: a pipeline's output and dead letters, perhaps in transactions.
#pragma once

#include <optional>
#include <vector>

#include "clients/consumer/record.h"
#include "clients/producer/producer.h"
#include "scenarios/model/client_spec.h"
#include "sim/host.h"

namespace klamm::scenarios {

// Where there are several instances, gives each an id of its own: "billing" becomes "billing-2".
void number_setting(protocol::Settings& settings, std::string_view name, const ConsumerSpec& spec, int32_t instance);

class ConsumerOutput {
 public:
  enum class Outcome : uint8_t {
    kept,
    undone,   // some of it may be missing, so read the input again
    unknown,  // the producer was fenced and has been replaced; only the committed offsets say what became of it
  };

  ConsumerOutput(sim::Host& host, const ConsumerSpec& spec, int32_t instance)
      : host_(host), spec_(spec), instance_(instance) {}

  // A transactional producer first fences its predecessor and ends its transaction. Throws ClientError.
  void open();
  clients::SendFuture forward(const clients::ConsumerRecord& record);
  // Waits for the broker's answer, and returns whether it was written.
  bool dead_letter(const clients::ConsumerRecord& record);
  // Waits for `sends`. A transaction is then committed along with these offsets.
  Outcome settle(const std::vector<clients::SendFuture>& sends, const std::vector<clients::PartitionOffset>& offsets,
                 const clients::GroupIdentity& group);
  void close();

 private:
  clients::SendFuture send(const clients::ConsumerRecord& record, std::string_view topic);
  void begin();
  template <class Call>
  void persist(const Call& call);
  Outcome end_transaction(bool commit, const std::vector<clients::PartitionOffset>& offsets,
                          const clients::GroupIdentity& group);

  sim::Host& host_;
  const ConsumerSpec& spec_;
  int32_t instance_;
  bool transactional_ = spec_.is_transactional();
  // Made on first use.
  std::optional<clients::Producer> producer_;
  bool in_transaction_ = false;
  std::vector<clients::ConsumerRecord> uncommitted_dead_letters_;
};

}  // namespace klamm::scenarios
