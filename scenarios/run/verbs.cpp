// The verbs: a function for each, and at the end the table.
//
// A new verb takes one row there and one function here. The reader, the writer, the JSON Schema, the fuzzer, `serve`
// and the C++ API learn of it from its row.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/file/shapes.h"
#include "scenarios/run/faults.h"
#include "scenarios/run/upgrade.h"
#include "sim/disk.h"
#include "sim/events.h"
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

void isolate(const StepContext& context) { context.network().isolate(context.host->id()); }
void reject(const StepContext& context) { context.network().reject(context.host->id()); }
void heal(const StepContext& context) { context.network().heal(context.host->id()); }
void intercept(const StepContext& context) { context.faults.arm_interception(context.step); }
void disarm(const StepContext& context) { context.faults.disarm_interception(context.step); }

void slow(const StepContext& context) {
  const auto& link = context.arguments<SlowLink>();
  context.network().slow(context.host->id(), {link.latency, link.jitter, link.loss, link.bandwidth.value_or(0)});
}

void drop_idle(const StepContext& context) {
  context.network().drop_idle(context.host->id(), context.arguments<sim::Duration>());
}
void keep_idle(const StepContext& context) { context.network().keep_idle(context.host->id()); }

template <NetworkFault fault>
void end(const StepContext& context) {
  context.network().undo(fault, context.host->id());
}

enum class Ways : uint8_t { one, both };

template <Ways ways>
void block(const StepContext& context) {
  for (const sim::Host* other : context.others) {
    context.network().block(context.host->id(), other->id());
    if (ways == Ways::both) context.network().block(other->id(), context.host->id());
  }
}

template <Ways ways>
void unblock(const StepContext& context) {
  for (const sim::Host* other : context.others) {
    context.network().undo(NetworkFault::block, context.host->id(), other->id());
    if (ways == Ways::both) context.network().undo(NetworkFault::block, other->id(), context.host->id());
  }
}

// Processes and clocks.

void stop(const StepContext& context) {
  context.topology.announce_ending(*context.host, sim::Ending::stopped, context.step);
  context.host->request_stop();
}

void kill(const StepContext& context) {
  context.topology.announce_ending(*context.host, sim::Ending::killed, context.step);
  context.host->kill();
}

void power_off(const StepContext& context) {
  context.topology.announce_ending(*context.host, sim::Ending::powered_off, context.step);
  context.host->power_off();
}

void start(const StepContext& context) { context.simulation.restart(*context.host); }
void pause(const StepContext& context) { context.host->pause(); }
void resume(const StepContext& context) { context.host->resume(); }
void skew_clock(const StepContext& context) { context.host->skew_clock(context.arguments<sim::Duration>()); }
void unskew_clock(const StepContext& context) { context.host->skew_clock(-context.arguments<sim::Duration>()); }

// Whoever else the target takes in is found by name, so nobody would notice.
void readdress(const StepContext& context) {
  if (context.topology.cluster_of_broker(*context.host)) context.network().readdress(context.host->id());
}

// An application that had already finished has nothing to come back to.
void restart(const StepContext& context) {
  if (context.was_running || context.topology.cluster_of_broker(*context.host)) start(context);
}

void rolling_restart(const StepContext& context) {
  sim::Host& host = *context.host;
  world::Simulation& simulation = context.simulation;
  const bool is_member = simulation.history().shares_in_rebalances(host.id());
  stop(context);
  start(context);

  const world::Cluster* cluster = context.topology.cluster_of_broker(host);
  const sim::Name group = is_member ? context.topology.group_of(host.name()) : sim::Name::none;
  const auto is_back = [&simulation, &host, stopped = context.incarnation, cluster, group] {
    if (host.incarnation() == stopped) return false;
    if (cluster) return simulation.history().broker_is_in_sync(host.id());
    if (group != sim::Name::none) return !host.running() || simulation.history().group_is_stable(group);
    return std::ranges::all_of(simulation.clusters(),
                               [](const world::Cluster& each) { return each.active_controller() != nullptr; });
  };
  simulation.agenda().when(world::once_per_event(simulation.world(), is_back), [context] {
    const world::Hosts& rest = context.others;
    if (rest.empty() || !context.faults.within_limit({rest.front()}, context.step.max_down)) return;
    rolling_restart({context.faults,
                     context.topology,
                     context.simulation,
                     context.step,
                     rest.front(),
                     {rest.begin() + 1, rest.end()}});
  });
}

