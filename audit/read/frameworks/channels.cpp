// The channels of MicroProfile Reactive Messaging. Weakest first, a client has its connector's defaults, Quarkus's
// kafka.*, the connector's attributes and the channel's.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "audit/read/frameworks/microprofile_config.h"
#include "audit/read/frameworks/parts.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Scope;

constexpr std::string_view smallrye_kafka = "smallrye-kafka";
constexpr std::string_view of_connectors = "mp.messaging.connector.";

struct KafkaConnector {
  std::string_view name;
  std::string_view framework;
};

constexpr KafkaConnector kafka_connectors[] = {
    {smallrye_kafka, "SmallRye Reactive Messaging"}, {"liberty-kafka", "Open Liberty"}, {"helidon-kafka", "Helidon"}};

struct Channel {
  std::string name;
  std::string prefix;  // of its keys
  Scope role;
};

std::string direction_of(Scope role) {
  return role == Scope::producer ? "mp.messaging.outgoing." : "mp.messaging.incoming.";
}

// A name with a dot stands in quotes.
void find_channels_in_keys(const MicroProfileConfig& config, Scope role, std::map<std::string, Channel>& channels) {
  const std::string start = direction_of(role);
  for (auto key = config.keys().lower_bound(start); key != config.keys().end() && key->starts_with(start); ++key) {
    const bool is_quoted = (*key)[start.size()] == '"';
    const size_t end = key->find(is_quoted ? "\"." : ".", start.size() + 1);
    if (end == std::string::npos) continue;
    const size_t quotes = is_quoted ? 1 : 0;
    const std::string prefix = key->substr(0, end + quotes + 1);
    channels.emplace(variable_name(prefix),
                     Channel{key->substr(start.size() + quotes, end - start.size() - quotes), prefix, role});
  }
}

// In a variable the channel's name ends where an attribute begins, and Quarkus matches its underscores to dashes.
void find_channels_in_variables(const MicroProfileConfig& config, Scope role,
                                std::map<std::string, Channel>& channels) {
  constexpr size_t longest_variable = 300;
  const std::string start = variable_name(direction_of(role));
  for (const std::string& variable : config.variables()) {
    if (!variable.starts_with(start)) continue;
    for (size_t end = variable.find('_', start.size() + 1); end < longest_variable; end = variable.find('_', end + 1)) {
      const std::string attribute = dotted(variable.substr(end + 1));
      if (starts_with_any(attribute, {"dead.letter.", "reply.", "delayed.retry."})) break;
      if (!is_known(role, attribute) &&
          !is_listed(attribute, "connector topic topics commit.strategy failure.strategy"))
        continue;
      std::string name = lower_case(variable.substr(start.size(), end - start.size()));
      std::ranges::replace(name, '_', '-');
      channels.emplace(variable.substr(0, end + 1), Channel{name, direction_of(role) + name + '.', role});
      break;
    }
  }
}

std::vector<Channel> channels_of(const MicroProfileConfig& config) {
  std::map<std::string, Channel> by_variable;
  for (const Scope role : {Scope::producer, Scope::consumer}) {
    find_channels_in_keys(config, role, by_variable);
    find_channels_in_variables(config, role, by_variable);
  }
  return mapped(by_variable, [](const auto& entry) { return entry.second; });
}

// `type` is its older name.
std::optional<Line> connector_of(const MicroProfileConfig& config, const Channel& channel) {
  const std::optional<Line> connector = config.find(channel.prefix + "connector");
  return connector ? connector : config.find(channel.prefix + "type");
}

// Quarkus gives a channel without a connector to the only one that the application is built with.
bool has_kafka_alone(const MicroProfileApplication& application, const std::vector<Channel>& channels,
                     const Lines& shared) {
  if (contains_any(application.build, {"messaging-kafka"})) return true;
  const auto is_of_another = [&](const Channel& channel) {
    const std::optional<Line> connector = connector_of(application.config, channel);
    return connector && !contains_any(connector->value, {"kafka", "in-memory"});
  };
  const auto tells_another = [](std::string_view text) {
    return contains_any(text, {"amqp", "rabbitmq", "pulsar", "mqtt", "sqs", "jms", "nats"});
  };
  const auto is_key_of_another = [&](const std::string& key) {
    return tells_another(key) ||
           (key.starts_with("mp.messaging.") &&
            (key.ends_with(".address") || key.ends_with(".queue") || contains_any(key, {".exchange.", ".queue."})));
  };
  if (contains_any(application.build, {"messaging-"}) && tells_another(application.build)) return false;
  return !shared.empty() || (std::ranges::none_of(channels, is_of_another) &&
                             std::ranges::none_of(application.config.keys(), is_key_of_another));
}

// Security is left out, so that what every channel shares is no more than Kafka's table.
Lines settings_for(Scope role, const Lines& lines) {
  Lines settings;
  std::ranges::copy_if(lines, std::back_inserter(settings), [&](const Line& line) {
    return is_known(role, line.name) && !starts_with_any(line.name, {"ssl.", "sasl."});
  });
  return settings;
}

