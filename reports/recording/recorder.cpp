#include "reports/recording/recorder.h"

#include <nlohmann/json.hpp>
#include <set>

#include "check/history/history.h"
#include "reports/phrases.h"
#include "reports/recording/journey_chunks.h"
#include "reports/recording/packing.h"
#include "sim/text/printable.h"
#include "sim/world.h"

namespace klamm::reports {
namespace {

using check::Series;
using check::Timeline;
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
    case FaultKind::readdressed: return "new address";
    case FaultKind::drops_idle: return "idle connections dropped";
    case FaultKind::old_address: return "at the old address of";
    case FaultKind::forgotten_connection: return "on a forgotten connection to";
    case FaultKind::clock_skewed: break;
  }
  return "clock moved";
}

// Makes the JSON that a page gets of a run's timeline and of the journeys of its records.
class RecordingWriter {
 public:
  RecordingWriter(const sim::World& world, const JourneyChunks& chunks, const Timeline& timeline,
                  const scenarios::RunResult& result)
      : world_(world), chunks_(chunks), timeline_(timeline), result_(result) {}

  json whole(const scenarios::Scenario& scenario, int64_t room) {
    json all{{"end", time(world_.now())},  {"story", story()},
             {"hosts", hosts()},           {"groups", groups()},
             {"findings", findings()},     {"producers", producers()},
             {"throughput", throughput()}, {"lag", lag()},
             {"hops", Hop::kind_names},    {"chunkSize", JourneyChunks::size},
             {"names", names()},           {"resolution", timeline_.resolution.count()}};
    room -= std::ssize(all.dump(-1, ' ', true));
    all["partitions"] = partitions(room);
    all["chunks"] = chunks(scenario, room);
    all["lacksChunks"] = all["chunks"].size() < chunks_.count();
    if (all["lacksChunks"] == true) left_out_.insert("the journeys of some records");
    all["leftOut"] = left_out_;
    return all;
  }

 private:
  int64_t time(sim::Instant at) const {
    return std::max<int64_t>((std::min(at, world_.now()) - world_.origin()).count(), 0);
  }
  std::string text(sim::Name name) const { return printable(world_.names().text_of(name)); }

  template <class Item>
  std::span<const Item> first(const std::vector<Item>& items, size_t most, const std::string& what) {
    if (items.size() > most) left_out_.insert(what);
    return std::span{items}.first(std::min(items.size(), most));
  }

  json story() {
    json lines = json::array();
    for (const check::StoryLine& line : first(result_.story, most_story_moments, "the later moments of the story")) {
      lines.push_back({{"at", line.at.count()}, {"weight", line.weight}, {"text", printable(line.text)}});
      if (line.voice != check::StoryLine::Voice::checker) lines.back()["isQuote"] = true;
    }
    return lines;
  }

  json levels(const std::vector<Timeline::Level>& all) {
    json list = json::array();
    for (const Timeline::Level& level : first(all, most_spans_in_a_lane, "the later changes in busy lanes")) {
      list.push_back({time(level.at), level.value});
    }
    if (all.size() > list.size()) list.push_back({time(all[list.size()].at), 0});
    return list;
  }

  json faults(const std::vector<check::Fault>& all) {
    json list = json::array();
    for (const check::Fault& fault : first(all, most_spans_in_a_lane, "the later changes in busy lanes")) {
      list.push_back({{"from", time(fault.from)},
                      {"to", time(fault.until)},
                      {"label", fault_label(fault.kind)},
                      {"peer", fault.peer},
                      {"down", check::is_process(fault.kind)}});
    }
    return list;
  }

  // Every host has its name here. Those with faults are the first to get a lane.
  json hosts() {
    std::vector<sim::HostId> order;
    json list = json::array();
    for (const Timeline::Host& host : timeline_.hosts) {
      if (host.has_run) order.push_back(static_cast<sim::HostId>(list.size()));
      list.push_back({{"name", printable(host.name)}, {"broker", host.is_broker}, {"group", host.group}});
    }
    std::ranges::stable_partition(order, [&](sim::HostId id) { return !timeline_.hosts[id].faults.empty(); });
    for (const sim::HostId id : first(order, most_lanes, "the lanes of some hosts")) {
      const Timeline::Host& host = timeline_.hosts[id];
      json& lane = list[id]["lane"];
      lane = {{"faults", faults(host.faults)}, {"control", levels(host.control)}, {"owned", levels(host.owned)}};
      if (host.first_send != check::never) lane["sending"] = {time(host.first_send), time(host.last_send)};
    }
    return list;
  }

  json groups() {
    json list = json::array();
    for (const Timeline::Group& group : timeline_.groups) {
      list.push_back({{"name", printable(group.name)},
                      {"rebalancing", list.size() < most_lanes ? levels(group.rebalancing) : json::array()}});
    }
    return list;
  }