void skip(const StepContext& context) {
  context.simulation.history().note("time skips ahead by " + span_text(context.step.skipped()));
  if (ServeHooks* hooks = context.topology.serve_hooks()) return hooks->skip(context.step.skipped());
  context.simulation.agenda().skip_until(context.simulation.world().now() + context.step.skipped());
}

// Disks.

[[noreturn]] void miss_disk(const StepContext& context) {
  throw StepFailure{fmt::format("{} has no such disk or log just then", context.host->name())};
}

std::vector<sim::Disk*> disks_of(const StepContext& context) {
  const std::string& dir = context.arguments<DiskFault>().dir;
  std::vector<sim::Disk*> disks;
  for (const auto& disk : context.host->disks()) {
    if (dir.empty() || disk->name() == dir) disks.push_back(&*disk);
  }
  if (disks.empty()) miss_disk(context);
  return disks;
}

void fill_disk(const StepContext& context) { std::ranges::for_each(disks_of(context), &sim::Disk::fill); }
void fail_disk(const StepContext& context) { std::ranges::for_each(disks_of(context), &sim::Disk::fail); }

void slow_disk(const StepContext& context) {
  for (sim::Disk* disk : disks_of(context)) disk->slow(context.arguments<DiskFault>().latency);
}

// It keeps what it has stored, though `all` takes it in.
bool hits_object_store(const StepContext& context) {
  return std::ranges::count(context.simulation.history().object_stores(), context.host->id()) > 0;
}

// No process outlives the loss of its files.
void wipe(const StepContext& context) {
  kill(context);
  if (!hits_object_store(context)) std::ranges::for_each(disks_of(context), &sim::Disk::wipe);
}

void corrupt(const StepContext& context) {
  if (hits_object_store(context)) return;
  const std::optional<PartitionName>& partition = context.arguments<DiskFault>().partition;
  const std::string prefix = partition ? std::string{without_cluster(partition->text())} + "/" : "";
  if (std::ranges::none_of(disks_of(context), [&](sim::Disk* disk) { return disk->corrupt(prefix, ".log"); }))
    miss_disk(context);
}

