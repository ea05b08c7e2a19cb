// Reads the small phrases of a scenario: targets, conditions and expectations.
#include <fmt/core.h>

#include <algorithm>

#include "check/counts.h"
#include "clients/common/client_error.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/model/moment.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using Kind = Context::Kind;

constexpr std::initializer_list<Kind> client_kinds = {Kind::producer, Kind::consumer, Kind::mirror, Kind::program};

// With single spaces between its words.
std::string tidy(std::string text) {
  std::replace_if(text.begin(), text.end(), [](char c) { return c == '\t' || c == '\n'; }, ' ');
  std::string result;
  for (const std::string_view word : split(text, ' ')) result += (result.empty() ? "" : " ") + std::string{word};
  return result;
}

// The text before and after a word such as " of ", in any letter case.
std::optional<std::pair<std::string, std::string>> split_at(const std::string& text, std::string_view word) {
  const size_t at = lower_case(text).find(word);
  if (at == std::string::npos) return std::nullopt;
  return std::pair{text.substr(0, at), text.substr(at + word.size())};
}

// A piece of a phrase, as a value of its own at the same place.
Node piece(const Node& whole, std::string_view text) {
  Node node = whole;
  node.scalar = text;
  return node;
}

// Klamm's own hosts answer to any letter case.
std::string host_name(const Context& context, const std::string& text) {
  if (context.find(text) != nullptr) return text;
  const std::string lowered = in_cluster(cluster_of(text), lower_case(without_cluster(text)));
  const Context::Named* named = context.find(lowered);
  return named != nullptr && (named->kind == Kind::broker || named->kind == Kind::controller) ? lowered : text;
}

void require_group(const Context& context, const Node& node, const std::string& client) {
  if (context.is_real(client)) return;
  context.require(node, client, {Kind::consumer, Kind::mirror, Kind::program}, "consumer");
  const ProgramSpec* program = context.scenario.find_program(client);
  if (program != nullptr && program->group.empty()) node.refuse(in_quotes(client) + " has no 'group'");
}

Target read_target(const Context& context, const Node& node) {
  const std::string text = tidy(node.word());
  if (piece(node, text).is(spellings::that_host)) return {.kind = Target::Kind::that_host};
  if (const auto phrase = split_at(text, " of ")) {
    const Target::Kind role = piece(node, phrase->first).choice(spellings::roles);
    if (role != Target::Kind::coordinator) return {.kind = role, .partition = context.partition(node, phrase->second)};
    if (!context.is_real(phrase->second)) context.require(node, phrase->second, client_kinds, "client");
    const ProducerSpec* producer = context.scenario.find_producer(phrase->second);
    if (producer != nullptr && !producer->transaction)
      node.refuse(in_quotes(producer->name) + " has no transactions, and so no coordinator");
    if (producer == nullptr) require_group(context, node, phrase->second);
    return {.kind = role, .name = phrase->second};
  }
  for (const auto& [word, kind] : spellings::host_groups) {
    if (!equal_ignoring_case(without_cluster(text), word)) continue;
    const std::string_view cluster = cluster_of(text);
    if (!cluster.empty() && (kind == Target::Kind::all || kind == Target::Kind::clients)) continue;
    return {.kind = kind,
            .name = cluster.empty() && kind != Target::Kind::controller ? "" : context.cluster(node, cluster).name};
  }
  const std::string name = host_name(context, text);
  if (context.served && lower_case(text).starts_with(group_prefix))
    return {.kind = Target::Kind::client, .name = std::string{group_prefix} + text.substr(group_prefix.size())};
  if (const size_t space = text.find(' '); space != std::string::npos) {
    constexpr std::string_view roles[] = {"leader", "follower", "followers", "coordinator"};
    const std::string_view role = nearest(text.substr(0, space), roles, 2);
    if (!role.empty())
      node.refuse(fmt::format("unknown target {}; did you mean '{} of {}'?", in_quotes(text), role,
                              text.substr(text.rfind(' ') + 1)));
  }
  if (context.is_real(name)) return {.kind = Target::Kind::client, .name = name};
  const Context::Named* named = context.find(name);
  if (named == nullptr) {
    std::vector<std::string_view> names =
        context.names_of({Kind::broker, Kind::controller, Kind::producer, Kind::consumer, Kind::mirror, Kind::instance,
                          Kind::registry, Kind::program});
    for (const auto& [word, kind] : spellings::host_groups) names.push_back(word);
    node.refuse(fmt::format("unknown target {}{}", in_quotes(text), suggestion(text, names)));
  }
  if (named->kind == Kind::topic)
    node.refuse(fmt::format("{} is a topic, not a host; did you mean 'leader of {}-0'?", in_quotes(text), text));
  const bool is_client = std::count(client_kinds.begin(), client_kinds.end(), named->kind) > 0;
  return {.kind = is_client ? Target::Kind::client : Target::Kind::host, .name = name};
}

