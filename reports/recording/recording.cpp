#include "reports/recording/recording.h"

#include <nlohmann/json.hpp>

#include "reports/phrases.h"
#include "reports/recording/packing.h"
#include "sim/text/printable.h"
#include "sim/world.h"

namespace klamm::reports {
namespace {

using nlohmann::json;

constexpr size_t most_story_moments = 1'000;
constexpr size_t most_lanes = 60;
constexpr size_t most_spans_in_a_lane = 200;
constexpr size_t most_findings_recorded = 100;
constexpr size_t most_findings_on_the_timeline = 12;
constexpr size_t most_lag_lines = 4;
constexpr size_t most_partitions_recorded = 500;
constexpr int64_t harm_slots = 400;

std::string_view fault_label(check::FaultKind kind) {
  using check::FaultKind;
  switch (kind) {
    case FaultKind::isolated: return "cut off";
    case FaultKind::rejected: return "connections reset";
    case FaultKind::blocked: return "not heard by";
    case FaultKind::slowed: return "slow network";
    case FaultKind::stopped: return "stopped";
    case FaultKind::killed: return "killed";
    case FaultKind::powered_off: return "no power";
    case FaultKind::exited: return "exited";
    case FaultKind::finished: return "finished";
    case FaultKind::paused: return "frozen";
    case FaultKind::wiped: return "disk wiped";
    case FaultKind::corrupted: return "bit flipped";
    case FaultKind::disk_full: return "disk full";
    case FaultKind::disk_failed: return "disk failed";
    case FaultKind::disk_slow: return "slow disk";
    case FaultKind::clock_skewed: break;
  }
  return "clock moved";
}

// The history keeps an isolation open until the network heals, though a rejection replaces it.
sim::Instant end_of(const check::Fault& fault, std::span<const check::Fault* const> of_host) {
  const auto replaces = [&](const check::Fault* other) {
    return other->kind == check::FaultKind::rejected && other->from_order > fault.from_order;
  };
  const auto rejection = std::find_if(of_host.begin(), of_host.end(), replaces);
  const bool is_replaced = fault.kind == check::FaultKind::isolated && rejection != of_host.end();
  return is_replaced ? std::min(fault.until, (*rejection)->from) : fault.until;
}

class RecordingWriter {
 public:
  RecordingWriter(const Recording& recording, const scenarios::RunResult& result)
      : recording_(recording), facts_(recording.facts), result_(result) {}

  json whole(const scenarios::Scenario& scenario, int64_t room) {
    json all{{"end", time(facts_.world.now())},
             {"story", story()},
             {"hosts", hosts()},
             {"groups", groups()},
             {"findings", findings()},
             {"producers", producers()},
             {"throughput", throughput()},
             {"lag", lag()},
             {"hops", Hop::kind_names},
             {"sheetSize", Sheets::size},
             {"names", names()},
             {"resolution", recording_.frames.resolution().count()}};
    room -= std::ssize(all.dump(-1, ' ', true));
    all["partitions"] = partitions(room);
    all["sheets"] = sheets(scenario, room);
    all["lacksSheets"] = all["sheets"].size() < recording_.journeys.sheets().count();
    if (all["lacksSheets"] == true) left_out_.insert("the journeys of some records");
    all["leftOut"] = left_out_;
    return all;
  }

 private:
  int64_t time(sim::Instant at) const {
    return std::max<int64_t>((std::min(at, facts_.world.now()) - facts_.world.origin()).count(), 0);
  }
  std::string text(sim::Name name) const { return printable(facts_.text_of(name)); }

  template <class Item>
  std::span<const Item> first(const std::vector<Item>& items, size_t most, const std::string& what) {
    if (items.size() > most) left_out_.insert(what);
    return std::span{items}.first(std::min(items.size(), most));
  }

  json story() {
    json lines = json::array();
    for (const check::StoryLine& line : first(result_.story, most_story_moments, "the later moments of the story")) {
      lines.push_back({{"at", line.at.count()}, {"weight", line.weight}, {"text", printable(line.text)}});
    }
    return lines;
  }

  json levels(const std::vector<Level>& all) {
    json list = json::array();
    for (const Level& level : first(all, most_spans_in_a_lane, "the later changes in busy lanes")) {
      list.push_back({time(level.at), level.value});
    }
    if (all.size() > list.size()) list.push_back({time(all[list.size()].at), 0});
    return list;
  }