// The rest are the connector's own attributes, and those of serializers.
void warn_of_near_settings(Statements& statements, const Lines& attributes) {
  for (const Line& line : attributes) {
    const bool is_own =
        starts_with_any(line.name, {"dead-letter", "dead.letter", "reply.", "delayed", "fast.ack", "nack-"});
    const bool is_kafkas = is_known(Scope::producer, line.name) || is_known(Scope::consumer, line.name);
    if (!is_own && !is_kafkas && !contains_any(line.name, {"\""}) && hides_setting(line.name, Among::kafkas))
      statements.warn(line.place, fmt::format("Kafka ignores this: a client has no setting {}", in_quotes(line.name)));
  }
}

class ChannelReader {
 public:
  ChannelReader(Statements& statements, const MicroProfileApplication& application, const Lines& shared)
      : statements_(statements), config_(application.config), place_(application.place) {
    for (const KafkaConnector& connector : kafka_connectors) {
      const Lines own = config_.behind(prefix_of(connector));
      warn_of_near_settings(statements_, own);
      for (const Scope role : {Scope::producer, Scope::consumer})
        inherited_[{connector.name, role}] =
            settings_for(role, connector.name == smallrye_kafka ? overlaid(shared, own) : own);
    }
  }

  [[nodiscard]] const Lines& inherited(const KafkaConnector& connector, Scope role) const {
    return inherited_.at({connector.name, role});
  }

  // Whether it is enabled.
  bool add(const Channel& channel, const KafkaConnector& connector) {
    if (const std::optional<Line> enabled = attribute(channel, connector, "enabled")) {
      if (!enabled->unknown.empty()) warn_of_placeholder(statements_, *enabled);
      if (!is_switched_on(*enabled)) return false;
    }
    const Lines own = config_.behind(channel.prefix);
    warn_of_near_settings(statements_, own);
    const Lines settings = overlaid(inherited(connector, channel.role), settings_for(channel.role, own));
    const Place place =
        own.empty() ? place_ : std::ranges::min(own, {}, [](const Line& line) { return line.place.line; }).place;
    ClientStatement client{.place = place,
                           .name = channel.name,
                           .oldest = {2, 2, 0},  // as in Quarkus 1.0
                           .framework = std::string{connector.framework},
                           .add = config_.notation(channel.prefix, place)};
    if (connector.name == smallrye_kafka) imply(client, {{"reconnect.backoff.max.ms", "10000"}});
    if (channel.role == Scope::producer) {
      add_outgoing(std::move(client), connector, settings);
    } else {
      add_incoming(std::move(client), channel, connector, settings);
    }
    return true;
  }

 private:
  static std::string prefix_of(const KafkaConnector& connector) {
    return fmt::format("{}{}.", of_connectors, connector.name);
  }

  [[nodiscard]] std::optional<Line> attribute(const Channel& channel, const KafkaConnector& connector,
                                              const std::string& name) const {
    std::optional<Line> line = config_.find(channel.prefix + name);
    if (!line) line = config_.find(prefix_of(connector) + name);
    if (!line && connector.name == smallrye_kafka && name != "enabled") line = config_.find("kafka." + name);
    return line;
  }

  void add_outgoing(ClientStatement client, const KafkaConnector& connector, const Lines& settings) {
    const bool is_transactional = find_line(settings, "transactional.id") != nullptr;
    has_transactions_ = has_transactions_ || is_transactional;
    if (connector.name == smallrye_kafka && is_transactional) {
      // Quarkus's, for KafkaTransactions.
      imply(client, {{"acks", "all"}, {"enable.idempotence", "true"}});
    } else if (connector.name == smallrye_kafka) {
      imply(client, {{"acks", "1"}});
      if (find_line(settings, "acks") == nullptr)
        statements_.assume("An outgoing channel that does not state acks has SmallRye's default, which is acks=1.");
    }
    add_producer(statements_, std::move(client), settings);
  }

  Conduct::Commit commit_of(const Channel& channel) {
    const std::optional<Line> line = attribute(channel, kafka_connectors[0], "commit-strategy");
    if (!line || is_listed(line->value, "throttled checkpoint")) return Conduct::Commit::after_batch;
    if (line->value == "latest") return Conduct::Commit::after_record;
    if (line->value == "ignore") return has_transactions_ ? Conduct::Commit::with_work : Conduct::Commit::never;
    if (line->unknown.empty()) {
      statements_.doubt(line->place, "Klamm cannot tell when a commit-strategy of your own commits");
    } else {
      warn_of_placeholder(statements_, *line);
    }
    return Conduct::Commit::after_batch;
  }

  Conduct conduct_of(const Channel& channel) {
    const auto own = [&](const std::string& name) {
      return attribute(channel, kafka_connectors[0], name).value_or(Line{});
    };
    for (const char* name : {"share-group", "share-group.enabled"}) {
      if (is_switched_on(own(name))) statements_.doubt(own(name).place, "the audit does not play share groups");
    }
    Conduct conduct{.commit = commit_of(channel), .whole_batch = is_switched_on(own("batch"))};
    const std::string strategy = own("failure-strategy").value;
    const bool is_delayed = strategy == "delayed-retry-topic";
    if (strategy == "ignore" || is_delayed) conduct.failure = Conduct::Failure::skip;
    if (strategy == "dead-letter-queue" || (is_delayed && !own("dead-letter-queue.topic").value.empty()))
      conduct.failure = Conduct::Failure::dead_letter;
    return conduct;
  }

