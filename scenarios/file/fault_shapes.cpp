// The arguments of the verbs that act on hosts, links, disks and time: for each shape its keys, reader and writer.
#include <fmt/core.h>

#include "protocol/api_key.h"
#include "protocol/errors.h"
#include "scenarios/file/shapes.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

void read_hosts(ScenarioBuilder& builder, const Node& node, Step& step) { step.targets = read_targets(builder, node); }
Yaml write_hosts(const Step& step) { return Yaml{step.targets}.or_lone(); }
Yaml write_other_side(const Step& step) { return Yaml{std::get<OtherSide>(step.arguments).targets}.or_lone(); }
Yaml on_host(const Step& step) { return Yaml{}.add("host", write_hosts(step)); }

void read_both(const ScenarioBuilder& builder, const Node& one, const Node& other, Step& step) {
  step.targets = read_targets(builder, one);
  set_other_side(other, step, read_targets(builder, other));
}

void read_sides(ScenarioBuilder& builder, const Node& node, Step& step) {
  if (!node.is_list() || node.items.size() != 2)
    node.refuse("expected two sides, as in [broker-1, [broker-2, broker-3]]");
  read_both(builder, node.items[0], node.items[1], step);
}

Yaml write_sides(const Step& step) { return std::vector{write_hosts(step), write_other_side(step)}; }

constexpr Key direction_keys[] = {
    {"from", "[target]", "Whose bytes are held", keys::required},
    {"to", "[target]", "On their way to whom", keys::required},
};

void read_direction(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, direction_keys};
  const Node& from = fields.need("from");
  read_both(builder, from, fields.need("to"), step);
}

Yaml write_direction(const Step& step) {
  return Yaml{}.add("from", write_hosts(step)).add("to", write_other_side(step));
}

constexpr Key slow_link_keys[] = {
    {"host", "[target]", "Whose links", keys::required},
    {"latency", "duration", "Added in each direction"},
    {"jitter", "duration", "The most that is added at random"},
    {"loss", "text", "A share of packets, as 5%"},
    {"bandwidth", "text", "Bytes a second"},
};

double read_loss(const Node& node) {
  const std::string text = node.word();
  const bool is_percent = text.ends_with('%');
  const double loss =
      node.parsed(parse_number, text.substr(0, text.size() - (is_percent ? 1 : 0))) / (is_percent ? 100 : 1);
  if (loss < 0 || loss >= 1) node.refuse("expected a share from 0 to below 1, such as 0.05 or 5%");
  return loss;
}

int64_t read_bandwidth(Node node) {
  node.scalar = node.word();
  if (lower_case(node.scalar).ends_with("/s")) node.scalar.resize(node.scalar.size() - 2);
  for (const std::string_view bits : {"Kb", "Mb", "Gb", "bps", "bit"}) {
    if (node.scalar.ends_with(bits)) node.refuse("a bandwidth is in bytes a second, not bits; write 1MB or 100KiB");
  }
  return node.size(1);
}

void read_slow(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, slow_link_keys};
  step.targets = read_targets(builder, fields.need("host"));
  if (node.keys.size() == 1) node.refuse("say how, with latency, jitter, loss or bandwidth");
  SlowLink link;
  if (const Node* latency = fields.find("latency")) link.latency = latency->duration();
  if (const Node* jitter = fields.find("jitter")) link.jitter = jitter->duration();
  if (const Node* loss = fields.find("loss")) link.loss = read_loss(*loss);
  if (const Node* bandwidth = fields.find("bandwidth")) link.bandwidth = read_bandwidth(*bandwidth);
  step.arguments = link;
}

Yaml write_slow(const Step& step) {
  const auto& link = std::get<SlowLink>(step.arguments);
  Yaml map = on_host(step).add("latency", link.latency).unless("jitter", link.jitter, {});
  if (link.loss > 0) map.add("loss", fmt::format("{}", link.loss));
  return map.add("bandwidth", link.bandwidth);
}

