#include "scenarios/programs/program_observer.h"

#include "check/wire/frame_cutter.h"
#include "protocol/api_key.h"
#include "protocol/codec.h"
#include "protocol/events/consumer.h"

namespace klamm::scenarios {
namespace {

// A program that sees a terminal may colour its lines.
std::string without_colours(std::string_view line) {
  std::string plain;
  for (size_t at = 0; (at = line.find("\x1b[")) != std::string_view::npos;) {
    plain.append(line.substr(0, at)) += ' ';
    line.remove_prefix(std::min(line.find_first_not_of("0123456789;", at + 2), line.size() - 1) + 1);
  }
  return plain.append(line);
}

}  // namespace

class ProgramObserver::BrokerConversation final : public sim::guest::Conversation {
 public:
  BrokerConversation(ProgramObserver& observer, const sim::Host& host, int64_t connection)
      : observer_(observer), host_(host), connection_(connection) {}

  void forward(sim::ByteSpan bytes, sim::Socket& socket) override {
    observer_.tap_.adopt_own_records();
    sim::Bytes piece = sim::Bytes::copy_of(bytes);
    try {
      while (const std::optional<sim::Bytes> frame = cutter_.cut(piece)) {
        observer_.tap_.sent(connection_, *frame);
        socket.send(*frame);
        observer_.note_joining(host_, *frame);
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
  int64_t connection_;
  wire::FrameCutter cutter_{largest_frame};
};

ProgramObserver::ProgramObserver(Topology& topology)
    : topology_(topology),
      world_(topology.simulation().world()),
      history_(topology.simulation().history()),
      ids_(topology.scenario()),
      tap_(world_, history_, check::Source::program, [this](const protocol::RecordView& record) {
        const std::optional<std::string_view> id = record.value ? ids_.first_in(*record.value) : std::nullopt;
        return id ? id : wire::header_id(record);
      }) {
  world_.observe(*this);
}

void ProgramObserver::watch(sim::Host& host, const ProgramSpec& program) {
  watched_.emplace(host.id(), Watched{&host, &program, topology_.group_of(program.name)});
  if (!program.group.empty()) tap_.follow_reading(host);
  if (!program.output.empty()) tap_.declare_output(host, topology_.name(program.output));
}

std::unique_ptr<sim::guest::Conversation> ProgramObserver::follow(sim::Host& host, const sim::Socket& socket) {
  const world::Cluster* cluster = topology_.cluster_of_broker(world_.host(socket.peer()));
  if (cluster == nullptr) return nullptr;
  watched_.at(host.id()).has_connected = true;
  tap_.opened(host, socket, cluster->id());
  return std::make_unique<BrokerConversation>(*this, host, socket.connection_id());
}

// Settling waits for a declared group, even one that assigns its own partitions. Nothing waits for any other, so its
// member is given until its first heartbeat, by when it has had its partitions for a while.
void ProgramObserver::note_joining(const sim::Host& host, const sim::Bytes& frame) {
  using protocol::ApiKey;
  constexpr size_t key_at = sizeof(int32_t);
  if (frame.size() < key_at + sizeof(ApiKey)) return;
  const auto api = static_cast<ApiKey>(protocol::load_big_endian<int16_t>(frame.data() + key_at));
  Watched& watched = watched_.at(host.id());
  const bool is_member = api == ApiKey::heartbeat || api == ApiKey::consumer_group_heartbeat;
  const bool begins_to_read = api == ApiKey::join_group || api == ApiKey::fetch;
  if (is_member || (begins_to_read && !watched.program->group.empty())) watched.joined_incarnation = host.incarnation();
}

void ProgramObserver::printed(sim::Host& host, std::string_view line) {
  const ProgramSpec& program = *watched_.at(host.id()).program;
  if (program.group.empty() || !program.output.empty()) return;
  tap_.adopt_own_records();
  const std::string plain = without_colours(line);
  line = plain;
  // A line that has one id twice, in a key and in a value, tells of one record.
  std::set<std::string_view> seen;
  while (const std::optional<std::string_view> id = ids_.first_in(line)) {
    if (seen.insert(*id).second) tap_.report_processed(host, *id);
    line.remove_prefix(id->data() + id->size() - line.data());
  }
}

// Only the wire shows a program's isolation level and, unless the file names them, its topics.
void ProgramObserver::observe(const sim::Event& event) {
  namespace events = protocol::events;
  if (!event.is<events::ConsumerStarted>() && !event.is<events::OwnershipChanged>()) return;
  const auto found = watched_.find(event.host);
  if (found == watched_.end()) return;
  Watched& watched = found->second;
  if (event.is<events::ConsumerStarted>()) {
    const auto& started = event.as<events::ConsumerStarted>();
    watched.reads_committed = started.read_committed != 0;
    // One that joins no group goes by its own name.
    if (started.group != watched.group && started.group != started.client) watched.other_group = started.group;
    for (const std::string& topic : watched.program->topics) subscribe(watched, topic);
  } else if (watched.program->topics.empty()) {
    const std::string& partition = world_.names().text_of(event.as<events::OwnershipChanged>().partition);
    subscribe(watched, partition.substr(0, partition.rfind('-')));
  }
}

void ProgramObserver::subscribe(const Watched& watched, const std::string& topic) {
  if (!subscriptions_.emplace(watched.host->id(), topic).second) return;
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
    if (watched.host->running() && lacks_topics(watched)) return watched.host;
  }
  return nullptr;
}

std::vector<std::string> ProgramObserver::unjudged_readers() const {
  std::vector<std::string> names;
  for (const auto& [id, watched] : watched_) {
    if (watched.group == sim::Name::none && watched.joined_incarnation > 0) names.push_back(watched.program->name);
  }
  return names;
}

std::vector<std::string> ProgramObserver::reading_problems() const {
  std::vector<std::string> reading_problems;
  for (const auto& [id, watched] : watched_) {
    const ProgramSpec& program = *watched.program;
    if (watched.other_group != sim::Name::none) {
      reading_problems.push_back(
          program.place.describe(fmt::format("{} joins the group '{}', but its 'group' says '{}'", program.name,
                                             world_.names().text_of(watched.other_group), program.group)));
    } else if (lacks_topics(watched) && watched.host->incarnation() > 0) {
      reading_problems.push_back(program.place.describe(fmt::format(
          "{} never began to read, so there is no telling what it left unread; name its 'topics'", program.name)));
    }
  }
  return reading_problems;
}

}  // namespace klamm::scenarios