  // When the harmed records were first sent: spans of [from, to, the first of them].
  json sending_of(std::vector<Timeline::HarmedRecord> sent) const {
    std::ranges::sort(sent, {}, [](const auto& record) { return std::pair{record.sent_at, record.id}; });
    json spans = json::array();
    const sim::Duration near = result_.simulated / harm_slots;
    for (size_t index = 0; index < sent.size() && spans.size() < 2 * harm_slots;) {
      const Timeline::HarmedRecord& start = sent[index++];
      while (index < sent.size() &&
             (sent[index].sent_at - sent[index - 1].sent_at <= near || sent[index].id == sent[index - 1].id + 1)) {
        ++index;
      }
      spans.push_back({time(start.sent_at), time(sent[index - 1].sent_at), printable(start.name.text(world_.names()))});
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
                      {"sent", list.size() < most_findings_on_the_timeline ? sending_of(timeline_.harmed[list.size()])
                                                                           : json::array()}});
      // No hop of a journey tells of these.
      if (finding.harm && finding.harm->evidence.call != check::none) list.back()["calls"] = finding.records;
    }
    return list;
  }

  // The highest number among each one's records.
  json producers() const {
    json list = json::array();
    for (const auto& [name, count] : timeline_.highest_numbers) list.push_back({text(name), count});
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
    for (size_t index = 0; index < Timeline::flows.size(); ++index) {
      const Series& flow = timeline_.throughput[index];
      if (!flow.buckets().empty()) list.push_back(series(check::info_of(Timeline::flows[index]).name, flow));
    }
    return list;
  }

  json lag() {
    std::vector<std::pair<int64_t, check::GroupId>> ranked;
    for (check::GroupId id = 0; id < std::ssize(timeline_.groups); ++id) {
      const auto& buckets = timeline_.groups[id].lag.buckets();
      if (!buckets.empty()) ranked.emplace_back(-std::ranges::max(buckets, {}, &Series::Bucket::peak).peak, id);
    }
    std::sort(ranked.begin(), ranked.end());
    json list = json::array();
    for (const auto& [peak, id] : first(ranked, most_lag_lines, "the lag of the groups that are least behind")) {
      list.push_back(series(printable(timeline_.groups[id].name), timeline_.groups[id].lag));
    }
    return list;
  }

  json names() const {
    json list = json::array();
    for (const sim::Name name : chunks_.names()) list.push_back(text(name));
    return list;
  }

  std::string frames(const Timeline::Partition& partition) const {
    std::string bytes;
    std::vector<int64_t> previous;
    sim::Instant previous_at = world_.origin();
    for (const Timeline::Frame& frame : partition.frames) {
      append_varint(bytes, (frame.at - std::exchange(previous_at, frame.at)).count());
      append_varint(bytes, std::ssize(frame.values));
      append_differences(bytes, frame.values, previous);
    }
    return packed(bytes);
  }

  // They may take a third of the room, but the first is always there.
  json partitions(int64_t& room) {
    const int64_t kept_for_chunks = room - room / 3;
    json list = json::array();
    for (const Timeline::Partition& partition : timeline_.partitions) {
      if (list.size() == most_partitions_recorded || (!list.empty() && room < kept_for_chunks)) {
        left_out_.insert("the logs of some partitions");
        break;
      }
      json entry{{"id", partition.id}, {"name", printable(partition.name)}, {"frames", frames(partition)}};
      if (partition.deleted_at != check::never) entry["deleted"] = time(partition.deleted_at);
      room -= std::ssize(entry.dump());
      list.push_back(std::move(entry));
    }
    return list;
  }

  json chunks(const scenarios::Scenario& scenario, int64_t room) {
    json by_key = json::object();
    for (JourneyChunks::Packed& chunk : chunks_.pack(scenario, room)) {
      by_key[chunk.key] = json::array({std::move(chunk.rows), std::move(chunk.contents)});
    }
    return by_key;
  }

  const sim::World& world_;
  const JourneyChunks& chunks_;
  const Timeline& timeline_;
  const scenarios::RunResult& result_;
  std::set<std::string> left_out_;
};

}  // namespace

struct Recorder::Recording {
  explicit Recording(const check::History& history)
      : chunks(history.world()), recorder(history, [this](const Hop& hop) { chunks.add(hop); }) {}

  JourneyChunks chunks;
  check::TimelineRecorder recorder;
};

Recorder::Recorder(const scenarios::Scenario& scenario, int64_t room) : scenario_(scenario), room_(room) {}

Recorder::~Recorder() = default;

void Recorder::watch(scenarios::RunOptions& options) {
  options.on_begin = [this](const check::History& history) { recording_ = std::make_unique<Recording>(history); };
  options.on_end = [this](const check::History& history, const scenarios::RunResult& result) {
    finish(history.world(), result);
  };
}

void Recorder::finish(const sim::World& world, const scenarios::RunResult& result) {
  const std::span findings{result.verdict.findings};
  const Timeline timeline =
      recording_->recorder.finish(findings.first(std::min(findings.size(), most_findings_recorded)));
  for (const std::vector<Timeline::HarmedRecord>& records : timeline.harmed) {
    for (const Timeline::HarmedRecord& record : records)
      recording_->chunks.prefer(record, &record == &records.front() ? 0 : 1);
  }
  const nlohmann::json whole = RecordingWriter{world, recording_->chunks, timeline, result}.whole(scenario_, room_);
  json_.clear();
  for (const char& letter : whole.dump(-1, ' ', true))
    json_ += letter == '<' ? "\\u003c" : std::string_view{&letter, 1};
}

}  // namespace klamm::reports