int64_t read_amount(const Node& node, std::string_view text, check::Unit unit) {
  if (unit == check::Unit::time) return piece(node, text).duration().count();
  return unit == check::Unit::bytes ? piece(node, text).size(0, Bound::highest - 1)
                                    : piece(node, text).integer(0, Bound::highest - 1);
}

Bound read_bound(const Node& node, std::string_view text, check::Unit unit) {
  text = trim(text);
  if (equal_ignoring_case(text, "any")) return {};
  Bound bound{.is_time = unit == check::Unit::time};
  const std::string_view comparison = text.substr(0, text.find_first_not_of("<>=!"));
  text.remove_prefix(comparison.size());
  const bool is_equality = comparison.empty() || comparison == "=" || comparison == "==";
  if (const size_t dots = text.find(".."); dots != std::string_view::npos && is_equality) {
    if (text.substr(dots).starts_with("...")) node.refuse("a range has two dots, as in 195..205");
    bound.min = read_amount(node, text.substr(0, dots), unit);
    bound.max = read_amount(node, text.substr(dots + 2), unit);
    if (bound.min > bound.max) node.refuse(fmt::format("the range {} runs backwards", in_quotes(text)));
    return bound;
  }
  if (text.find('-') != std::string_view::npos && !trim(text).starts_with('-'))
    node.refuse("a range has two dots, as in 195..205");
  const int64_t amount = read_amount(node, text, unit);
  if (is_equality || comparison == "!=") {
    bound.min = bound.max = amount;
    bound.outside = !is_equality;
  } else if (comparison == ">" || comparison == ">=") {
    bound.min = amount + (comparison == ">" ? 1 : 0);
  } else if (comparison == "<" || comparison == "<=") {
    bound.max = amount - (comparison == "<" ? 1 : 0);
    if (bound.max < 0) node.refuse("nothing is below 0");
  } else {
    node.refuse(fmt::format("unknown comparison {}; expected ==, !=, <, <=, > or >=", in_quotes(comparison)));
  }
  return bound;
}

std::string read_error_name(const Node& node, std::string_view text) {
  std::vector<std::string_view> names = broker_error_names();
  names.emplace_back("PROCESSING_FAILED");
  for (auto failure = static_cast<uint8_t>(clients::Failure::timeout);
       failure <= static_cast<uint8_t>(clients::Failure::log_truncation); ++failure) {
    names.push_back(clients::ClientError{static_cast<clients::Failure>(failure), {}}.name());
  }
  return std::string{names[piece(node, text).index_among(names)]};
}

