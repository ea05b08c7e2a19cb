// The names under which programs without a framework commonly take their clients' settings from variables.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/containers/programs.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Role = Convention::Role;
using protocol::Scope;

using Owner = decltype(Convention::owner);

constexpr std::pair<std::string_view, std::string_view> usual_aliases[] = {
    {"enable.auto.commit", "auto.commit autocommit enable.autocommit auto.commit.enable auto.commit.enabled"},
    {"enable.idempotence", "idempotence idempotent"},
    {"auto.offset.reset", "offset.reset"},
    {"acks", "required.acks"},
    {"max.in.flight.requests.per.connection", "max.in.flight.requests"},
    {"replication.factor", "default.replication.factor replicas"},
    {"min.insync.replicas", "min.isr min.in.sync.replicas"},
};
constexpr std::string_view filler_words =
    "kafka rdkafka librdkafka config configs cfg conf properties props settings options client default";

std::string_view without_alias(std::string_view name) {
  const auto* const found =
      std::ranges::find_if(usual_aliases, [&](const auto& each) { return is_listed(name, each.second); });
  return found == std::end(usual_aliases) ? name : found->first;
}

bool is_modelled_for(Scope scope, std::string_view name) { return protocol::find_definition(scope, name) != nullptr; }

bool is_javas(std::string_view name) { return is_known(Scope::producer, name) || is_known(Scope::consumer, name); }

bool is_for_a_client(std::string_view name) {
  if (is_listed(name, "transactional.id group.instance.id")) return true;
  return (is_modelled_for(Scope::producer, name) || is_modelled_for(Scope::consumer, name) ||
          is_modelled_for(Scope::librdkafka, name)) &&
         !is_listed(name, "bootstrap.servers metadata.broker.list client.id group.id");
}

// .NET's names for its values, and any letter case, since the program may well take them.
std::string usual_value(std::string_view setting, std::string_view value) {
  std::string lowered = lower_case(trim(value));
  if (contains_any(setting, {".id", "class", "strategy"})) return std::string{value};
  if (setting == "acks" && is_listed(lowered, "leader none")) return lowered == "leader" ? "1" : "0";
  if (setting == "isolation.level" && !contains_any(lowered, {"_"}) && lowered.starts_with("read"))
    lowered.insert(4, "_");
  return lowered;
}

struct Owned {
  Lines client;
  std::optional<Lines> producer;
  std::optional<Lines> consumer;
  Lines topic;
  std::map<Role, Notation> notations;
};

// .NET parts sections with two underscores, and writes a setting as one word.
Notation notation_behind(const Application& application, const std::string& prefix) {
  return renamed(application.add_variable, [prefix](std::string_view name) {
    if (name == "replicas") name = "replication.factor";
    std::string spelled = prefix.ends_with("__") ? "" : variable_name(name);
    for (const std::string_view word : split(spelled.empty() ? name : "", '.'))
      spelled += capitalised(std::string{word});
    return prefix + spelled;
  });
}

// What a name has before its last words, which are given with dots.
std::string prefix_before(std::string name, std::string_view last_words) {
  for (auto letters = std::ssize(last_words) - std::ranges::count(last_words, '.'); letters > 0; name.pop_back())
    letters -= std::isalnum(static_cast<unsigned char>(name.back())) != 0 ? 1 : 0;
  return name;
}

std::string joined_words(const std::string& first, std::string_view second) {
  return fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : "-", second);
}

class PlainReader {
 public:
  PlainReader(Reading& reading, const Application& application)
      : reading_(reading), statements_(reading.statements), application_(application) {}

  bool read() {
    const bool uses_kafka = std::ranges::any_of(application_.variables, [](const Line& each) {
      return contains_any(lower_case(each.name + each.value), {"kafka"});
    });
    Lines others = names_within(application_.command, application_.place);
    std::vector<std::pair<const Line*, Convention>> found;
    for (const Line& variable : application_.variables) {
      if (std::optional<Convention> convention = convention_of(variable, uses_kafka)) {
        is_librdkafka_ =
            is_librdkafka_ || (convention->role != Role::topic &&
                               (contains_any(variable.name, {"__", "RDKAFKA"}) || !is_javas(convention->setting.name)));
        found.emplace_back(&variable, std::move(*convention));
      } else {
        others.push_back(variable);
        std::ranges::move(names_within(variable.value, variable.place), std::back_inserter(others));
      }
    }
    refuse_unsupported(application_.variables, Markers::certain);
    doubt_names(statements_, others);
    for (const auto& [variable, convention] : found) take(*variable, convention);
    for (const auto& [owner, owned] : owners_) add(owner, owned);
    if (owners_.empty()) return false;
    statements_.assume(
        fmt::format("The program of {} hands its Kafka variables to its client, and leaves the other settings alone.",
                    application_.name.empty() ? application_.place.file : in_quotes(application_.name)));
    return true;
  }

 private:
  // A value that Kafka's client would refuse is one that the program translates.
  [[nodiscard]] bool is_taken_as_it_is(const Convention& convention) const try {
    Statements scratch;
    const Line& line = convention.setting;
    const Scope scope = convention.role == Role::topic         ? Scope::topic
                        : is_librdkafka_                       ? Scope::librdkafka
                        : is_known(Scope::producer, line.name) ? Scope::producer
                                                               : Scope::consumer;
    return !line.unknown.empty() || line.name == "replication.factor" || line.name.ends_with(".id") ||
           !config_of(scratch, scope, {line}).empty();
  } catch (const BadInput&) {
    return false;
  }

