// Reads conditions and expectations.
#include <fmt/core.h>

#include "check/counts.h"
#include "clients/common/client_error.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/model/moment.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using Kind = Named::Kind;

// A piece of a phrase, as a value of its own at the same place.
Node piece(const Node& whole, std::string_view text) {
  Node node = whole;
  node.scalar = text;
  return node;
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

void check_scope(const ScenarioBuilder& builder, const Node& node, const Quantity& quantity,
                 const check::MetricInfo& metric) {
  using Scope = check::MetricInfo::Scope;
  const Named* named = builder.find(quantity.scope);
  uint8_t scope = builder.find_partition(quantity.scope) ? Scope::partition : 0;
  if (named != nullptr) {
    switch (named->kind) {
      case Kind::topic: scope = Scope::topic; break;
      case Kind::caller:
      case Kind::producer: scope = Scope::producer; break;
      case Kind::database:
      case Kind::object_store:
      case Kind::check: node.refuse(in_quotes(quantity.scope) + " has no counts");
      case Kind::instance: scope = Scope::instance; break;
      case Kind::broker:
      case Kind::controller: scope = Scope::broker; break;
      // Pipelines, mirrors and a test's hosts produce as well.
      default: {
        const ConsumerSpec* consumer = builder.scenario.find_consumer(quantity.scope);
        const bool produces =
            consumer == nullptr || consumer->output || consumer->on_error.action == OnError::Action::dead_letter;
        scope = Scope::consumer | (produces ? Scope::producer : 0);
      }
    }
  } else if (scope == 0 && builder.is_real(quantity.scope)) {
    scope = Scope::producer | Scope::consumer;
  } else if (scope == 0) {
    const auto numbered = split_number(quantity.scope);
    if (numbered && !nearest(numbered->first, builder.names_of({Kind::topic})).empty()) {
      static_cast<void>(builder.partition(node, quantity.scope));
    }
    builder.require(node, quantity.scope,
                    {Kind::topic, Kind::producer, Kind::consumer, Kind::mirror, Kind::instance, Kind::broker,
                     Kind::program, Kind::test_host, Kind::caller},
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

// "election of orders-0", after the word "next".
Quantity read_moment(const ScenarioBuilder& builder, const Node& node, const std::string& text) {
  const auto phrase = split_at(text, " of ");
  const std::vector<std::string_view> names = words_of(all_moments(), &Moment::name);
  Quantity moment{phrase ? phrase->second : "",
                  std::string{names[piece(node, phrase ? phrase->first : text).index_among(names)]}};
  check_moment(builder, node, moment);
  return moment;
}

Bound read_leader(const ScenarioBuilder& builder, const Node& node, std::string_view text,
                  const PartitionName& partition) {
  const std::string_view comparison = text.substr(0, text.find_first_not_of("<>=!"));
  if (comparison != "==" && comparison != "=" && comparison != "!=") node.refuse("a leader is compared with == or !=");
  const Node broker = piece(node, text.substr(comparison.size()));
  const int32_t id = broker.is("none") ? -1 : read_broker_id(builder, broker, std::string{cluster_of(partition.topic)});
  return {.min = id, .max = id, .outside = comparison == "!="};
}

}  // namespace

std::vector<std::string_view> broker_error_names() {
#define KLAMM_NAME(enumerator, name, ...) #name,
  return {KLAMM_ERRORS(KLAMM_NAME)};
#undef KLAMM_NAME
}

std::pair<Quantity, const check::MetricInfo*> read_quantity(const ScenarioBuilder& builder, const Node& node,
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
  for (const check::MetricInfo& metric : check::all_metrics()) {
    if (folded(metric.name) != folded(word)) continue;
    Quantity quantity{.scope = host_name(builder, text.substr(0, start > 0 ? start - 1 : 0)),
                      .name = std::string{metric.name} + error};
    if (start > 0) check_scope(builder, node, quantity, metric);
    return {quantity, &metric};
  }
  node.refuse(fmt::format("unknown count {}{}", in_quotes(word),
                          suggestion(word, words_of(check::all_metrics(), &check::MetricInfo::name))));
}

Condition read_condition(const ScenarioBuilder& builder, const Node& node) {
  const std::string text = tidy(node.word());
  Condition condition;
  if (constexpr std::string_view next = "next "; lower_case(text).starts_with(next)) {
    return {.kind = Condition::Kind::moment, .quantity = read_moment(builder, node, text.substr(next.size()))};
  }
  const size_t comparison = text.find_first_of("<>=!");
  if (comparison == std::string::npos) {
    if (!lower_case(text).ends_with(" stable")) {
      node.refuse(in_quotes(text) +
                  " is not a condition such as 'shop.acked >= 100', 'isr of orders-0 == 1' or 'billing stable'");
    }
    condition.kind = Condition::Kind::stable;
    condition.name = text.substr(0, text.rfind(' '));
    require_group(builder, node, condition.name);
    return condition;
  }
  const std::string subject{trim(text.substr(0, comparison))};
  const auto state = split_at(subject, " of ");
  if (!state) {
    const auto [quantity, metric] = read_quantity(builder, node, subject);
    if (!metric->live)
      node.refuse(fmt::format("'{}' is known only once the run has ended, so a step cannot wait for it", metric->name));
    condition.quantity = quantity;
    condition.bound = read_bound(node, text.substr(comparison), metric->unit);
    return condition;
  }
  condition.kind = piece(node, state->first).choice(spellings::states);
  const auto replica = split_at(state->second, " on ");
  condition.partition = builder.partition(node, replica ? replica->first : state->second);
  if (replica) {
    if (condition.kind == Condition::Kind::isr || condition.kind == Condition::Kind::leader)
      node.refuse("'on' goes only with an offset, such as the log end");
    condition.name = host_name(builder, replica->second);
    builder.require(node, condition.name, {Kind::broker}, "broker");
  }
  condition.bound = condition.kind == Condition::Kind::leader
                        ? read_leader(builder, node, text.substr(comparison), condition.partition)
                        : read_bound(node, text.substr(comparison), check::Unit::number);
  return condition;
}

std::vector<Expectation> read_expectations(const ScenarioBuilder& builder, const Node& node) {
  std::vector<Expectation> expectations;
  std::map<std::string, int> lines;
  for (const Node::Entry& entry : node.entries()) {
    if (entry.value.is_map()) entry.key.fail("a scope and its count are joined by a dot, as in shop.acked: 100");
    if (entry.value.is_null() && !check::find_metric(entry.key.scalar.substr(entry.key.scalar.rfind('.') + 1))) {
      entry.key.fail("unknown count " + in_quotes(entry.key.scalar) + punctuation_hint(entry));
    }
    const auto [quantity, metric] = read_quantity(builder, entry.key, entry.key.word());
    if (const auto [first, is_new] = lines.emplace(quantity.text(), entry.key.line); !is_new) {
      entry.key.fail(fmt::format("duplicate key {}; it is also on line {}", in_quotes(quantity.text()), first->second));
    }
    expectations.push_back({entry.key.place(), quantity, read_bound(entry.value, entry.value.word(), metric->unit)});
  }
  return expectations;
}

}  // namespace klamm::scenarios