void check_scope(const Context& context, const Node& node, const Quantity& quantity, const check::MetricInfo& metric) {
  using Scope = check::MetricInfo::Scope;
  const Context::Named* named = context.find(quantity.scope);
  uint8_t scope = context.find_partition(quantity.scope) ? Scope::partition : 0;
  if (named != nullptr) {
    switch (named->kind) {
      case Kind::topic: scope = Scope::topic; break;
      case Kind::producer: scope = Scope::producer; break;
      case Kind::instance: scope = Scope::instance; break;
      case Kind::broker:
      case Kind::controller: scope = Scope::broker; break;
      // Pipelines and mirrors produce as well.
      default: {
        const ConsumerSpec* consumer = context.scenario.find_consumer(quantity.scope);
        const bool produces =
            consumer == nullptr || consumer->output || consumer->on_error.action == OnError::Action::dead_letter;
        scope = Scope::consumer | (produces ? Scope::producer : 0);
      }
    }
  } else if (scope == 0 && context.is_real(quantity.scope)) {
    scope = Scope::producer | Scope::consumer;
  } else if (scope == 0) {
    const auto numbered = split_number(quantity.scope);
    if (numbered && !nearest(numbered->first, context.names_of({Kind::topic})).empty()) {
      static_cast<void>(context.partition(node, quantity.scope));
    }
    context.require(
        node, quantity.scope,
        {Kind::topic, Kind::producer, Kind::consumer, Kind::mirror, Kind::instance, Kind::broker, Kind::program},
        "client, topic or broker");
  }
  if ((metric.scopes & scope) != 0) return;
  std::vector<std::string_view> allowed{"the whole run"};
  constexpr std::string_view words[] = {"a producer",  "a consumer", "a topic",
                                        "a partition", "a broker",   "an instance"};
  for (size_t bit = 0; bit < std::size(words); ++bit) {
    if ((metric.scopes >> bit & 1) != 0) allowed.push_back(words[bit]);
  }
  node.refuse(fmt::format("'{}' cannot be taken for {}, only for {}", metric.name, in_quotes(quantity.scope),
                          alternatives(allowed)));
}

std::pair<Quantity, const check::MetricInfo*> read_quantity(const Context& context, const Node& node,
                                                            const std::string& text) {
  size_t start = text.rfind('.') + 1;
  std::string error;
  std::string word = text.substr(start);
  // In "shop.errors.TIMEOUT" the name has a dot of its own. A topic may be called "errors" all the same.
  if (const size_t before = start < 2 ? 0 : text.rfind('.', start - 2) + 1;
      start > 0 && folded(text.substr(before, start - before)) == "errors." && !check::find_metric(word)) {
    error = "." + read_error_name(node, word);
    word = "errors";
    start = before;
  }
  std::vector<std::string_view> names;
  for (const check::MetricInfo& metric : check::all_metrics()) {
    names.push_back(metric.name);
    if (folded(metric.name) != folded(word)) continue;
    Quantity quantity{.scope = host_name(context, text.substr(0, start > 0 ? start - 1 : 0)),
                      .name = std::string{metric.name} + error};
    if (start > 0) check_scope(context, node, quantity, metric);
    return {quantity, &metric};
  }
  node.refuse(fmt::format("unknown count {}{}", in_quotes(word), suggestion(word, names)));
}

// "election of orders-0", after the word "next".
Quantity read_moment(const Context& context, const Node& node, const std::string& text) {
  const auto phrase = split_at(text, " of ");
  std::vector<std::string_view> names;
  for (const Moment& moment : all_moments()) names.push_back(moment.name);
  const Moment& moment = all_moments()[piece(node, phrase ? phrase->first : text).index_among(names)];
  if (!phrase) return {.name = std::string{moment.name}};
  const std::string& subject = phrase->second;
  if (moment.of == Moment::Of::nothing) node.refuse(fmt::format("'next {}' takes no 'of'", moment.name));
  if (moment.of == Moment::Of::group) require_group(context, node, subject);
  if (moment.of == Moment::Of::partition) static_cast<void>(read_topic_or_partition(context, piece(node, subject)));
  return {subject, std::string{moment.name}};
}