  void take(const Line& variable, const Convention& convention) {
    if (trim(variable.value).empty() && variable.unknown.empty()) return;
    if (!is_taken_as_it_is(convention)) {
      if (matters(convention.setting.name)) statements_.doubt(variable.place, misplaced_text(variable));
      return;
    }
    Owned& owned = owners_[convention.owner];
    if (convention.role == Role::producer && !owned.producer) owned.producer.emplace();
    if (convention.role == Role::consumer && !owned.consumer) owned.consumer.emplace();
    (convention.role == Role::producer   ? *owned.producer
     : convention.role == Role::consumer ? *owned.consumer
     : convention.role == Role::topic    ? owned.topic
                                         : owned.client)
        .push_back(convention.setting);
    owned.notations.emplace(convention.role, notation_behind(application_, convention.prefix));
  }

  void add(const Owner& owner, const Owned& owned) {
    if (!owned.topic.empty()) add_topic(joined_words(owner.first, owner.second), owned);
    if (owned.client.empty() && !owned.producer && !owned.consumer) return;
    const size_t producers = statements_.producers.size();
    const size_t consumers = statements_.consumers.size();
    const std::string name = joined_words(application_.name, joined_words(owner.first, owner.second));
    const auto library = is_librdkafka_ ? ClientStatement::Library::librdkafka : ClientStatement::Library::java;
    const auto shared = owners_.find({owner.first, ""});
    Lines common = shared == owners_.end() ? Lines{} : shared->second.client;
    if (!owner.second.empty())
      std::erase_if(common, [&](const Line& line) {
        return !is_known(owned.producer ? Scope::producer : Scope::consumer, line.name);
      });
    add_clients(statements_,
                {.place = application_.place, .name = name, .library = library, .add = owned.notations.begin()->second},
                common, owned.producer, owned.consumer);
    if (owned.producer) statements_.producers[producers].add = owned.notations.at(Role::producer);
    if (owned.consumer) statements_.consumers[consumers].add = owned.notations.at(Role::consumer);
  }

  void add_topic(const std::string& owner, const Owned& owned) {
    const std::string program = application_.name.empty() ? "program" : application_.name;
    TopicStatement topic{.place = owned.topic.front().place,
                         .name = owner.empty() ? program + "-topic" : owner,
                         .add = owned.notations.at(Role::topic)};
    Lines settings = owned.topic;
    if (const Line* replicas = find_line(owned.topic, "replication.factor"))
      state_replicas(statements_, *replicas, topic);
    std::erase_if(settings, [](const Line& line) { return line.name == "replication.factor"; });
    topic.config = config_of(statements_, Scope::topic, settings);
    statements_.topics.push_back(std::move(topic));
  }

  Reading& reading_;
  Statements& statements_;
  const Application& application_;
  bool is_librdkafka_ = reading_.options.librdkafka;
  std::map<Owner, Owned> owners_;
};

}  // namespace

std::optional<Convention> convention_of(const Line& variable, bool uses_kafka) {
  constexpr size_t longest_name = 200;
  if (variable.name.size() > longest_name) return std::nullopt;
  const std::string words = dotted(variable.name);
  const bool names_kafka = contains_any(words, {"kafka"});
  // The longest ending that is a setting.
  for (size_t start = 0; (names_kafka || uses_kafka) && start < words.size();
       start = std::min(words.find('.', start), words.size()) + 1) {
    const std::string_view ending = std::string_view{words}.substr(start);
    // Any other's retries are as likely the program's own.
    const bool are_retries =
        words.substr(0, start).ends_with("producer.") && is_listed(ending, "max.retries retry.count retry.max");
    const std::string_view name = are_retries ? "retries" : without_alias(ending);
    const bool is_for_topic =
        is_listed(name, "replication.factor min.insync.replicas retention.ms retention.bytes cleanup.policy");
    if (!is_for_topic && !is_for_a_client(name)) continue;
    Convention convention{is_for_topic ? Role::topic : Role::client,
                          {},
                          prefix_before(variable.name, ending),
                          variable.as(std::string{name})};
    convention.setting.value = usual_value(name, variable.value);
    auto& [program, owner] = convention.owner;
    bool has_role = false;
    for (const std::string_view word : split(std::string_view{words}.substr(0, start), '.')) {
      if (is_listed(word, is_for_topic ? "topic topics" : "producer consumer")) {
        if (!is_for_topic) convention.role = word == "producer" ? Role::producer : Role::consumer;
        has_role = true;
      } else if (word.ends_with("kafka") && !has_role) {
        program = std::exchange(owner, {});
      } else if (!is_listed(word, filler_words)) {
        owner = joined_words(owner, word);
      }
    }
    const bool is_sure = names_kafka ? has_role || owner.empty()
                                     : owner.empty() && (has_role || hides_setting(variable.name, Among::any));
    const bool is_brokers = is_for_topic && starts_with_any(owner, {"offset", "transaction", "config", "status"});
    return is_sure && !is_brokers && !contains_any(owner, {"streams", "connect"}) ? std::optional{convention}
                                                                                  : std::nullopt;
  }
  return std::nullopt;
}

bool read_plain_variables(Reading& reading, const Application& application) {
  return PlainReader{reading, application}.read();
}

}  // namespace klamm::audit
