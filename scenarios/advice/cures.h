// The cures, by whom they concern. Each adds to the advice what the evidence calls for, which may be nothing.
#pragma once

#include <initializer_list>
#include <optional>

#include "check/explain/measures.h"
#include "scenarios/advice/advice_builder.h"

namespace klamm::scenarios {

using check::Evidence;

// faults.cpp: what the run's faults ask of a cure

// From `from` until the faults on the brokers and on `client` that follow one another from then on are over, and a
// little more. None if one of them ends only with the run.
std::optional<sim::Duration> time_to_outlast(const AdviceBuilder& advice, sim::Instant from, sim::Instant to,
                                             sim::HostId client);
// The brokers of the partition that had such a fault in that time.
int64_t replicas_hit(const AdviceBuilder& advice, const Postmortem::Partition& partition, sim::Instant from,
                     sim::Instant to, bool (*counts)(check::FaultKind));
// Whether a step of one of these verbs aims at one of these kinds of target, however many hosts that makes.
bool aims_at(const Scenario& scenario, std::initializer_list<Verb> verbs, std::initializer_list<Target::Kind> kinds);
// The run's length and every move of a clock: the oldest that anything in it can seem.
sim::Duration greatest_age(const AdviceBuilder& advice);
// In milliseconds, rounded up to a figure that a person would choose.
int64_t round_millis(sim::Duration span);
void separate_faults(AdviceBuilder& advice, const check::Fault& first, const check::Fault& second);
void start_again(AdviceBuilder& advice, const Configurable& client, check::FaultId ending);
void stop_around_deletion(AdviceBuilder& advice, Configurable& consumer, const std::string& topic);
void start_with_all_partitions(AdviceBuilder& advice, const Postmortem::Partition& partition);

// mirroring.cpp

// For a group that repeats its work in the cluster to which it has moved.
void translate_sooner(AdviceBuilder& advice, const Postmortem::Reader& reader, const Evidence& evidence);

// releases.cpp

// To the first later release with the rule. `client` is upgraded too where the rule is one of clients.
void upgrade_for(AdviceBuilder& advice, protocol::Rule rule, std::string_view cluster, Configurable* client);

// storing.cpp

void keep_acked(AdviceBuilder& advice, const Evidence& evidence);
// So that the partition takes writes with that many of its brokers down.
void outlive_brokers(AdviceBuilder& advice, const Postmortem::Partition& partition, int64_t down);
void keep_controllers(AdviceBuilder& advice, std::string_view cluster);
void make_disk_room(AdviceBuilder& advice, sim::HostId broker);
void retain_longer(AdviceBuilder& advice, const Evidence& evidence);
void outwait_store(AdviceBuilder& advice, check::PartitionId id);
void keep_tombstones(AdviceBuilder& advice, const Evidence& evidence);
void add_partitions(AdviceBuilder& advice, const std::string& topic, int64_t count);

// racks.cpp

// For a partition that lost several replicas at one stroke in that time. Returns whether it has found a cure.
bool spread_replicas(AdviceBuilder& advice, const Postmortem::Partition& partition, sim::Instant from, sim::Instant to);
// Likewise for a quorum that the loss of one rack ends.
bool spread_controllers(AdviceBuilder& advice, std::string_view cluster);
void outrun_follower(AdviceBuilder& advice, Configurable& consumer, const check::Explanation& explanation);

// dead_ends.cpp

// For the client whose connection led nowhere.
void leave_dead_end(AdviceBuilder& advice, Configurable& client, check::FaultId dead_end);

// producing.cpp

// The size of the largest record that the scenario's producers make, with room for its batch; 0 if none is known.
int64_t largest_batch(const Scenario& scenario);
// Raises a limit that is below `size` to the next power of two.
void make_room(AdviceBuilder& advice, Configurable& owner, std::string_view limit, int64_t size);
// So that a send that failed, or that nobody waited for, succeeds.
void get_through(AdviceBuilder& advice, check::SendId id);
// For a send that is to meet the faults that it has been spared so far.
void wait_out_faults(AdviceBuilder& advice, check::SendId id);
void outlive_process(AdviceBuilder& advice, const Evidence& evidence);
void enlarge_buffer(AdviceBuilder& advice, Configurable& producer);
void make_idempotent(AdviceBuilder& advice, Configurable& producer);
void write_once(AdviceBuilder& advice, const Evidence& evidence);
void hash_keys(AdviceBuilder& advice, Configurable& producer);
void give_keys(AdviceBuilder& advice, Configurable& producer, std::string_view deed);
void own_transactional_id(AdviceBuilder& advice, Configurable& producer);
void allow_transactions(AdviceBuilder& advice, Configurable& producer, Configurable& brokers, int64_t millis);
// For a producer that keeps each transaction open for longer than it may.
void outlast_hold(AdviceBuilder& advice, Configurable& producer, Configurable& brokers);
void time_transactions_out(AdviceBuilder& advice, Configurable& producer, sim::Duration after);

// consuming.cpp

Configurable& brokers_of(AdviceBuilder& advice, const Configurable& client);
Configurable& reader_in(AdviceBuilder& advice, const Evidence& evidence);
void get_past_failures(AdviceBuilder& advice, Configurable& consumer);
// How long it takes over every record of the run, which one poll may return.
sim::Duration work_of_all(const AdviceBuilder& advice, const ConsumerSpec& spec);
void commit_in_time(AdviceBuilder& advice, Configurable& consumer, Configurable& producer);
void commit_after_work(AdviceBuilder& advice, Configurable& consumer);
void make_repeats_harmless(AdviceBuilder& advice, Configurable& consumer);
void poll_in_time(AdviceBuilder& advice, Configurable& consumer);
void outlast_silence(AdviceBuilder& advice, Configurable& consumer);
void set_session(AdviceBuilder& advice, Configurable& consumer, int64_t millis);
void keep_offsets(AdviceBuilder& advice, const Configurable& consumer);
void fetch_whole_batches(AdviceBuilder& advice, Configurable& consumer);
void notice_new_partitions(AdviceBuilder& advice, Configurable& consumer);
void find_owner(AdviceBuilder& advice, Configurable& consumer, const Postmortem::Group& group);
void outwait_fetch(AdviceBuilder& advice, const Configurable& consumer);
void allow_time(AdviceBuilder& advice, const Configurable& consumer);
void own_instance_id(AdviceBuilder& advice, Configurable& consumer);
// Removes what made a process end itself.
void prevent_exit(AdviceBuilder& advice, check::FaultId fault);

// group_protocol.cpp

bool speaks_consumer_protocol(const Configurable& consumer);
// In milliseconds, under either protocol. None for a real client that sets its own.
std::optional<int64_t> session_of(AdviceBuilder& advice, const Configurable& consumer);
// These two are for the consumer protocol.
void set_group_session(AdviceBuilder& advice, const Configurable& consumer, int64_t millis);
void hand_over_sooner(AdviceBuilder& advice, const Configurable& consumer);
// So that one slow member does not hold up the others' partitions.
void rebalance_incrementally(AdviceBuilder& advice, const Postmortem::Group& group);
void allow_migration(AdviceBuilder& advice, const Configurable& consumer);
// For a share consumer, or one of the consumer protocol, whose brokers had that turned off.
void offer_protocol(AdviceBuilder& advice, const Configurable& consumer);

// queues.cpp

// False if the harm is not a share group's, or has the same cure as in a consumer group.
bool cure_in_queue(AdviceBuilder& advice, const check::Harm& harm);

// measures.cpp

void improve(AdviceBuilder& advice, const check::Explanation& explanation);

}  // namespace klamm::scenarios