Bound read_leader(const Context& context, const Node& node, std::string_view text, const PartitionName& partition) {
  const std::string_view comparison = text.substr(0, text.find_first_not_of("<>=!"));
  if (comparison != "==" && comparison != "=" && comparison != "!=") node.refuse("a leader is compared with == or !=");
  const Node broker = piece(node, text.substr(comparison.size()));
  const int32_t id = broker.is("none") ? -1 : read_broker_id(context, broker, std::string{cluster_of(partition.topic)});
  return {.min = id, .max = id, .outside = comparison == "!="};
}

}  // namespace

std::vector<std::string_view> broker_error_names() {
#define KLAMM_NAME(enumerator, name, ...) #name,
  return {KLAMM_ERRORS(KLAMM_NAME)};
#undef KLAMM_NAME
}

Targets read_targets(const Context& context, const Node& node) {
  Targets targets;
  for (const Node& item : node.list()) targets.push_back(read_target(context, item));
  if (targets.empty()) node.refuse("the target is missing");
  return targets;
}

Condition read_condition(const Context& context, const Node& node) {
  const std::string text = tidy(node.word());
  Condition condition;
  if (constexpr std::string_view next = "next "; lower_case(text).starts_with(next)) {
    return {.kind = Condition::Kind::moment, .quantity = read_moment(context, node, text.substr(next.size()))};
  }
  const size_t comparison = text.find_first_of("<>=!");
  if (comparison == std::string::npos) {
    if (!lower_case(text).ends_with(" stable")) {
      node.refuse(in_quotes(text) +
                  " is not a condition such as 'shop.acked >= 100', 'isr of orders-0 == 1' or 'billing stable'");
    }
    condition.kind = Condition::Kind::stable;
    condition.name = text.substr(0, text.rfind(' '));
    require_group(context, node, condition.name);
    return condition;
  }
  const std::string subject{trim(text.substr(0, comparison))};
  const auto state = split_at(subject, " of ");
  if (!state) {
    const auto [quantity, metric] = read_quantity(context, node, subject);
    if (!metric->live)
      node.refuse(fmt::format("'{}' is known only once the run has ended, so a step cannot wait for it", metric->name));
    condition.quantity = quantity;
    condition.bound = read_bound(node, text.substr(comparison), metric->unit);
    return condition;
  }
  condition.kind = piece(node, state->first).choice(spellings::states);
  const auto replica = split_at(state->second, " on ");
  condition.partition = context.partition(node, replica ? replica->first : state->second);
  if (replica) {
    if (condition.kind == Condition::Kind::isr || condition.kind == Condition::Kind::leader)
      node.refuse("'on' goes only with an offset, such as the log end");
    condition.name = host_name(context, replica->second);
    context.require(node, condition.name, {Kind::broker}, "broker");
  }
  condition.bound = condition.kind == Condition::Kind::leader
                        ? read_leader(context, node, text.substr(comparison), condition.partition)
                        : read_bound(node, text.substr(comparison), check::Unit::number);
  return condition;
}

std::vector<Expectation> read_expectations(const Context& context, const Node& node) {
  std::vector<Expectation> expectations;
  std::map<std::string, int> lines;
  for (const Node::Entry& entry : node.entries()) {
    if (entry.value.is_map()) entry.key.fail("a scope and its count are joined by a dot, as in shop.acked: 100");
    if (entry.value.is_null() && !check::find_metric(entry.key.scalar.substr(entry.key.scalar.rfind('.') + 1))) {
      entry.key.fail("unknown count " + in_quotes(entry.key.scalar) + punctuation_hint(entry));
    }
    const auto [quantity, metric] = read_quantity(context, entry.key, entry.key.word());
    if (const auto [first, is_new] = lines.emplace(quantity.text(), entry.key.line); !is_new) {
      entry.key.fail(fmt::format("duplicate key {}; it is also on line {}", in_quotes(quantity.text()), first->second));
    }
    expectations.push_back({entry.key.place(), quantity, read_bound(entry.value, entry.value.word(), metric->unit)});
  }
  return expectations;
}

}  // namespace klamm::scenarios