void repair_disks(const StepContext& context) {
  context.simulation.repair_disks(*context.host, context.arguments<DiskFault>().dir);
  // One that was started meanwhile has met the fault too.
  if (context.was_running || context.host->incarnation() != context.incarnation) start(context);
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
void administer(const StepContext& context, std::string_view cluster, const std::string& story,
                world::Cluster::AdminJob job, std::string_view if_group_runs = {}) {
  if (!story.empty()) context.simulation.history().note("the administrator " + story);
  context.simulation.cluster(cluster).administer([context, job = std::move(job), if_group_runs](Admin& admin) {
    try {
      job(admin);
    } catch (const clients::ClientError& error) {
      context.simulation.history().note(fmt::format("the administrator is refused with {}", error.name()));
      context.faults.count_as_refused(context.step);
      context.on_refusal(fmt::format("{}{}", error.what(), error.name() == "UNKNOWN_MEMBER_ID" ? if_group_runs : ""));
    }
  });
}

void add_partitions(const StepContext& context) {
  const auto& more = context.arguments<AddPartitions>();
  administer(context, cluster_of(more.topic), fmt::format("grows {} to {} partitions", more.topic, more.to),
             [&more](Admin& admin) { admin.add_partitions(on_wire(more.topic), more.to); });
}

void create_topic(const StepContext& context) {
  const auto& topic = context.arguments<TopicSpec>();
  administer(context, cluster_of(topic.name), "creates " + topic.name,
             [&topic](Admin& admin) { admin.create_topics({new_topic(topic)}); });
}

void delete_topic(const StepContext& context) {
  const auto& of = context.arguments<OfTopic>();
  administer(context, of.cluster, "deletes " + of.topic,
             [&of](Admin& admin) { admin.delete_topic(on_wire(of.topic)); });
}

void delete_records(const StepContext& context) {
  const auto& cut = context.arguments<DeleteRecords>();
  administer(context, cut.of.cluster, "deletes records of " + text_of(cut.of), [&cut](Admin& admin) {
    const std::optional<Offset> before = cut.before ? std::optional{Offset::of(*cut.before)} : std::nullopt;
    for (const TopicPartition& each : partitions_of(cut.of, admin)) admin.delete_records(each, before);
  });
}

void alter_config(const StepContext& context) {
  const auto& change = context.arguments<AlterConfig>();
  clients::ConfigChanges changes;
  std::vector<std::string_view> names;
  for (const auto& [name, value] : change.settings.stated()) changes.emplace(name, value);
  changes.insert(change.other_settings.begin(), change.other_settings.end());
  for (const std::string& name : change.unset) changes.emplace(name, std::nullopt);
  for (const auto& [name, value] : changes) names.push_back(name);
  const std::string whose = !change.group.empty()  ? "the group " + change.group
                            : change.topic.empty() ? "the brokers"
                                                   : change.topic;
  const std::string story = names.empty() ? fmt::format("changes no setting of {}", whose)
                                          : fmt::format("changes {} of {}", fmt::join(names, ", "), whose);
  administer(context, change.cluster, story, [changes, &change](Admin& admin) {
    if (!change.group.empty()) return admin.alter_group_config(on_wire(change.group), changes);
    if (change.topic.empty()) return admin.alter_cluster_config(changes);
    admin.alter_topic_config(on_wire(change.topic), changes);
  });
}

void set_features(const StepContext& context) {
  const auto& change = context.arguments<SetFeatures>();
  const world::Cluster& cluster = context.simulation.cluster(change.cluster);
  std::vector<std::string> levels;
  levels.reserve(change.levels.size());
  for (const auto& [name, level] : change.levels)
    levels.push_back(fmt::format("{} to {}", name, protocol::level_text(name, level)));
  context.faults.set_under_way(context.step, true);
  administer(context, change.cluster, fmt::format("sets {}", fmt::join(levels, ", ")),
             [&change, &cluster](Admin& admin) {
               std::vector<clients::FeatureUpdate> updates;
               updates.reserve(change.levels.size());
               for (const auto& [name, level] : change.levels)
                 updates.push_back({name, level, level < protocol::level_in(cluster.feature_levels(), name)});
               admin.update_features(updates);
             });
  context.simulation.agenda().when([&cluster] { return cluster.administrator_is_idle(); },
                                   [context] { context.faults.set_under_way(context.step, false); });
}

void reassign(const StepContext& context) {
  const auto& plan = context.arguments<Reassign>();
  const Reassign::Move& first = plan.moves.front();
  std::string story = fmt::format("reassigns {} partitions", plan.moves.size());
  if (plan.moves.size() == 1) {
    story = first.replicas.empty()
                ? fmt::format("moves {} on broker-{} to {}", first.partition.text(), first.broker, first.dir)
                : fmt::format("reassigns {} to brokers {}", first.partition.text(), fmt::join(first.replicas, ", "));
  }
  const world::Cluster& cluster = context.simulation.cluster(cluster_of(first.partition.topic));
  administer(context, cluster.name(), story, [&plan, &cluster](Admin& admin) {
    for (const Reassign::Move& move : plan.moves) {
      const TopicPartition partition{on_wire(move.partition.topic), PartitionIndex::of(move.partition.index)};
      if (move.replicas.empty()) {
        admin.move_to_directory(partition, protocol::NodeId::of(move.broker), cluster.path_of_directory(move.dir));
      } else {
        admin.reassign(partition, protocol::node_ids(move.replicas));
      }
    }
  });
}

void elect_preferred(const StepContext& context) {
  const auto& of = context.arguments<OfTopic>();
  administer(context, of.cluster, "asks for the preferred leaders of " + text_of(of),
             [&of](Admin& admin) { admin.elect_preferred(partitions_of(of, admin)); });
}

void add_broker(const StepContext& context) {
  const sim::Host& broker = context.simulation.cluster(context.arguments<AddBroker>().cluster).add_broker();
  context.simulation.history().note(broker.name() + " joins the cluster");
}

void reset_offsets(const StepContext& context) {
  const auto& reset = context.arguments<ResetOffsets>();
  const ConsumerSpec& consumer = *context.topology.scenario().find_consumer(reset.consumer);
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
        admin.set_group_offsets(group,
                                {{partition, given ? Offset::of(reset.offset) : admin.list_offset(partition, end)}});
      }
    }
  };
  administer(context, consumer.cluster, "resets the offsets of " + consumer.name, job,
             "; the group must be stopped first");
}

