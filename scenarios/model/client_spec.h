// The applications of a scenario: producers, consumers, mirrors and programs.
//
// A `topic` in the model is as the user wrote it: "orders", or "a/orders" where there are several clusters.
#pragma once

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clients/mirror/translation_config.h"
#include "protocol/events/application.h"
#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"
#include "scenarios/model/cluster_spec.h"
#include "scenarios/model/place.h"
#include "sim/time.h"

namespace klamm::scenarios {

using protocol::events::CommitMode;

// "orders" of "a/orders": the name that goes on the wire.
[[nodiscard]] std::string_view without_cluster(std::string_view name);
// "a" of "a/orders"; empty for "orders".
[[nodiscard]] std::string_view cluster_of(std::string_view name);
// "a/broker-1" of "a" and "broker-1"; with no cluster, "broker-1".
[[nodiscard]] std::string in_cluster(std::string_view cluster, std::string_view name);
// What the brokers of the cluster of that name tell clients.
[[nodiscard]] std::string id_of_cluster(std::string_view name);

struct PartitionName {
  std::string topic;
  int32_t index = 0;

  [[nodiscard]] std::string text() const;  // "orders-0"
  bool operator==(const PartitionName&) const = default;
};

struct RecordName {
  std::string producer;
  int64_t number = 1;  // from 1

  [[nodiscard]] std::string text() const;  // "shop-23"
  bool operator==(const RecordName&) const = default;
};

// What an application does about a record that failed.
struct OnError {
  // A producer has ignore, retry (which its file calls `resend`) and stop; a consumer all but ignore.
  enum class Action : uint8_t { ignore, retry, stop, skip, dead_letter };

  Action action = Action::stop;
  std::optional<int64_t> attempts;  // of retry, the first try included; none: without end
  sim::Duration backoff{};
  Action then = Action::stop;  // once the attempts are spent
  std::string topic;           // for dead letters; empty: the record's topic plus ".DLT"
  bool whole_batch = false;    // the consumer hands over a poll's records at once, and they fail together

  // What to do once a record has failed so many times.
  [[nodiscard]] Action after(int64_t failures) const {
    return action == Action::retry && attempts && failures >= *attempts ? then : action;
  }
  [[nodiscard]] bool retries_without_end() const { return action == Action::retry && !attempts; }
  [[nodiscard]] bool may_dead_letter() const { return action == Action::dead_letter || then == Action::dead_letter; }
  bool operator==(const OnError&) const = default;
};

inline constexpr std::string_view rack_placeholder = "{rack}";

// What every kind of application has.
struct ClientSpec {
  Place place;
  std::string name;
  std::string cluster;  // that of its topics; empty where there is only one
  // Of the client's own release. With `client: librdkafka` the scope is Scope::librdkafka and Rule::librdkafka is on.
  // The runner fills in bootstrap.servers, client.id and group.id where they are not stated.
  protocol::Settings settings{protocol::Scope::producer};
  protocol::Rules rules{protocol::default_release};
  std::optional<sim::Duration> start = sim::Duration{};  // none: manual
  Racks racks{};                                         // of its hosts

  [[nodiscard]] std::string group_id() const;  // as it goes on the wire
  // Puts the rack of that instance in place of a client.rack that is `rack_placeholder`.
  void fill_in_rack(protocol::Settings& own, int32_t instance) const;
  bool operator==(const ClientSpec&) const = default;
};

using Headers = std::vector<std::pair<std::string, std::string>>;

[[nodiscard]] int64_t bytes_in(const Headers& headers);

// In a template it stands for the record's name.
inline constexpr std::string_view id_placeholder = "{id}";
[[nodiscard]] std::string with_id(std::string_view text, std::string_view id);

struct RecordSpec {
  std::optional<std::string> key;
  std::optional<std::string> value;  // none: made up, of `size` bytes
  bool tombstone = false;            // value: null
  std::optional<int64_t> size;       // none: the producer's
  std::optional<int32_t> partition;
  std::optional<int64_t> timestamp;  // ms since 1970
  Headers headers;

  bool operator==(const RecordSpec&) const = default;
};

struct PartitionerSpec {
  // `standard` is the client's own. `pin` and `spread` stand for partitioners that a user would write.
  enum class Kind : uint8_t { standard, murmur2, round_robin, sticky, crc32, pin, spread };

  Kind kind = Kind::standard;
  std::vector<std::pair<std::string, int32_t>> pinned;  // these keys get these partitions; others hash over the rest
  std::vector<std::string> spread;                      // these keys go round robin

  bool operator==(const PartitionerSpec&) const = default;
};

struct TransactionSpec {
  int64_t size = 1;         // records in each
  int64_t abort_every = 0;  // 0: never
  sim::Duration hold{};     // the wait before ending each

  bool operator==(const TransactionSpec&) const = default;
};

struct ProducerSpec : ClientSpec {
  enum class Send : uint8_t { async, fire_and_forget, sync, outbox };
  enum class Close : uint8_t { flush, exit };