  json faults(const std::vector<const check::Fault*>& all) {
    json list = json::array();
    for (const check::Fault* fault : first(all, most_spans_in_a_lane, "the later changes in busy lanes")) {
      list.push_back({{"from", time(fault->from)},
                      {"to", time(end_of(*fault, all))},
                      {"label", fault_label(fault->kind)},
                      {"peer", fault->peer},
                      {"down", check::is_process(fault->kind)}});
    }
    return list;
  }

  // When the host was its cluster's active controller.
  json control(sim::HostId host, const std::string& cluster) {
    std::vector<Level> active;
    for (const check::RoleChange& change : facts_.role_changes) {
      if (change.kind != check::RoleChange::Kind::became_controller) continue;
      if (scenarios::cluster_of(facts_.world.host(change.host).name()) != cluster) continue;
      if (change.host == host || !active.empty()) active.push_back({change.at, change.host == host ? 1 : 0});
    }
    return levels(active);
  }

  // Every host has its name here. Those with faults are the first to get a lane.
  json hosts() {
    const size_t count = facts_.hosts.size();
    std::vector<std::vector<const check::Fault*>> faults_of(count);
    for (const check::Fault& fault : facts_.faults) {
      if (fault.kind != check::FaultKind::finished) faults_of[fault.host].push_back(&fault);
    }
    std::vector<sim::HostId> order;
    json list = json::array();
    for (const check::HostFacts& host : facts_.hosts) {
      if (host.first_started != check::never) order.push_back(static_cast<sim::HostId>(list.size()));
      list.push_back({{"name", text(host.name)}, {"broker", host.broker >= 0}, {"group", host.declared_group}});
    }
    std::stable_partition(order.begin(), order.end(), [&](sim::HostId id) { return !faults_of[id].empty(); });
    const std::vector<std::pair<sim::Instant, sim::Instant>> sending = sending_spans();
    for (const sim::HostId id : first(order, most_lanes, "the lanes of some hosts")) {
      const auto member = recording_.activity.members().find(id);
      json& lane = list[id]["lane"];
      lane = {{"faults", faults(faults_of[id])},
              {"control", control(id, std::string{scenarios::cluster_of(facts_.world.host(id).name())})},
              {"owned", member == recording_.activity.members().end() ? json::array() : levels(member->second.owned)}};
      if (sending[id].first != check::never) lane["sending"] = {time(sending[id].first), time(sending[id].second)};
    }
    return list;
  }

  // By host, its first send of a record of its own and its last.
  std::vector<std::pair<sim::Instant, sim::Instant>> sending_spans() const {
    std::vector<std::pair<sim::Instant, sim::Instant>> spans(facts_.hosts.size(), {check::never, check::never});
    for (const check::Send& send : facts_.sends) {
      auto& span = spans[facts_.producers[send.producer].host];
      if (send.input == check::none) span = {std::min(span.first, send.at), send.at};
    }
    return spans;
  }

  json groups() {
    json list = json::array();
    for (const auto& [id, group] : recording_.activity.groups()) {
      list[id] = {{"name", text(facts_.groups[id].name)},
                  {"rebalancing", static_cast<size_t>(id) < most_lanes ? levels(group.rebalancing) : json::array()}};
    }
    return list;
  }

  // When the harmed records were first sent: spans of [from, to, the first of them].
  json sending_of(const check::Finding& finding) const {
    std::vector<std::pair<sim::Instant, check::RecordId>> sent;
    sent.reserve(finding.record_ids.size());
    for (const check::RecordId id : finding.record_ids) {
      sent.emplace_back(facts_.sends[facts_.records[id].first_send].at, id);
    }
    std::sort(sent.begin(), sent.end());
    json spans = json::array();
    const sim::Duration near = result_.simulated / harm_slots;
    for (size_t index = 0; index < sent.size() && spans.size() < 2 * harm_slots;) {
      const auto [from, id] = sent[index++];
      while (index < sent.size() &&
             (sent[index].first - sent[index - 1].first <= near || sent[index].second == sent[index - 1].second + 1)) {
        ++index;
      }
      const std::string name = printable(facts_.records[id].name.text(facts_.world.names()));
      spans.push_back({time(from), time(sent[index - 1].first), name});
    }
    return spans;
  }

