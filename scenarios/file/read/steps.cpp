// Reads `steps` and `faults`.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/api_key.h"
#include "protocol/errors.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"
#include "scenarios/model/real_targets.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

// What `faults: all` stands for.
constexpr Verb usual_faults[] = {Verb::isolate,
                                 Verb::reject,
                                 Verb::partition,
                                 Verb::block,
                                 Verb::slow,
                                 Verb::intercept,
                                 Verb::stop,
                                 Verb::kill,
                                 Verb::power_off,
                                 Verb::pause,
                                 Verb::rolling_restart,
                                 Verb::wipe,
                                 Verb::fill_disk,
                                 Verb::fail_disk,
                                 Verb::slow_disk,
                                 Verb::skew_clock,
                                 Verb::elect_preferred,
                                 Verb::reassign};

// A file has to name these: the first three break what most scenarios expect, and the last is no fault.
bool can_be_random(Verb verb) {
  return verb == Verb::corrupt || verb == Verb::skip || verb == Verb::add_partitions || verb == Verb::list_offsets ||
         std::count(std::begin(usual_faults), std::end(usual_faults), verb) > 0;
}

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

void read_slow(const Context& context, const Node& node, Step& step) {
  const Fields fields{node, keys::slow_link};
  step.targets = read_targets(context, fields.need("host"));
  if (node.keys.size() == 1) node.refuse("say how, with latency, jitter, loss or bandwidth");
  SlowLink link;
  if (const Node* latency = fields.find("latency")) link.latency = latency->duration();
  if (const Node* jitter = fields.find("jitter")) link.jitter = jitter->duration();
  if (const Node* loss = fields.find("loss")) link.loss = read_loss(*loss);
  if (const Node* bandwidth = fields.find("bandwidth")) link.bandwidth = read_bandwidth(*bandwidth);
  step.arguments = link;
}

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

Intercept read_intercept(const Context& context, const Node& node) {
  const Fields fields{node, keys::intercept};
  Intercept intercept;
  std::vector<std::string_view> apis;
  for (const protocol::ApiKey api : protocol::all_apis()) apis.push_back(protocol::api_info(api).name);
  intercept.api = protocol::all_apis()[fields.need("api").index_among(apis)];
  if (const Node* from = fields.find("from")) intercept.from = read_targets(context, *from);
  if (const Node* to = fields.find("to")) intercept.to = read_targets(context, *to);
  if (const Node* nth = fields.find("nth")) intercept.nth = nth->small_integer(1);
  if (const Node* times = fields.find("times")) intercept.times = times->times();
  read_interference(fields.need("do"), intercept);
  return intercept;
}

// The cluster whose log.dirs a disk fault's `dir` is one of.
const ClusterSpec& cluster_of_target(const Context& context, const Node& node, const Target& target) {
  if (context.scenario.clusters.size() == 1) return context.scenario.clusters.front();
  if (target.kind == Target::Kind::brokers) return context.cluster(node, target.name);
  return context.cluster_of_name(node, target.partition.topic.empty() ? target.name : target.partition.topic);
}

void read_disk_fault(const Context& context, const Node& node, Step& step) {
  DiskFault fault;
  if (step.verb == Verb::slow_disk) fault.latency = std::chrono::milliseconds{100};
  if (node.is_map()) {
    std::span<const Key> allowed = keys::disk_fault;
    if (step.verb == Verb::slow_disk) allowed = keys::slow_disk;
    if (step.verb == Verb::corrupt) allowed = keys::corruption;
    const Fields fields{node, allowed};
    step.targets = read_targets(context, fields.need("host"));
    if (const Node* dir = fields.find("dir"))
      fault.dir = read_directory(*dir, cluster_of_target(context, *dir, step.targets.front()));
    if (const Node* latency = fields.find("latency")) fault.latency = latency->duration();
    if (const Node* partition = fields.find("partition"))
      fault.partition = context.partition(*partition, partition->word());
  } else {
    step.targets = read_targets(context, node);
  }
  step.arguments = fault;
}

void read_sides(const Context& context, const Node& one, const Node& other, Step& step) {
  step.targets = read_targets(context, one);
  const Targets others = read_targets(context, other);
  if (others == step.targets && others.size() == 1 && others.front().kind == Target::Kind::host) {
    other.refuse(in_quotes(others.front().name) + " is on both sides");
  }
  step.arguments = OtherSide{others};
}

