#include "scenarios/programs/program_observer.h"

#include "check/wire/frame_cutter.h"
#include "protocol/api_key.h"
#include "protocol/codec.h"
#include "protocol/events/outside.h"
#include "scenarios/model/group_protocol.h"
#include "scenarios/programs/quoting.h"
#include "sim/events.h"

namespace klamm::scenarios {
namespace {

constexpr sim::Duration time_to_join = 10s;
// For a program that is in another group, and may yet join its own too.
constexpr sim::Duration time_to_join_own = 2min;

std::string topic_of_partition(const std::string& partition) { return partition.substr(0, partition.rfind('-')); }

}  // namespace

class ProgramObserver::BrokerConversation final : public sim::guest::Conversation {
 public:
  BrokerConversation(ProgramObserver& observer, const sim::Host& host, const world::Cluster& cluster,
                     int64_t connection)
      : observer_(observer), host_(host), cluster_(cluster), connection_(connection) {}

  void forward(sim::ByteSpan bytes, sim::Socket& socket) override {
    observer_.tap_.adopt_own_records();
    sim::Bytes piece = sim::Bytes::copy_of(bytes);
    try {
      while (const std::optional<sim::Bytes> frame = cutter_.cut(piece)) {
        observer_.tap_.sent(connection_, *frame);
        socket.send(*frame);
        observer_.note_request(host_, cluster_, *frame);
      }
    } catch (const protocol::MalformedMessage&) {
      // A broker would hang up too.
      socket.close();
    }
  }

  // A broker sends each frame in one piece.
  void heard(const sim::Bytes& piece) override { observer_.tap_.received(connection_, piece); }
  void closed() override { observer_.tap_.closed(connection_); }

 private:
  static constexpr size_t largest_frame = 256 << 20;

