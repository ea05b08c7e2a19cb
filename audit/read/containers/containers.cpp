// Tells what each container runs, and which brokers and controllers are of one cluster.
#include "audit/read/containers/containers.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "audit/read/containers/programs.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Members = std::vector<const Server*>;

constexpr std::string_view decided_by_controller =
    "min.insync.replicas default.replication.factor unclean.leader.election.enable broker.session.timeout.ms";

// "kafka" of PLAINTEXT://kafka:9092, 1@kafka:9093 and kafka.svc:9092.
std::string host_of(std::string_view address) {
  address.remove_prefix(address.find("//") == std::string_view::npos ? address.find('@') + 1 : address.find("//") + 2);
  return std::string{address.substr(0, address.find_first_of(":,."))};
}

// What it has in common with the others of its cluster.
std::vector<std::string> bonds_of(const Server& server) {
  std::vector<std::string> bonds;
  for (const char* setting : {"controller.quorum.voters", "controller.quorum.bootstrap.servers", "zookeeper.connect"}) {
    const Line* line = find_line(server.settings, setting);
    const std::string_view list = line == nullptr ? std::string_view{} : line->value;
    const size_t root =
        std::min(list.find('/', list.find("//") == std::string_view::npos ? 0 : list.size()), list.size());
    const std::vector<std::string_view> members = split(list.substr(0, root), ',');
    for (const std::string_view member : members) {
      const bool is_itself = members.size() == 1 && server.alone.nodes.front().is_controller &&
                             is_listed(host_of(member), "localhost 127");
      std::string address{member.substr(member.find('@') + 1)};
      if (address.ends_with(":2181")) address.resize(address.size() - 5);
      bonds.push_back(is_itself ? server.alone.place.describe("") : address + std::string{list.substr(root)});
    }
  }
  // Clusters with quorums of their own often share an id that was copied from an example.
  for (const char* name : {"CLUSTER_ID", "KAFKA_CLUSTER_ID", "KAFKA_KRAFT_CLUSTER_ID"}) {
    const Line* id = find_line(server.started->startup.variables, name);
    if (id != nullptr && bonds.empty()) bonds.push_back("id " + id->value);
  }
  return bonds;
}

// Those that show no bond join the others, unless these are several clusters.
std::vector<Members> clusters_among(const std::vector<Server>& servers) {
  std::vector<size_t> leaders(servers.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](size_t index) {
    for (; leaders[index] != index; index = leaders[index]) leaders[index] = leaders[leaders[index]];
    return index;
  };
  std::map<std::string, size_t> holders;
  for (size_t i = 0; i < servers.size(); ++i) {
    std::vector<std::string> bonds = bonds_of(servers[i]);
    if (bonds.empty()) bonds.emplace_back();
    for (const std::string& bond : bonds) {
      const size_t other = leader_of(holders.emplace(bond, i).first->second);
      const size_t own = leader_of(i);
      leaders[std::max(own, other)] = std::min(own, other);
    }
  }
  std::map<size_t, Members> groups;
  for (size_t i = 0; i < servers.size(); ++i) groups[leader_of(i)].push_back(&servers[i]);
  if (groups.size() == 2 && holders.contains(""))
    return {mapped(servers, [](const Server& server) { return &server; })};
  return mapped(groups, [](const auto& group) { return group.second; });
}

// Of those settings, or of all.
void compare_servers(Statements& statements, const Server& first, const Server& other, std::string_view role,
                     std::string_view only) {
  const protocol::Settings defaults{protocol::Scope::broker, first.alone.kafka.value_or(protocol::default_release)};
  const auto in_effect = [](const Server& server) {
    Config config = server.alone.nodes.front().config;
    config.insert(server.alone.implied.begin(), server.alone.implied.end());
    return config;
  };
  const Config configs[] = {in_effect(first), in_effect(other)};
  const auto text_in = [&](const Config& config, const std::string& name) {
    return config.contains(name) ? config.at(name).text : std::string{defaults.exists(name) ? defaults.text(name) : ""};
  };
  for (const Config& config : configs) {
    for (const auto& [name, value] : config) {
      if ((!only.empty() && !is_listed(name, only)) || text_in(configs[0], name) == text_in(configs[1], name)) continue;
      const std::string cause = fmt::format("this {} differs from the first in {}", role, name);
      if (matters(name)) {
        statements.doubt(other.alone.place, fmt::format("{}, and Klamm gives all {}s the same settings", cause, role));
      } else {
        statements.warn(other.alone.place, cause + "; Klamm takes the first's");
      }
    }
  }
}

