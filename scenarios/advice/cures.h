// The cures, by whom they concern. Each adds to the remedy what the evidence calls for, which may be nothing.
#pragma once

#include <initializer_list>
#include <optional>

#include "check/explain/measures.h"
#include "scenarios/advice/remedy.h"

namespace klamm::scenarios {

using check::Evidence;

// faults.cpp: what the run's faults ask of a cure

// From `from` until the faults on the brokers and on `client` that follow one another from then on are over, and a
// little more. None if one of them ends only with the run.
std::optional<sim::Duration> time_to_outlast(const Remedy& remedy, sim::Instant from, sim::Instant to,
                                             sim::HostId client);
// The brokers of the partition that had such trouble in that time.
int64_t replicas_hit(const Remedy& remedy, const check::PartitionFacts& partition, sim::Instant from, sim::Instant to,
                     bool (*counts)(check::Trouble));
// Whether a step of one of these verbs aims at one of these kinds of target, however many hosts that makes.
bool aims_at(const Scenario& scenario, std::initializer_list<Verb> verbs, std::initializer_list<Target::Kind> kinds);
// The run's length and every move of a clock: the oldest that anything in it can seem.
sim::Duration greatest_age(const Remedy& remedy);
// In milliseconds, rounded up to a figure that a person would choose.
int64_t round_millis(sim::Duration span);
void separate_faults(Remedy& remedy, const check::Fault& first, const check::Fault& second);
void start_again(Remedy& remedy, const Configurable& client, check::FaultId ending);
void stop_around_deletion(Remedy& remedy, Configurable& consumer, const std::string& topic);
void start_with_all_partitions(Remedy& remedy, const check::PartitionFacts& partition);

// releases.cpp

// To the first later release with the rule. `client` is upgraded too where the rule is one of clients.
void upgrade_for(Remedy& remedy, protocol::Rule rule, std::string_view cluster, Configurable* client);

// storing.cpp

void keep_acked(Remedy& remedy, const Evidence& evidence);
// So that the partition takes writes with that many of its brokers down.
void outlive_brokers(Remedy& remedy, const check::PartitionFacts& partition, int64_t down);
void keep_controllers(Remedy& remedy, std::string_view cluster);
void make_disk_room(Remedy& remedy, const Evidence& evidence);
void retain_longer(Remedy& remedy, const Evidence& evidence);
void keep_tombstones(Remedy& remedy, const Evidence& evidence);
void add_partitions(Remedy& remedy, sim::Name topic, int64_t count);

// producing.cpp

// The size of the largest record that the scenario's producers make, with room for its batch; 0 if none is known.
int64_t largest_batch(const Scenario& scenario);
// So that a send that failed, or that nobody waited for, succeeds.
void get_through(Remedy& remedy, check::SendId id);
// For a send that is to meet the faults that it has been spared so far.
void wait_out_faults(Remedy& remedy, check::SendId id);
void outlive_process(Remedy& remedy, const Evidence& evidence);
void enlarge_buffer(Remedy& remedy, Configurable& producer);
void make_idempotent(Remedy& remedy, Configurable& producer);
void write_once(Remedy& remedy, const Evidence& evidence);
void hash_keys(Remedy& remedy, Configurable& producer);
void give_keys(Remedy& remedy, Configurable& producer, std::string_view deed);
void own_transactional_id(Remedy& remedy, Configurable& producer);
// For a producer that keeps each transaction open for longer than it may.
void outlast_hold(Remedy& remedy, Configurable& producer, Configurable& brokers);
void time_transactions_out(Remedy& remedy, Configurable& producer, sim::Duration after);

// consuming.cpp

Configurable& reader_in(Remedy& remedy, const Evidence& evidence);
void get_past_failures(Remedy& remedy, Configurable& consumer);
// How long it takes over every record of the run, which one poll may return.
sim::Duration work_of_all(const Remedy& remedy, const ConsumerSpec& spec);
void commit_in_time(Remedy& remedy, Configurable& consumer, Configurable& producer);
void commit_after_work(Remedy& remedy, Configurable& consumer);
void make_repeats_harmless(Remedy& remedy, Configurable& consumer);
void poll_in_time(Remedy& remedy, Configurable& consumer);
void outlast_silence(Remedy& remedy, Configurable& consumer);
void set_session(Remedy& remedy, Configurable& consumer, int64_t millis);
void keep_offsets(Remedy& remedy, const Configurable& consumer);
void fetch_whole_batches(Remedy& remedy, Configurable& consumer);
void notice_new_partitions(Remedy& remedy, Configurable& consumer);
void find_owner(Remedy& remedy, Configurable& consumer, const check::GroupFacts& group);
void outwait_fetch(Remedy& remedy, const Configurable& consumer);
void allow_time(Remedy& remedy, const Configurable& consumer);
void own_instance_id(Remedy& remedy, Configurable& consumer);
// Removes what made a process end itself.
void prevent_exit(Remedy& remedy, check::FaultId exit);

// measures.cpp

void improve(Remedy& remedy, const check::Account& account);

}  // namespace klamm::scenarios