void read_arguments(Context& context, const Node& node, Step& step) {
  switch (step.verb) {
    case Verb::partition:
      if (!node.is_list() || node.items.size() != 2)
        node.refuse("expected two sides, as in [broker-1, [broker-2, broker-3]]");
      return read_sides(context, node.items[0], node.items[1], step);
    case Verb::block: {
      const Fields fields{node, keys::block};
      const Node& from = fields.need("from");
      return read_sides(context, from, fields.need("to"), step);
    }
    case Verb::slow: return read_slow(context, node, step);
    case Verb::intercept: step.arguments = read_intercept(context, node); return;
    case Verb::wipe:
    case Verb::corrupt:
    case Verb::fill_disk:
    case Verb::fail_disk:
    case Verb::slow_disk: return read_disk_fault(context, node, step);
    case Verb::skew_clock: {
      const Fields fields{node, keys::skew_clock};
      step.targets = read_targets(context, fields.need("host"));
      step.arguments = Span{fields.need("by").signed_duration()};
      return;
    }
    case Verb::skip: step.arguments = Span{node.duration()}; return;
    default:
      if (step.verb >= Verb::add_partitions) {
        step.arguments = read_admin_arguments(context, step.verb, node);
      } else {
        step.targets = read_targets(context, node);
      }
  }
}

void refuse_real_clients(const Context& context, const Node& node, const Step& step) {
  for (const Target& target : step.targets) {
    if (target.kind != Target::Kind::client || !context.is_real(target.name)) continue;
    node.refuse(
        fmt::format("{} is no host of the scenario, and of a real client Klamm holds only the connections; use "
                    "isolate or reject, or act on the process yourself",
                    in_quotes(target.name)));
  }
}

}  // namespace

Step read_step(Context& context, const Node& node) {
  const Fields fields{node, keys::step};
  Step step{.place = node.place()};

  const Node* arguments = nullptr;
  for (const auto& [word, verb] : spellings::verbs) {
    const Node* found = fields.find(word);
    if (found == nullptr) continue;
    if (arguments != nullptr)
      found->fail(fmt::format("a step has one verb, and this has '{}' and '{}'", verb_name(step.verb), word));
    arguments = found;
    step.verb = verb;
  }
  if (arguments == nullptr) node.fail("this step has no verb, such as kill, isolate or heal");

  const Node* moment = fields.one_of({"at", "after", "when"});
  if (fields.find("at") != nullptr) step.at = moment->duration();
  if (fields.find("after") != nullptr) step.after = moment->duration();
  if (fields.find("when") != nullptr) step.when = read_condition(context, *moment);
  const auto qualifier_of_when = [&](std::string_view key) -> std::optional<sim::Duration> {
    const Node* value = fields.find(key);
    if (value == nullptr) return std::nullopt;
    if (!step.when) value->refuse("this goes only with 'when'");
    return value->duration();
  };
  step.not_before = qualifier_of_when("not_before");
  step.within = qualifier_of_when("within");
  read_arguments(context, *arguments, step);
  if (!acts_on_network(step.verb)) refuse_real_clients(context, *arguments, step);
  if (const Node* lasts = fields.find("for")) {
    if (!can_be_undone(step.verb)) lasts->refuse(fmt::format("'{}' cannot be undone", verb_name(step.verb)));
    step.lasts = lasts->duration();
  }
  if (const Node* optional = fields.find("optional")) step.optional = optional->flag();
  if (const Node* max_down = fields.find("max_down")) step.max_down = max_down->small_integer(0, limits::hosts);
  return step;
}

FaultsSpec read_faults(const Context& context, const Node& node) {
  FaultsSpec faults{.place = node.place(),
                    .kinds = {std::begin(usual_faults), std::end(usual_faults)},
                    .targets = {{.kind = Target::Kind::all}},
                    .reach_real_clients = context.served};
  if (node.is("all")) return faults;
  if (!node.is_map()) node.refuse("expected 'all', or a map such as {kinds: [kill, isolate], max: 5}");
  const Fields fields{node, keys::faults};
  if (const Node* kinds = fields.find("kinds"); kinds != nullptr && !kinds->is("all")) {
    faults.kinds.clear();
    for (const Node& item : kinds->list()) {
      const Verb kind = item.choice(spellings::verbs);
      if (!can_be_random(kind))
        item.refuse(fmt::format("'{}' as a random fault is not supported yet", verb_name(kind)));
      if (std::count(faults.kinds.begin(), faults.kinds.end(), kind) == 0) faults.kinds.push_back(kind);
    }
    if (faults.kinds.empty()) kinds->refuse("the list is empty");
  }
  if (const Node* targets = fields.find("targets")) faults.targets = read_targets(context, *targets);
  if (const Node* from = fields.find("from")) faults.from = from->duration();
  if (const Node* max = fields.find("max")) faults.max = max->small_integer(0, limits::random_faults);
  if (const Node* max_down = fields.find("max_down")) faults.max_down = max_down->small_integer(0, limits::hosts);
  return faults;
}

}  // namespace klamm::scenarios