ClusterStatement cluster_of(Statements& statements, const Members& members) {
  const auto is_broker = [](const Server* server) { return server->alone.nodes.front().is_broker; };
  const auto broker = std::ranges::find_if(members, is_broker);
  const auto controller = std::ranges::find_if_not(members, is_broker);
  ClusterStatement cluster = (broker == members.end() ? members.front() : *broker)->alone;
  cluster.nodes.clear();
  cluster.has_more_brokers = broker == members.end();
  if (controller != members.end()) cluster.controller = (*controller)->alone.controller;
  int64_t brokers = 0;
  for (const Server* server : members) {
    const Container& container = *server->started->container;
    cluster.nodes.push_back(server->alone.nodes.front());
    if (controller != members.end() && cluster.nodes.back().is_controller)
      compare_servers(statements, **controller, *server, "controller", decided_by_controller);
    if (!is_broker(server)) continue;
    compare_servers(statements, **broker, *server, "broker", "");
    if (server->alone.kafka && cluster.kafka != server->alone.kafka)
      statements.warn(container.image.place, "this broker has another release than the first; Klamm takes the first's");
    brokers += container.copies.value_or(1);
    cluster.has_more_brokers = cluster.has_more_brokers || !container.copies;
    cluster.ephemeral = cluster.ephemeral || container.ephemeral;
    cluster.keys.insert(container.keys.begin(), container.keys.end());
  }
  if (std::ranges::count_if(members, is_broker) > 1) cluster.keys.erase("brokers");
  if (brokers > 0) cluster.brokers = static_cast<int32_t>(std::min<int64_t>(brokers, INT32_MAX));
  return cluster;
}

class Deployment {
 public:
  Deployment(Reading& reading, const std::vector<Container>& containers)
      : reading_(reading), statements_(reading.statements), marker_(reading) {
    for (const Container& container : containers) {
      ++namesakes_[container.name];
      const Image image = image_of(container, container.variables);
      if (image.kind != ImageKind::broker || (image.is_guessed && !is_named_like_a_broker(container))) continue;
      for (const Line& variable : container.variables)
        brokers_images_.emplace(variable.place.describe(variable.name), container.image.value);
    }
    for (const Container& container : containers) {
      if (container.copies == 0) continue;
      const Image image = image_of(container, own_variables(container, container.variables));
      started_.push_back(
          {&container, image,
           startup_of(reading, marker_, container, {reading, container, volumes_, image.folder}, image.hooks)});
    }
  }

  bool read(const std::string& name) {
    for (const Started& started : started_) read_container(started);
    const std::vector<Members> groups = clusters_among(servers_);
    std::vector<ClusterStatement> clusters;
    for (const Members& members : groups) {
      clusters.push_back(cluster_of(statements_, members));
      clusters.back().name = groups.size() == 1 ? name
                                                : fmt::format("{} {} {}", name, clusters.size(),
                                                              members.front()->started->container->name);
      // Its brokers are in other files.
      if (!clusters.back().brokers) clusters.back().name.clear();
    }
    const bool has_topics = administer(groups, clusters);
    std::ranges::move(clusters, std::back_inserter(statements_.clusters));
    return has_kafka_ || has_topics || !groups.empty();
  }

 private:
  // Without a broker's settings that it has only because the two share a file of variables.
  [[nodiscard]] Lines own_variables(const Container& container, Lines variables) const {
    std::erase_if(variables, [&](const Line& variable) {
      const auto broker = brokers_images_.find(variable.place.describe(variable.name));
      return broker != brokers_images_.end() && broker->second != container.image.value &&
             !is_named_like_a_broker(container) && !broker_setting_of(variable).empty();
    });
    return variables;
  }

  void read_container(const Started& started) {
    const Container& container = *started.container;
    const Startup& startup = started.startup;
    const ImageKind kind = started.image.kind;
    if (kind == ImageKind::redpanda && startup.call_of("rpk") == nullptr) refuse_redpanda(container);
    doubt_other_tools(started);
    has_kafka_ = add_connectors(reading_, started) || has_kafka_;
    if (std::optional<Server> server = server_of(reading_, started)) {
      servers_.push_back(std::move(*server));
    } else if (add_worker(reading_, started)) {
      has_kafka_ = true;
      doubt_names(statements_, names_within(other_commands(started), container.place));
    } else if (kind == ImageKind::companion) {
      statements_.assume(fmt::format("{} in {} keeps only its own state in Kafka, and is no part of the verdict.",
                                     in_quotes(container.name), container.place.file));
    } else if (kind != ImageKind::zookeeper && startup.call_of("zookeeper-server-start") == nullptr) {
      if (doubt_hidden_work(started)) return;
      const bool has_tools =
          std::ranges::any_of(startup.calls, [](const Call& call) { return is_kafka_tool(call.program); });
      Lines variables = own_variables(container, container.variables);
      // What a script hands to Kafka's tools has been read there.
      std::erase_if(variables, [&](const Line& each) {
        return has_tools && (startup.used_variables.contains(each.name) || !broker_setting_of(each).empty());
      });
      has_kafka_ =
          add_application(reading_, started, kind == ImageKind::application ? variables : Lines{}) || has_kafka_;
      if (!has_tools) return;
    }
    for (const Text* script : startup.scripts) reading_.use(*script);
  }