constexpr Key intercept_keys[] = {
    {"api", "api", "The kind of request", keys::required},
    {"from", "[target]", "Its sender"},
    {"to", "[target]", "Its receiver"},
    {"nth", "integer", "Which one from now (1)"},
    {"times", "integer|=always", "How many (1)"},
    {"do", "drop|interference", "What happens to it", keys::required},
};

void read_interference(const Node& node, Intercept& intercept) {
  if (node.is("delay") || node.is("delay-response") || node.is("error")) {
    node.refuse("this takes a value, as in {delay: 5s} or {error: NOT_LEADER_OR_FOLLOWER}");
  }
  if (!node.is_map()) {
    intercept.action = node.choice(spellings::drops);
    return;
  }
  const Fields fields{node, keys::interference};
  const Node* value = fields.one_of({"delay", "delay-response", "error"});
  if (value == nullptr) node.refuse("expected delay, delay-response or error");
  if (value != fields.find("error")) {
    intercept.action = value == fields.find("delay") ? Intercept::Action::delay : Intercept::Action::delay_response;
    intercept.delay = value->duration();
    return;
  }
  intercept.action = Intercept::Action::error;
  const std::vector<std::string_view> names = broker_error_names();
  const bool has_old_name = value->is("NOT_LEADER_FOR_PARTITION");
  intercept.error = *protocol::find_error(has_old_name ? "NOT_LEADER_OR_FOLLOWER" : names[value->index_among(names)]);
  if (intercept.error == protocol::ErrorCode::none) value->refuse("NONE is not an error");
}

void read_intercept(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, intercept_keys};
  auto& intercept = step.arguments.emplace<Intercept>();
  const auto apis = mapped(protocol::all_apis(), [](protocol::ApiKey api) { return protocol::api_info(api).name; });
  intercept.api = protocol::all_apis()[fields.need("api").index_among(apis)];
  if (const Node* from = fields.find("from")) intercept.from = read_targets(builder, *from);
  if (const Node* to = fields.find("to")) intercept.to = read_targets(builder, *to);
  if (const Node* nth = fields.find("nth")) intercept.nth = nth->small_integer(1);
  if (const Node* times = fields.find("times")) intercept.times = times->times();
  read_interference(fields.need("do"), intercept);
}

Yaml write_intercept(const Step& step) {
  const auto& intercept = std::get<Intercept>(step.arguments);
  Yaml map = Yaml{}.add("api", protocol::api_info(intercept.api).name);
  map.add("from", Yaml{intercept.from}.or_lone()).add("to", Yaml{intercept.to}.or_lone());
  map.unless("nth", intercept.nth, 1).times("times", intercept.times);
  switch (intercept.action) {
    case Intercept::Action::delay: return map.add("do", Yaml{}.add("delay", intercept.delay));
    case Intercept::Action::delay_response: return map.add("do", Yaml{}.add("delay-response", intercept.delay));
    case Intercept::Action::error: return map.add("do", Yaml{}.add("error", protocol::error_name(intercept.error)));
    default: return map.add("do", spelling_of(intercept.action, spellings::drops));
  }
}

constexpr Key faulty_host{"host", "[target]", "Whose disk", keys::required};
constexpr Key faulty_directory{"dir", "text", "One of log.dirs; else all"};
constexpr Key disk_keys[] = {faulty_host, faulty_directory};
constexpr Key slow_disk_keys[] = {faulty_host, faulty_directory, {"latency", "duration", "How much slower (100ms)"}};
constexpr Key corruption_keys[] = {faulty_host, faulty_directory, {"partition", "text", "Whose segment"}};

Step::Arguments whole_disk() { return DiskFault{}; }
Step::Arguments slower_disk() { return DiskFault{.latency = std::chrono::milliseconds{100}}; }