  std::string topic;
  int64_t count = 100;  // with `records`, how many there are
  sim::Duration every = std::chrono::milliseconds{10};
  int64_t size = 100;
  std::optional<std::string> value;  // a template for with_id(), in place of `size`
  int64_t key_count = 0;             // `keys: 50` cycles through 50 made-up keys...
  std::vector<std::string> keys;     // ...and `keys: [a, b]` through these; with neither, records have no key
  std::vector<RecordSpec> records;
  std::optional<int64_t> timestamp;
  Headers headers;
  Send send = Send::async;
  std::optional<sim::Duration> wait;   // bounds a sync send
  std::optional<int64_t> max_pending;  // back pressure: waits while this many sends are unanswered
  bool prefetch_metadata = false;      // asks for the topic's partitions at start
  OnError on_error{.action = OnError::Action::ignore, .then = OnError::Action::ignore};
  Close close = Close::flush;
  std::optional<TransactionSpec> transaction;  // the reader then sees to a transactional.id
  PartitionerSpec partitioner;
  std::optional<std::string> schema;  // Avro, as JSON

  [[nodiscard]] int64_t longest_key() const;  // of `keys`
  bool operator==(const ProducerSpec&) const = default;
};

struct FailSpec {
  enum class In : uint8_t { process, deserialize };

  std::vector<RecordName> records;
  int64_t every = 0;                 // or each record whose number is a multiple of this
  std::optional<int64_t> times = 1;  // for each such record; none: always
  In in = In::process;

  bool operator==(const FailSpec&) const = default;
};

struct SlowSpec {
  std::vector<RecordName> records;
  sim::Duration process{};

  bool operator==(const SlowSpec&) const = default;
};

struct WorkersSpec {
  int32_t count = 1;
  std::optional<int64_t> queue;            // none: unbounded
  CommitMode commit = CommitMode::queued;  // or finished

  bool operator==(const WorkersSpec&) const = default;
};

// Consume, transform, produce.
struct OutputSpec {
  std::string topic;
  protocol::Settings settings{protocol::Scope::producer};  // a transactional.id makes the pipeline transactional
  int64_t drop_every = 0;                                  // the filter; 0: none

  bool operator==(const OutputSpec&) const = default;
};

struct ConsumerSpec : ClientSpec {
  std::vector<std::string> topics;
  std::vector<PartitionName> assign;  // manual assignment, in place of `topics`
  bool shares = false;                // it is a share consumer (KIP-932)
  int32_t instances = 1;              // hosts NAME-1, NAME-2, ...
  sim::Duration poll = std::chrono::seconds{1};
  sim::Duration process_batch{};
  sim::Duration process_record{};
  std::optional<int64_t> rate;                // records a second, for each instance
  CommitMode commit = CommitMode::automatic;  // not one of the workers'; enable.auto.commit agrees with it
  bool deduplicate = false;                   // passes over records that its durable store has seen
  std::optional<FailSpec> fail;
  std::optional<SlowSpec> slow;
  OnError on_error;
  std::optional<WorkersSpec> workers;
  std::optional<std::string> schema;  // Avro, as JSON
  std::optional<OutputSpec> output;

  // Whether it commits its offsets in the transactions of its output.
  [[nodiscard]] bool is_transactional() const { return output && output->settings.has_value("transactional.id"); }
  // Of a share consumer: as its settings state, or else if it has to tell one record's fate from another's.
  [[nodiscard]] bool acknowledges_explicitly() const {
    if (settings.is_stated("share.acknowledgement.mode"))
      return settings.text("share.acknowledgement.mode") == "explicit";
    return on_error.action != OnError::Action::stop || commit == CommitMode::after_record;
  }
  bool operator==(const ConsumerSpec&) const = default;
};

// Copies topics from `cluster` to the topics of the same name in `to`. `settings` are its consumer's.
struct MirrorSpec : ClientSpec {
  std::string to;
  std::vector<std::string> topics;  // without a cluster
  bool transactional = false;       // keeps its position in the target cluster, in the transaction that copies
  protocol::Settings producer_settings{protocol::Scope::producer};
  std::optional<clients::TranslationConfig> sync_offsets{};

  bool operator==(const MirrorSpec&) const = default;
};

// Record ids for a program's standard input, one a line.
struct InputSpec {
  int64_t count = 100;
  sim::Duration every = std::chrono::milliseconds{10};
  int64_t size = 0;  // an id is padded with spaces to this many bytes

  bool operator==(const InputSpec&) const = default;
};

// A real program, run as a host. It has its own Kafka settings, so `settings` and `rules` mean nothing.
struct ProgramSpec : ClientSpec {
  enum class Restart : uint8_t { never, on_failure, always };

  std::vector<std::string> run;
  std::vector<std::pair<std::string, std::string>> env;
  std::string folder;  // absolute; what the paths in `run` are relative to
  std::optional<InputSpec> input;
  std::string group;                // empty if it consumes nothing
  std::vector<std::string> topics;  // what its group must read; empty: what the group subscribes to
  std::string output;               // the topic to which it writes what it has processed; empty: standard output
  sim::Duration watchdog = std::chrono::seconds{10};  // real time that it may take without a call that Klamm sees
  Restart restart = Restart::never;
  std::optional<int32_t> instances;  // hosts NAME-1, NAME-2, ...; none: one host, NAME
  std::vector<std::string> names;    // further host names, in lower case
  std::string user = "app";          // only what the program is told
  int stop_signal = SIGTERM;

  [[nodiscard]] std::vector<std::string> host_names() const;
  bool operator==(const ProgramSpec&) const = default;
};

// A host that runs a function of a C++ test. No file can declare one, and the clients on it are not known beforehand.
struct TestHostSpec {
  std::string name;
  bool is_service = false;  // it runs until it is stopped, and so is taken to consume and to produce

  bool operator==(const TestHostSpec&) const = default;
};

}  // namespace klamm::scenarios