  json findings() {
    json list = json::array();
    for (const check::Finding& finding : first(result_.verdict.findings, most_findings_recorded, "some findings")) {
      list.push_back({{"kind", check::info_of(finding.kind).name},
                      {"headline", headline_of(finding)},
                      {"count", finding.count},
                      {"cause", printable(finding.cause)},
                      {"first", finding.records.empty() ? "" : printable(finding.records.front())},
                      {"sent", list.size() < most_findings_on_the_timeline ? sending_of(finding) : json::array()}});
    }
    return list;
  }

  // The highest number among each one's records.
  json producers() const {
    std::map<sim::Name, int64_t> counts;
    for (const check::Record& record : facts_.records) {
      counts[record.name.producer] = std::max(counts[record.name.producer], record.name.number);
    }
    json list = json::array();
    for (const auto& [name, count] : counts) list.push_back({text(name), count});
    return list;
  }

  static json series(std::string_view name, const Series& series) {
    std::string bytes;
    std::vector<int64_t> previous;
    for (const Series::Bucket& bucket : series.buckets()) {
      append_differences(bytes, std::array{bucket.index, bucket.sum, bucket.peak, bucket.last}, previous);
    }
    return {{"name", name}, {"width", series.width().count()}, {"buckets", packed(bytes)}};
  }

  json throughput() const {
    json list = json::array();
    for (size_t index = 0; index < Activity::flows.size(); ++index) {
      const Series& flow = recording_.activity.throughput()[index];
      if (!flow.buckets().empty()) list.push_back(series(check::info_of(Activity::flows[index]).name, flow));
    }
    return list;
  }

  json lag() {
    std::vector<std::pair<int64_t, check::GroupId>> ranked;
    for (const auto& [id, group] : recording_.activity.groups()) {
      const auto& buckets = group.lag.buckets();
      if (!buckets.empty()) ranked.emplace_back(-std::ranges::max(buckets, {}, &Series::Bucket::peak).peak, id);
    }
    std::sort(ranked.begin(), ranked.end());
    json list = json::array();
    for (const auto& [peak, id] : first(ranked, most_lag_lines, "the lag of the groups that are least behind")) {
      list.push_back(series(text(facts_.groups[id].name), recording_.activity.groups().at(id).lag));
    }
    return list;
  }

  json names() const {
    json list = json::array();
    for (const sim::Name name : recording_.journeys.sheets().names()) list.push_back(text(name));
    return list;
  }

  // They may take a third of the room, but the first is always there.
  json partitions(int64_t& room) {
    const int64_t kept_for_sheets = room - room / 3;
    json list = json::array();
    for (const check::PartitionId id : recording_.frames.partitions()) {
      if (list.size() == most_partitions_recorded || (!list.empty() && room < kept_for_sheets)) {
        left_out_.insert("the logs of some partitions");
        break;
      }
      const check::PartitionFacts& partition = facts_.partitions[id];
      json entry{{"id", id}, {"name", text(partition.name)}, {"frames", recording_.frames.packed_frames(id)}};
      if (partition.deleted_at != check::never) entry["deleted"] = time(partition.deleted_at);
      room -= std::ssize(entry.dump());
      list.push_back(std::move(entry));
    }
    return list;
  }

  json sheets(const scenarios::Scenario& scenario, int64_t room) {
    json by_key = json::object();
    for (Sheets::Packed& sheet : recording_.journeys.sheets().pack(scenario, room)) {
      by_key[sheet.key] = json::array({std::move(sheet.rows), std::move(sheet.contents)});
    }
    return by_key;
  }

  const Recording& recording_;
  const check::Facts& facts_;
  const scenarios::RunResult& result_;
  std::set<std::string> left_out_;
};

}  // namespace

std::string recording_json(Recording& recording, const scenarios::Scenario& scenario,
                           const scenarios::RunResult& result, int64_t room) {
  const std::span findings{result.verdict.findings};
  recording.journeys.conclude(findings.first(std::min(findings.size(), most_findings_recorded)));
  std::string text;
  for (const char letter : RecordingWriter{recording, result}.whole(scenario, room).dump(-1, ' ', true)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace klamm::reports