void read_disk_fault(ScenarioBuilder& builder, const Node& node, Step& step) {
  step.arguments = step.verb->shape.unstated();
  auto& fault = std::get<DiskFault>(step.arguments);
  if (!node.is_map()) return read_hosts(builder, node, step);
  const Fields fields{node, step.verb->shape.map.keys};
  read_hosts(builder, fields.need("host"), step);
  if (const Node* dir = fields.find("dir"))
    fault.dir = checked_directory(builder, *dir, step.targets.front(), dir->text());
  if (const Node* latency = fields.find("latency")) fault.latency = latency->duration();
  if (const Node* partition = fields.find("partition"))
    fault.partition = builder.partition(*partition, partition->word());
}

Yaml write_disk_fault(const Step& step) {
  const auto& fault = std::get<DiskFault>(step.arguments);
  Yaml map = on_host(step).unless("dir", fault.dir, {}).add("partition", fault.partition);
  if (&step.verb->shape == &shapes::slow_disk) return map.add("latency", fault.latency);
  return fault == DiskFault{} ? write_hosts(step) : map;
}

constexpr Key clock_skew_keys[] = {
    {"host", "[target]", "Whose calendar", keys::required},
    {"by", "duration", "How far; negative for back", keys::required},
};

void read_clock_skew(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, clock_skew_keys};
  read_hosts(builder, fields.need("host"), step);
  step.arguments = fields.need("by").signed_duration();
}

void read_span(ScenarioBuilder& /*builder*/, const Node& node, Step& step) { step.arguments = node.duration(); }
Yaml write_span(const Step& step) { return std::get<sim::Duration>(step.arguments); }
Yaml write_clock_skew(const Step& step) { return on_host(step).add("by", write_span(step)); }

void read_moving_brokers(ScenarioBuilder& builder, const Node& node, Step& step) {
  read_hosts(builder, node, step);
  check_moves(builder, node, step.targets);
}

constexpr Key idle_limit_keys[] = {
    {"host", "[target]", "Whose connections", keys::required},
    {"after", "duration", "How long one may idle", keys::required},
};

void read_idle_limit(ScenarioBuilder& builder, const Node& node, Step& step) {
  const Fields fields{node, idle_limit_keys};
  read_hosts(builder, fields.need("host"), step);
  const Node& after = fields.need("after");
  step.arguments = checked_idle_limit(after, after.duration());
}

Yaml write_idle_limit(const Step& step) { return on_host(step).add("after", write_span(step)); }

}  // namespace

namespace shapes {

const Shape targets{"[target]", {}, read_hosts, write_hosts, [] { return Step::Arguments{}; }};
const Shape sides{"[[target]]", {}, read_sides, write_sides};
const Shape direction{"block", {"block", direction_keys}, read_direction, write_direction};
const Shape slow_link{"slow_link", {"slow_link", slow_link_keys}, read_slow, write_slow};
const Shape idle_limit{"drop_idle", {"drop_idle", idle_limit_keys}, read_idle_limit, write_idle_limit};
const Shape moving_brokers{"[target]", {}, read_moving_brokers, write_hosts, [] { return Step::Arguments{}; }};
const Shape intercept{"intercept", {"intercept", intercept_keys}, read_intercept, write_intercept};
const Shape disk{"[target]|disk_fault", {"disk_fault", disk_keys}, read_disk_fault, write_disk_fault, whole_disk};
const Shape slow_disk{
    "[target]|slow_disk", {"slow_disk", slow_disk_keys}, read_disk_fault, write_disk_fault, slower_disk};
const Shape corruption{
    "[target]|corruption", {"corruption", corruption_keys}, read_disk_fault, write_disk_fault, whole_disk};
const Shape clock_skew{"skew_clock", {"skew_clock", clock_skew_keys}, read_clock_skew, write_clock_skew};
const Shape duration{"duration", {}, read_span, write_span};

}  // namespace shapes
}  // namespace klamm::scenarios