  [[noreturn]] static void refuse_redpanda(const Container& container) {
    throw BadInput(
        container.place,
        fmt::format(
            "{} runs Redpanda, which is not Kafka and keeps records by other rules; give Klamm only the clients' files",
            in_quotes(container.name)));
  }

  void doubt_other_tools(const Started& started) {
    for (const Call& call : started.startup.calls) {
      const auto has = [&](std::string_view words) {
        return std::ranges::any_of(call.arguments, [&](const Word& word) {
          return is_listed(word.text.substr(0, word.text.find('=')), words);
        });
      };
      if (call.program == "rpk" && has("start")) refuse_redpanda(*started.container);
      const bool makes_topics =
          !is_kafka_tool(call.program) && (has("--replication-factor") || call.program == "create-topic" ||
                                           (call.program == "rpk" && has("create alter-config")));
      if (makes_topics) doubt_topics(call.path.place(), "command");
      if (call.program == "kafka-mirror-maker") refuse_form(call.path.place(), "the first MirrorMaker", give_the_log);
    }
  }

  void doubt_topics(const Place& place, std::string_view what) {
    statements_.doubt(place, fmt::format("Klamm cannot tell which topics this {} creates; give it the output of "
                                         "'kafka-topics --describe' in its place",
                                         what));
  }

  // Of a container that seems to have more to do with Kafka than Klamm has found. Whether its variables are
  // those of a script that creates topics, and so mean nothing by themselves.
  bool doubt_hidden_work(const Started& started) {
    const Container& container = *started.container;
    for (const Word& script : started.startup.unread_scripts) {
      const std::string names = lower_case(container.name + ' ' + script.program());
      if (started.image.kind == ImageKind::broker || contains_any(names, {"topic"}) ||
          (contains_any(names, {"kafka"}) && contains_any(names, {"init", "setup"}))) {
        doubt_topics(script.place(), "script");
        has_kafka_ = true;
        return true;
      }
    }
    if (started.image.kind == ImageKind::application && is_named_like_a_broker(container) &&
        container.command.empty() && namesakes_.at(container.name) == 1 && !have_client_settings(container.variables)) {
      statements_.doubt(container.place,
                        fmt::format("{} looks like a broker, but Klamm does not know which settings {} gives it; {}",
                                    in_quotes(container.name),
                                    container.image.value.empty() ? "the image that it is built from"
                                                                  : "its image " + in_quotes(container.image.value),
                                    ask_the_cluster));
    }
    return false;
  }

  bool administer(const std::vector<Members>& groups, std::vector<ClusterStatement>& clusters) {
    std::vector<Administration> administrations;
    std::map<std::string, size_t> by_host;
    std::vector<size_t> of_container(started_.size(), groups.size() == 1 ? 0 : groups.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      administrations.emplace_back(reading_, &clusters[i]);
      for (const Server* server : groups[i]) {
        administrations.back().create_listed(*server->started);
        of_container[server->started - started_.data()] = i;
        by_host[server->started->container->name] = i;
        for (const char* setting : {"advertised.listeners", "zookeeper.connect"}) {
          const Line* line = find_line(server->settings, setting);
          for (const std::string_view address : split(line == nullptr ? std::string_view{} : line->value, ','))
            by_host.emplace(host_of(address), i);
        }
      }
    }
    by_host.erase("localhost");
    administrations.emplace_back(reading_, nullptr);
    for (size_t i = 0; i < started_.size(); ++i) {
      for (const Call& call : started_[i].startup.calls) {
        const auto cluster = by_host.find(host_of(address_of(call)));
        if (is_kafka_tool(call.program))
          administrations[cluster == by_host.end() ? of_container[i] : cluster->second].apply(started_[i], call);
      }
    }
    return std::ranges::count_if(administrations, &Administration::finish) > 0;
  }

  Reading& reading_;
  Statements& statements_;
  Marker marker_;
  SharedVolumes volumes_;
  std::map<std::string, std::string> brokers_images_;  // by the place of each of their variables
  std::map<std::string, int> namesakes_;               // as those of one pod are
  std::vector<Started> started_;
  std::vector<Server> servers_;
  bool has_kafka_ = false;
};

}  // namespace

void count_shared_variables(size_t& total, size_t more, const Place& place) {
  constexpr size_t most = 200'000;
  total += more;
  if (total > most)
    throw BadInput(place,
                   fmt::format("the containers take more than the limit of {} variables from other files", most));
}

bool read_containers(Reading& reading, const std::string& deployment, const std::vector<Container>& containers) {
  return Deployment{reading, containers}.read(deployment);
}

}  // namespace klamm::audit