void list_offsets(const StepContext& context) {
  const auto& of = context.arguments<OfTopic>();
  administer(context, of.cluster, "", [&of, &history = context.simulation.history()](Admin& admin) {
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
    {"drop_idle", network, shapes::idle_limit, drop_idle, keep_idle, drawn_if_named,
     "Silently forgets idle connections"},
    {"stop", process, shapes::targets, stop, restart, drawn | needs_process | awaited, "A clean shutdown"},
    {"kill", process, shapes::targets, kill, restart, drawn | needs_process,
     "The process dies; the page cache survives"},
    {"power_off", process, shapes::targets, power_off, restart, drawn, "What was not synced is lost too"},
    {"start", process, shapes::targets, start, nullptr, no_fault | starts_host, "Starts what is down"},
    {"pause", process, shapes::targets, pause, resume, drawn | needs_process, "Freezes the process"},
    {"resume", process, shapes::targets, resume, nullptr, no_fault, "Ends a pause"},
    {"rolling_restart", process, shapes::targets, rolling_restart, nullptr, drawn | starts_host | in_turn,
     "Restarts one by one"},
    {"readdress", process, shapes::moving_brokers, readdress, nullptr, drawn_if_named,
     "New addresses for brokers, from their next start"},
    {"upgrade", process, shapes::upgrade, roll_upgrade, nullptr, drawn_if_named | in_turn,
     "Restarts brokers and controllers one by one, on another release"},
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
     "Changes a topic's or a group's settings, or the brokers' defaults for topics"},
    {"reassign", admin, shapes::moves, reassign, nullptr, drawn, "Moves replicas"},
    {"elect_preferred", admin, shapes::any_partitions, elect_preferred, nullptr, drawn,
     "Returns leadership to the first replica"},
    {"add_broker", admin, shapes::next_broker, add_broker, nullptr, {}, "Starts the cluster's next broker"},
    {"reset_offsets", admin, shapes::group_offsets, reset_offsets, nullptr, {}, "Commits other offsets for a group"},
    {"list_offsets", admin, shapes::topic_or_partition, list_offsets, nullptr, drawn_if_named | no_fault,
     "Asks for end offsets"},
    {"set_features", admin, shapes::feature_levels, set_features, nullptr, drawn_if_named, "Changes feature levels"},
};
// clang-format on

}  // namespace
}  // namespace verbs

std::span<const VerbRow> all_verbs() { return verbs::table; }

}  // namespace klamm::scenarios