  ProgramObserver& observer_;
  const sim::Host& host_;
  const world::Cluster& cluster_;
  int64_t connection_;
  wire::FrameCutter cutter_{largest_frame};
};

ProgramObserver::ProgramObserver(Topology& topology, LoginWatch& logins)
    : topology_(topology),
      logins_(logins),
      world_(topology.simulation().world()),
      history_(topology.simulation().history()),
      transcript_(std::make_shared<Transcript>(topology.scenario(), world_)),
      tap_(world_, history_, check::Source::program,
           [this](const protocol::RecordView& record) { return id_of(record); }) {
  world_.observe(*this);
  world_.observe(*transcript_);
  if (topology.scenario().callers.empty()) return;
  tap_.look_for_calls([this](const protocol::RecordView& record) { return ids_.calls_in(record.value.value_or("")); });
}

std::optional<std::string_view> ProgramObserver::id_of(const protocol::RecordView& record) const {
  if (const auto id = record.value ? ids_.first_in(*record.value) : std::nullopt) return id;
  if (const auto id = wire::header_id(record)) return id;
  // A service may keep the call's name in the key alone.
  const std::vector<std::string_view> calls = ids_.calls_in(record.value ? record.key.value_or("") : "");
  return calls.empty() ? std::nullopt : std::optional{calls.front()};
}

void ProgramObserver::watch(sim::Host& host, const ProgramSpec& program) {
  watched_.emplace(host.id(), Watched{&host, &program, topology_.group_of(program.name)});
  if (!program.group.empty()) tap_.follow_reading(host);
  if (!program.output.empty()) tap_.declare_output(host, topology_.name(program.output));
}

std::unique_ptr<sim::guest::Conversation> ProgramObserver::follow(sim::Host& host, const sim::Socket& socket) {
  const world::Cluster* cluster = topology_.cluster_of_broker(world_.host(socket.peer()));
  if (cluster == nullptr) return transcript_->follow(host, socket);
  watched_.at(host.id()).has_connected = true;
  tap_.opened(host, socket, cluster->id());
  return std::make_unique<BrokerConversation>(*this, host, *cluster, socket.connection_id());
}

// Settling waits for a declared group, even one that assigns its own partitions. Nothing waits for any other, so its
// member is given until its first heartbeat, by when it has had its partitions for a while.
void ProgramObserver::note_request(const sim::Host& host, const world::Cluster& cluster, const sim::Bytes& frame) {
  using protocol::ApiKey;
  constexpr size_t key_at = sizeof(int32_t);
  if (frame.size() < key_at + sizeof(ApiKey)) return;
  const auto api = static_cast<ApiKey>(protocol::load_big_endian<int16_t>(frame.data() + key_at));
  logins_.requested(host, cluster, api);
  Watched& watched = watched_.at(host.id());
  const bool is_member = api == ApiKey::heartbeat || is_joining_heartbeat(api);
  const bool begins_to_read = api == ApiKey::join_group || api == ApiKey::fetch;
  if (is_member || (begins_to_read && !watched.program->group.empty())) watched.joined_incarnation = host.incarnation();
}

void ProgramObserver::printed(sim::Host& host, std::string_view line) {
  const ProgramSpec& program = *watched_.at(host.id()).program;
  if (program.group.empty() || !program.output.empty()) return;
  tap_.adopt_own_records();
  const std::string plain = without_controls(line, " ");
  const std::vector<std::string_view> ids = ids_.all_in(plain);
  if (ids.empty()) return;
  using Report = wire::WireTap::Report;
  const Report report = tells_of_trouble(plain) ? Report::of_trouble : Report::plain;
  for (const std::string_view id : ids) tap_.report_processed(host, id, report);
}

// Only the wire shows a program's isolation level and, unless the file names them, its topics.
void ProgramObserver::observe(const sim::Event& event) {
  namespace events = protocol::events;
  const bool is_of_fetching =
      event.is<events::FetchMoved>() || event.is<events::FetchSent>() || event.is<sim::ProcessEnded>();
  if (!is_of_fetching && !event.is<events::ConsumerStarted>() && !event.is<events::OwnershipChanged>()) return;
  const auto found = watched_.find(event.host);
  if (found == watched_.end()) return;
  Watched& watched = found->second;
  if (event.is<events::ConsumerStarted>()) {
    watched.reads_committed = event.as<events::ConsumerStarted>().read_committed != 0;
    for (const std::string& topic : watched.program->topics) subscribe(watched, topic);
  } else if (watched.program->topics.empty() && is_of_fetching) {
    note_fetch(watched, event);
  } else if (watched.program->topics.empty()) {
    subscribe(watched, topic_of_partition(world_.names().text_of(event.as<events::OwnershipChanged>().partition)));
  }
}

void ProgramObserver::note_fetch(Watched& watched, const sim::Event& event) {
  if (event.is<protocol::events::FetchMoved>()) {
    const auto& moved = event.as<protocol::events::FetchMoved>();
    const std::string topic = topic_of_partition(world_.names().text_of(moved.partition));
    if (moved.is_sure != 0) return subscribe(watched, topic);
    if (watched.fetched_topics.empty()) watched.first_fetch = event.at;
    watched.fetched_topics.insert(topic);
  }
  const bool has_finished = event.is<sim::ProcessEnded>() && event.as<sim::ProcessEnded>().how == sim::Ending::finished;
  if (!lacks_topics(watched) || (!has_finished && event.at - watched.first_fetch < time_to_join)) return;
  for (const std::string& topic : watched.fetched_topics) subscribe(watched, topic);
}

void ProgramObserver::subscribe(const Watched& watched, const std::string& topic) {
  if (history_.is_of_framework(world_.names().find(topic)) ||
      !subscriptions_.emplace(watched.program->name, topic).second)
    return;
  history_.declare({.name = watched.program->name,
                    .group = world_.names().text_of(watched.group),
                    .topics = {topic},
                    .read_committed = watched.reads_committed});
}

bool ProgramObserver::lacks_topics(const Watched& watched) const {
  return watched.group != sim::Name::none && !history_.has_subscriptions(watched.group);
}

const sim::Host* ProgramObserver::yet_to_read() const {
  for (const auto& [id, watched] : watched_) {
    if (!watched.host->running() || !lacks_topics(watched)) continue;
    if (tap_.stray_group(*watched.host) == sim::Name::none || world_.now() - world_.origin() < time_to_join_own)
      return watched.host;
  }
  return nullptr;
}

std::vector<std::string> ProgramObserver::unjudged_readers() const {
  std::vector<std::string> names;
  for (const auto& [id, watched] : watched_) {
    if (watched.group == sim::Name::none && watched.joined_incarnation > 0) names.push_back(watched.program->name);
  }
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::vector<std::string> ProgramObserver::reading_problems() const {
  // One instance may have been given nothing to read, as a Connect worker without a task.
  const auto is_stray = [this](const ProgramSpec& program) {
    return std::ranges::all_of(watched_, [&](const auto& entry) {
      const Watched& each = entry.second;
      return each.program != &program || each.host->incarnation() == 0 ||
             tap_.stray_group(*each.host) != sim::Name::none;
    });
  };
  std::vector<std::string> reading_problems;
  for (const auto& [id, watched] : watched_) {
    const ProgramSpec& program = *watched.program;
    if (const sim::Name other = tap_.stray_group(*watched.host); other != sim::Name::none && is_stray(program)) {
      reading_problems.push_back(
          program.place.describe(fmt::format("{} joins the group '{}', but its 'group' says '{}'", program.name,
                                             world_.names().text_of(other), program.group)));
    } else if (lacks_topics(watched) && watched.host->incarnation() > 0) {
      reading_problems.push_back(program.place.describe(fmt::format(
          "{} never began to read, so there is no telling what it left unread; name its 'topics'", program.name)));
    }
  }
  reading_problems.erase(std::unique(reading_problems.begin(), reading_problems.end()), reading_problems.end());
  return reading_problems;
}

}  // namespace klamm::scenarios