  void add_incoming(ClientStatement client, const Channel& channel, const KafkaConnector& connector,
                    const Lines& settings) {
    if (connector.name == smallrye_kafka) client.conduct = conduct_of(channel);
    const std::string stated = lower_case(known_value(settings, "enable.auto.commit"));
    const bool is_on_by_default = connector.name == "helidon-kafka";
    if (!is_on_by_default) imply(client, {{"enable.auto.commit", "false"}});
    // Each connector polls ahead of the work, and so the client commits records that still wait in its queue.
    if (stated.empty() ? is_on_by_default : stated == "true") client.conduct.commit = Conduct::Commit::before_work;
    constexpr const char* commits[] = {
        "acknowledges each message after the work", "acknowledges and commits each message after the work",
        "has auto-commit, which commits messages that still wait for the work",
        "has commit-strategy=ignore, and commits in the transactions of an outgoing channel",
        "has commit-strategy=ignore, and no code that commits"};
    statements_.assume(fmt::format("With {}, an incoming channel of {} {}.", connector.framework, client.place.file,
                                   commits[static_cast<size_t>(client.conduct.commit)]));
    if (const Line* group = find_line(settings, "group.id"); group != nullptr && group->unknown == "${quarkus.uuid}") {
      client.conduct.commit = Conduct::Commit::never;
      statements_.assume(
          fmt::format("With a random group.id, {} joins a new group at each start.", in_quotes(client.name)));
    }
    add_consumer(statements_, std::move(client), settings);
  }

  Statements& statements_;
  const MicroProfileConfig& config_;
  Place place_;
  std::map<std::pair<std::string_view, Scope>, Lines> inherited_;
  bool has_transactions_ = false;
};

}  // namespace

bool add_channels(Statements& statements, const MicroProfileApplication& application, const Lines& shared) {
  std::vector<Channel> channels = channels_of(application.config);
  // The consumers may commit in the producers' transactions.
  std::ranges::sort(channels, {}, [](const Channel& each) { return std::tie(each.role, each.prefix); });
  const bool attaches_to_kafka = has_kafka_alone(application, channels, shared);
  ChannelReader reader{statements, application, shared};
  bool has_any = false;
  for (const Channel& channel : channels) {
    const std::optional<Line> named = connector_of(application.config, channel);
    if (named && !named->unknown.empty()) warn_of_placeholder(statements, *named);
    const std::string_view name = named ? std::string_view{named->value} : attaches_to_kafka ? smallrye_kafka : "";
    const auto* connector = std::ranges::find(kafka_connectors, name, &KafkaConnector::name);
    if (connector != std::end(kafka_connectors)) {
      if (!named) statements.assume("A channel that names no connector is Kafka's.");
      has_any = reader.add(channel, *connector) || has_any;
    } else if (named && named->unknown.empty() && contains_any(name, {"kafka"})) {
      refuse_form(named->place, "a connector for Kafka other than SmallRye's, Open Liberty's and Helidon's",
                  give_the_log);
    }
  }
  return has_any;
}

bool add_unnamed_clients(Statements& statements, const MicroProfileApplication& application, const Lines& shared) {
  const std::string prefix = fmt::format("{}{}.", of_connectors, smallrye_kafka);
  const bool names_connector = !application.config.behind(prefix).empty();
  ChannelReader reader{statements, application, shared};
  const auto has_own = [&](Scope role, Scope other) {
    return std::ranges::any_of(reader.inherited(kafka_connectors[0], role),
                               [&](const Line& line) { return !is_known(other, line.name); });
  };
  const bool produces = has_own(Scope::producer, Scope::consumer);
  const bool consumes = has_own(Scope::consumer, Scope::producer);
  // An address alone may be that of any tool in a container, or of channels that are all disabled.
  const bool may_do_either = application.has_files && !reader.inherited(kafka_connectors[0], Scope::producer).empty() &&
                             channels_of(application.config).empty();
  if (!produces && !consumes && !may_do_either) return false;
  const Place& place = application.place;
  if (!names_connector && !application.build.empty() && !contains_any(application.build, {"messaging-kafka"})) {
    statements.assume(fmt::format("The code gives its clients the kafka.* settings of {}.", place.file));
    add_clients(statements, {.place = place, .add = application.config.notation("kafka.", place)},
                overlaid(settings_for(Scope::producer, shared), settings_for(Scope::consumer, shared)), {}, {});
    return true;
  }
  statements.assume(fmt::format("{} names no channel for Kafka, so the code declares its own.", place.file));
  if (produces || !consumes) reader.add({"", prefix, Scope::producer}, kafka_connectors[0]);
  if (consumes || !produces) reader.add({"", prefix, Scope::consumer}, kafka_connectors[0]);
  return true;
}

}  // namespace klamm::audit
