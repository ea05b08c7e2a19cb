#include "scenarios/run/administration.h"

#include <fmt/format.h>

namespace klamm::scenarios {
namespace {

using clients::Admin;
using protocol::TopicPartition;

struct Request {
  std::string cluster;
  std::string story;
  world::Cluster::AdminJob job;
};

std::string on_wire(std::string_view topic) { return std::string{without_cluster(topic)}; }
std::string cluster_name(std::string_view topic) { return std::string{cluster_of(topic)}; }

std::string text_of(const OfTopic& of) {
  if (of.topic.empty()) return "all partitions";
  return of.partition ? fmt::format("{}-{}", of.topic, *of.partition) : of.topic;
}

std::vector<TopicPartition> partitions_of(const OfTopic& of, Admin& admin) {
  if (of.topic.empty()) return {};
  if (of.partition) return {{on_wire(of.topic), *of.partition}};
  std::vector<TopicPartition> partitions(admin.describe_topic(on_wire(of.topic)).partitions.size());
  for (size_t index = 0; index < partitions.size(); ++index) {
    partitions[index] = {on_wire(of.topic), static_cast<int32_t>(index)};
  }
  return partitions;
}

Request alter_config(const AlterConfig& change) {
  clients::ConfigChanges changes;
  std::vector<std::string_view> names;
  for (const auto& [name, value] : change.settings.stated()) changes.emplace(name, value);
  for (const std::string& name : change.unset) changes.emplace(name, std::nullopt);
  for (const auto& [name, value] : changes) names.push_back(name);
  const std::string story =
      fmt::format("changes {} of {}", fmt::join(names, ", "), change.topic.empty() ? "the brokers" : change.topic);
  return {change.cluster, story, [changes, &change](Admin& admin) {
            if (change.topic.empty()) {
              admin.alter_cluster_config(changes);
            } else {
              admin.alter_topic_config(on_wire(change.topic), changes);
            }
          }};
}

Request reassign(const Reassign& plan) {
  const Reassign::Move& first = plan.moves.front();
  std::string story = fmt::format("reassigns {} partitions", plan.moves.size());
  if (plan.moves.size() == 1) {
    story = first.replicas.empty()
                ? fmt::format("moves {} on broker-{} to {}", first.partition.text(), first.broker, first.dir)
                : fmt::format("reassigns {} to brokers {}", first.partition.text(), fmt::join(first.replicas, ", "));
  }
  return {cluster_name(first.partition.topic), story, [&plan](Admin& admin) {
            for (const Reassign::Move& move : plan.moves) {
              const TopicPartition partition{on_wire(move.partition.topic), move.partition.index};
              if (move.replicas.empty()) {
                admin.move_to_directory(partition, move.broker, move.dir);
              } else {
                admin.reassign(partition, move.replicas);
              }
            }
          }};
}

Request reset_offsets(const ResetOffsets& reset, const Stage& stage) {
  const ConsumerSpec& consumer = *stage.scenario().find_consumer(reset.consumer);
  std::vector<OfTopic> subjects;
  subjects.reserve(consumer.topics.size() + consumer.assign.size());
  for (const std::string& topic : consumer.topics) subjects.push_back({.topic = topic});
  for (const PartitionName& each : consumer.assign) subjects.push_back({.topic = each.topic, .partition = each.index});
  if (reset.of) subjects = {*reset.of};
  return {consumer.cluster, "resets the offsets of " + consumer.name,
          [&reset, subjects, group = stage.group_id_of(consumer)](Admin& admin) {
            const auto end = reset.to == ResetOffsets::To::earliest ? Admin::earliest : Admin::latest;
            for (const OfTopic& subject : subjects) {
              for (const TopicPartition& partition : partitions_of(subject, admin)) {
                const bool given = reset.to == ResetOffsets::To::offset;
                admin.set_group_offset(group, partition, given ? reset.offset : admin.list_offset(partition, end));
              }
            }
          }};
}

Request about_topic(Verb verb, const OfTopic& of, check::History& history) {
  if (verb == Verb::delete_topic) {
    return {of.cluster, "deletes " + of.topic, [&of](Admin& admin) { admin.delete_topic(on_wire(of.topic)); }};
  }
  if (verb == Verb::elect_preferred) {
    return {of.cluster, "asks for the preferred leaders of " + text_of(of),
            [&of](Admin& admin) { admin.elect_preferred(partitions_of(of, admin)); }};
  }
  return {
      of.cluster, "", [&of, &history](Admin& admin) {
        std::vector<protocol::Offset> ends;
        for (const TopicPartition& each : partitions_of(of, admin))
          ends.push_back(admin.list_offset(each, Admin::latest));
        history.note(fmt::format("the administrator is told that {} ends at {}", text_of(of), fmt::join(ends, ", ")));
      }};
}

Request request_for(const Step& step, Stage& stage) {
  if (const auto* more = std::get_if<AddPartitions>(&step.arguments)) {
    return {cluster_name(more->topic), fmt::format("grows {} to {} partitions", more->topic, more->to),
            [more](Admin& admin) { admin.add_partitions(on_wire(more->topic), more->to); }};
  }
  if (const auto* topic = std::get_if<TopicSpec>(&step.arguments)) {
    return {cluster_name(topic->name), "creates " + topic->name,
            [topic](Admin& admin) { admin.create_topics({new_topic(*topic)}); }};
  }
  if (const auto* cut = std::get_if<DeleteRecords>(&step.arguments)) {
    return {cut->of.cluster, "deletes records of " + text_of(cut->of), [cut](Admin& admin) {
              for (const TopicPartition& each : partitions_of(cut->of, admin)) admin.delete_records(each, cut->before);
            }};
  }
  if (const auto* change = std::get_if<AlterConfig>(&step.arguments)) return alter_config(*change);
  if (const auto* plan = std::get_if<Reassign>(&step.arguments)) return reassign(*plan);
  if (const auto* reset = std::get_if<ResetOffsets>(&step.arguments)) return reset_offsets(*reset, stage);
  return about_topic(step.verb, std::get<OfTopic>(step.arguments), stage.simulation().history());
}

}  // namespace

bool is_administrative(Verb verb) { return verb >= Verb::add_partitions; }

void administer(const Step& step, Stage& stage, std::function<void(const std::string& cause)> on_failure) {
  world::Simulation& simulation = stage.simulation();
  if (const auto* addition = std::get_if<AddBroker>(&step.arguments)) {
    simulation.history().note(simulation.cluster(addition->cluster).add_broker().name() + " joins the cluster");
    return;
  }
  Request request = request_for(step, stage);
  if (!request.story.empty()) simulation.history().note("the administrator " + request.story);
  simulation.cluster(request.cluster)
      .administer([job = std::move(request.job), on_failure = std::move(on_failure), verb = step.verb,
                   &history = simulation.history()](Admin& admin) {
        try {
          job(admin);
        } catch (const clients::ClientError& error) {
          history.note(fmt::format("the administrator is refused with {}", error.name()));
          const bool group_runs = verb == Verb::reset_offsets && error.name() == "UNKNOWN_MEMBER_ID";
          on_failure(fmt::format("{}{}", error.what(), group_runs ? "; the group must be stopped first" : ""));
        }
      });
}

}  // namespace klamm::scenarios
