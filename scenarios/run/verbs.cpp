// The verbs: a function for each, and at the end the table.
//
// A new verb takes one row there and one function here. The reader, the writer, the JSON Schema, the fuzzer, `serve`
// and the C++ API learn of it from its row.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/file/shapes.h"
#include "scenarios/run/faults.h"
#include "sim/disk.h"
#include "sim/text/figures.h"

namespace klamm::scenarios {
namespace verbs {
namespace {

using clients::Admin;
using protocol::Offset;
using protocol::PartitionIndex;
using protocol::TopicPartition;
using sim::NetworkFault;

// The network.

void isolate(const Act& act) { act.network().isolate(act.host->id()); }
void reject(const Act& act) { act.network().reject(act.host->id()); }
void heal(const Act& act) { act.network().heal(act.host->id()); }
void intercept(const Act& act) { act.faults.arm_interception(act.step); }
void disarm(const Act& act) { act.faults.disarm_interception(act.step); }

void slow(const Act& act) {
  const auto& link = act.arguments<SlowLink>();
  act.network().slow(act.host->id(), {link.latency, link.jitter, link.loss, link.bandwidth.value_or(0)});
}

template <NetworkFault fault>
void end(const Act& act) {
  act.network().undo(fault, act.host->id());
}

enum class Ways : uint8_t { one, both };

template <Ways ways>
void block(const Act& act) {
  for (const sim::Host* other : act.others) {
    act.network().block(act.host->id(), other->id());
    if (ways == Ways::both) act.network().block(other->id(), act.host->id());
  }
}

template <Ways ways>
void unblock(const Act& act) {
  for (const sim::Host* other : act.others) {
    act.network().undo(NetworkFault::block, act.host->id(), other->id());
    if (ways == Ways::both) act.network().undo(NetworkFault::block, other->id(), act.host->id());
  }
}

// Processes and clocks.

void stop(const Act& act) { act.host->request_stop(); }
void kill(const Act& act) { act.host->kill(); }
void power_off(const Act& act) { act.host->power_off(); }
void start(const Act& act) { act.simulation.restart(*act.host); }
void pause(const Act& act) { act.host->pause(); }
void resume(const Act& act) { act.host->resume(); }
void skew_clock(const Act& act) { act.host->skew_clock(act.arguments<sim::Duration>()); }
void unskew_clock(const Act& act) { act.host->skew_clock(-act.arguments<sim::Duration>()); }

// An application that had already finished has nothing to come back to.
void restart(const Act& act) {
  if (act.was_running || act.stage.cluster_of_broker(*act.host)) start(act);
}

void rolling_restart(const Act& act) {
  sim::Host& host = *act.host;
  world::Simulation& simulation = act.simulation;
  const bool is_member = simulation.history().shares_in_rebalances(host.id());
  stop(act);
  start(act);

  const world::Cluster* cluster = act.stage.cluster_of_broker(host);
  const sim::Name group = is_member ? act.stage.group_of(host.name()) : sim::Name::none;
  const auto is_back = [&simulation, &host, stopped = act.incarnation, cluster, group] {
    if (host.incarnation() == stopped) return false;
    if (cluster) return simulation.history().broker_is_in_sync(host.id());
    if (group != sim::Name::none) return !host.running() || simulation.history().group_is_stable(group);
    return std::ranges::all_of(simulation.clusters(),
                               [](const world::Cluster& each) { return each.active_controller() != nullptr; });
  };
  simulation.agenda().when(world::once_per_event(simulation.world(), is_back), [act] {
    const world::Hosts& rest = act.others;
    if (rest.empty() || !act.faults.within_limit({rest.front()}, act.step.max_down)) return;
    rolling_restart({act.faults, act.stage, act.simulation, act.step, rest.front(), {rest.begin() + 1, rest.end()}});
  });
}

void skip(const Act& act) {
  act.simulation.history().note("time skips ahead by " + span_text(act.step.skipped()));
  if (Outside* outside = act.stage.outside()) return outside->skip(act.step.skipped());
  act.simulation.agenda().skip_until(act.simulation.world().now() + act.step.skipped());
}

// Disks.

[[noreturn]] void miss_disk(const Act& act) {
  throw StepFailure{fmt::format("{} has no such disk or log just then", act.host->name())};
}

std::vector<sim::Disk*> disks_of(const Act& act) {
  const std::string& dir = act.arguments<DiskFault>().dir;
  std::vector<sim::Disk*> disks;
  for (const auto& disk : act.host->disks()) {
    if (dir.empty() || disk->name() == dir) disks.push_back(&*disk);
  }
  if (disks.empty()) miss_disk(act);
  return disks;
}

void fill_disk(const Act& act) { std::ranges::for_each(disks_of(act), &sim::Disk::fill); }
void fail_disk(const Act& act) { std::ranges::for_each(disks_of(act), &sim::Disk::fail); }

void slow_disk(const Act& act) {
  for (sim::Disk* disk : disks_of(act)) disk->slow(act.arguments<DiskFault>().latency);
}

// No process outlives the loss of its files.
void wipe(const Act& act) {
  kill(act);
  std::ranges::for_each(disks_of(act), &sim::Disk::wipe);
}

void corrupt(const Act& act) {
  const std::optional<PartitionName>& partition = act.arguments<DiskFault>().partition;
  const std::string prefix = partition ? std::string{without_cluster(partition->text())} + "/" : "";
  if (std::ranges::none_of(disks_of(act), [&](sim::Disk* disk) { return disk->corrupt(prefix, ".log"); }))
    miss_disk(act);
}

void repair_disks(const Act& act) {
  act.simulation.repair_disks(*act.host, act.arguments<DiskFault>().dir);
  // One that was started meanwhile has met the fault too.
  if (act.was_running || act.host->incarnation() != act.incarnation) start(act);
}

// The administrator.

std::string on_wire(std::string_view topic) { return std::string{without_cluster(topic)}; }

std::string text_of(const OfTopic& of) {
  if (of.topic.empty()) return "all partitions";
  return of.partition ? fmt::format("{}-{}", of.topic, *of.partition) : of.topic;
}

std::vector<TopicPartition> partitions_of(const OfTopic& of, Admin& admin) {
  if (of.topic.empty()) return {};
  if (of.partition) return {{on_wire(of.topic), PartitionIndex::of(*of.partition)}};
  std::vector<TopicPartition> partitions(admin.describe_topic(on_wire(of.topic)).partitions.size());
  for (size_t index = 0; index < partitions.size(); ++index) {
    partitions[index] = {on_wire(of.topic), PartitionIndex::of(index)};
  }
  return partitions;
}

// Hands the job to the cluster's administrator.
void administer(const Act& act, std::string_view cluster, const std::string& story, world::Cluster::AdminJob job,
                std::string_view if_group_runs = {}) {
  if (!story.empty()) act.simulation.history().note("the administrator " + story);
  act.simulation.cluster(cluster).administer([act, job = std::move(job), if_group_runs](Admin& admin) {
    try {
      job(admin);
    } catch (const clients::ClientError& error) {
      act.simulation.history().note(fmt::format("the administrator is refused with {}", error.name()));
      act.faults.count_as_refused(act.step);
      act.on_refusal(fmt::format("{}{}", error.what(), error.name() == "UNKNOWN_MEMBER_ID" ? if_group_runs : ""));
    }
  });
}

void add_partitions(const Act& act) {
  const auto& more = act.arguments<AddPartitions>();
  administer(act, cluster_of(more.topic), fmt::format("grows {} to {} partitions", more.topic, more.to),
             [&more](Admin& admin) { admin.add_partitions(on_wire(more.topic), more.to); });
}

void create_topic(const Act& act) {
  const auto& topic = act.arguments<TopicSpec>();
  administer(act, cluster_of(topic.name), "creates " + topic.name,
             [&topic](Admin& admin) { admin.create_topics({new_topic(topic)}); });
}

void delete_topic(const Act& act) {
  const auto& of = act.arguments<OfTopic>();
  administer(act, of.cluster, "deletes " + of.topic, [&of](Admin& admin) { admin.delete_topic(on_wire(of.topic)); });
}

void delete_records(const Act& act) {
  const auto& cut = act.arguments<DeleteRecords>();
  administer(act, cut.of.cluster, "deletes records of " + text_of(cut.of), [&cut](Admin& admin) {
    const std::optional<Offset> before = cut.before ? std::optional{Offset::of(*cut.before)} : std::nullopt;
    for (const TopicPartition& each : partitions_of(cut.of, admin)) admin.delete_records(each, before);
  });
}

void alter_config(const Act& act) {
  const auto& change = act.arguments<AlterConfig>();
  clients::ConfigChanges changes;
  std::vector<std::string_view> names;
  for (const auto& [name, value] : change.settings.stated()) changes.emplace(name, value);
  for (const std::string& name : change.unset) changes.emplace(name, std::nullopt);
  for (const auto& [name, value] : changes) names.push_back(name);
  const std::string story =
      fmt::format("changes {} of {}", fmt::join(names, ", "), change.topic.empty() ? "the brokers" : change.topic);
  administer(act, change.cluster, story, [changes, &change](Admin& admin) {
    if (change.topic.empty()) return admin.alter_cluster_config(changes);
    admin.alter_topic_config(on_wire(change.topic), changes);
  });
}

void reassign(const Act& act) {
  const auto& plan = act.arguments<Reassign>();
  const Reassign::Move& first = plan.moves.front();
  std::string story = fmt::format("reassigns {} partitions", plan.moves.size());
  if (plan.moves.size() == 1) {
    story = first.replicas.empty()
                ? fmt::format("moves {} on broker-{} to {}", first.partition.text(), first.broker, first.dir)
                : fmt::format("reassigns {} to brokers {}", first.partition.text(), fmt::join(first.replicas, ", "));
  }
  administer(act, cluster_of(first.partition.topic), story, [&plan](Admin& admin) {
    for (const Reassign::Move& move : plan.moves) {
      const TopicPartition partition{on_wire(move.partition.topic), PartitionIndex::of(move.partition.index)};
      if (move.replicas.empty()) {
        admin.move_to_directory(partition, protocol::NodeId::of(move.broker), move.dir);
      } else {
        admin.reassign(partition, protocol::node_ids(move.replicas));
      }
    }
  });
}

void elect_preferred(const Act& act) {
  const auto& of = act.arguments<OfTopic>();
  administer(act, of.cluster, "asks for the preferred leaders of " + text_of(of),
             [&of](Admin& admin) { admin.elect_preferred(partitions_of(of, admin)); });
}

void add_broker(const Act& act) {
  const sim::Host& broker = act.simulation.cluster(act.arguments<AddBroker>().cluster).add_broker();
  act.simulation.history().note(broker.name() + " joins the cluster");
}

void reset_offsets(const Act& act) {
  const auto& reset = act.arguments<ResetOffsets>();
  const ConsumerSpec& consumer = *act.stage.scenario().find_consumer(reset.consumer);
  std::vector<OfTopic> subjects;
  subjects.reserve(consumer.topics.size() + consumer.assign.size());
  for (const std::string& topic : consumer.topics) subjects.push_back({.topic = topic});
  for (const PartitionName& each : consumer.assign) subjects.push_back({.topic = each.topic, .partition = each.index});
  if (reset.of) subjects = {*reset.of};
  const auto job = [&reset, subjects, group = consumer.group_id()](Admin& admin) {
    const auto end = reset.to == ResetOffsets::To::earliest ? Admin::earliest : Admin::latest;
    for (const OfTopic& subject : subjects) {
      for (const TopicPartition& partition : partitions_of(subject, admin)) {
        const bool given = reset.to == ResetOffsets::To::offset;
        admin.set_group_offset(group, partition, given ? Offset::of(reset.offset) : admin.list_offset(partition, end));
      }
    }
  };
  administer(act, consumer.cluster, "resets the offsets of " + consumer.name, job, "; the group must be stopped first");
}

void list_offsets(const Act& act) {
  const auto& of = act.arguments<OfTopic>();
  administer(act, of.cluster, "", [&of, &history = act.simulation.history()](Admin& admin) {
    std::vector<Offset> ends;
    for (const TopicPartition& each : partitions_of(of, admin)) ends.push_back(admin.list_offset(each, Admin::latest));
    history.note(fmt::format("the administrator is told that {} ends at {}", text_of(of), fmt::join(ends, ", ")));
  });
}

using enum VerbRow::Class;
using enum VerbRow::Trait;

// What a seed draws depends on the order of the rows. Those that are drawn only if named break what most scenarios
// expect, or are no faults.
// clang-format off
constexpr VerbRow table[] = {
    // name, class, shape, function, undo, traits, help
    {"isolate", network, shapes::targets, isolate, end<NetworkFault::isolate>, drawn, "Silence both ways"},
    {"reject", network, shapes::targets, reject, end<NetworkFault::reject>, drawn,
     "Resets connections, and refuses new ones"},
    {"partition", network, shapes::sides, block<Ways::both>, unblock<Ways::both>, drawn, "Silence between two sides"},
    {"block", network, shapes::direction, block<Ways::one>, unblock<Ways::one>, drawn, "Silence in one direction"},
    {"slow", network, shapes::slow_link, slow, end<NetworkFault::slow>, drawn, "Slows a host's links"},
    {"heal", network, shapes::targets, heal, nullptr, no_fault, "Ends network faults"},
    {"intercept", network, shapes::intercept, intercept, disarm, drawn, "Interferes with a request"},
    {"stop", process, shapes::targets, stop, restart, drawn | needs_process | awaited, "A clean shutdown"},
    {"kill", process, shapes::targets, kill, restart, drawn | needs_process,
     "The process dies; the page cache survives"},
    {"power_off", process, shapes::targets, power_off, restart, drawn, "What was not synced is lost too"},
    {"start", process, shapes::targets, start, nullptr, no_fault | starts_host, "Starts what is down"},
    {"pause", process, shapes::targets, pause, resume, drawn | needs_process, "Freezes the process"},
    {"resume", process, shapes::targets, resume, nullptr, no_fault, "Ends a pause"},
    {"rolling_restart", process, shapes::targets, rolling_restart, nullptr, drawn | starts_host | in_turn,
     "Restarts one by one"},
    {"wipe", disk, shapes::disk, wipe, restart, drawn, "Kills the process and empties its disks"},
    {"corrupt", disk, shapes::corruption, corrupt, nullptr, drawn_if_named, "Damages a segment file"},
    {"fill_disk", disk, shapes::disk, fill_disk, repair_disks, drawn, "Writes find no space"},
    {"fail_disk", disk, shapes::disk, fail_disk, repair_disks, drawn, "The disk gives errors"},
    {"slow_disk", disk, shapes::slow_disk, slow_disk, repair_disks, drawn, "Slows the disk"},
    {"skew_clock", process, shapes::clock_skew, skew_clock, unskew_clock, drawn, "Moves a host's calendar"},
    {"skip", time, shapes::duration, skip, nullptr, drawn_if_named, "Lets a long quiet time pass cheaply"},
    {"add_partitions", admin, shapes::more_partitions, add_partitions, nullptr, drawn_if_named, "Grows a topic"},
    {"create_topic", admin, shapes::new_topic, create_topic, nullptr, no_fault, "Creates a topic"},
    {"delete_topic", admin, shapes::topic, delete_topic, nullptr, {}, "Deletes a topic"},
    {"delete_records", admin, shapes::log_start, delete_records, nullptr, {}, "Moves the log start"},
    {"alter_config", admin, shapes::config_change, alter_config, nullptr, {},
     "Changes a topic's settings, or the brokers' defaults for topics"},
    {"reassign", admin, shapes::moves, reassign, nullptr, drawn, "Moves replicas"},
    {"elect_preferred", admin, shapes::any_partitions, elect_preferred, nullptr, drawn,
     "Returns leadership to the first replica"},
    {"add_broker", admin, shapes::next_broker, add_broker, nullptr, {}, "Starts the cluster's next broker"},
    {"reset_offsets", admin, shapes::group_offsets, reset_offsets, nullptr, {}, "Commits other offsets for a group"},
    {"list_offsets", admin, shapes::topic_or_partition, list_offsets, nullptr, drawn_if_named | no_fault,
     "Asks for end offsets"},
};
// clang-format on

}  // namespace
}  // namespace verbs

std::span<const VerbRow> all_verbs() { return verbs::table; }

}  // namespace klamm::scenarios
