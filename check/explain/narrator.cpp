#include "check/explain/narrator.h"

#include <fmt/format.h>

#include <set>

#include "sim/text/figures.h"
#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

std::string_view past_tense(FaultKind kind) {
  switch (kind) {
    case FaultKind::isolated: return "was cut off from the network";
    case FaultKind::rejected: return "had its connections reset and refused";
    case FaultKind::blocked: return "lost touch with";
    case FaultKind::slowed: return "had its network slowed";
    case FaultKind::stopped: return "was stopped";
    case FaultKind::killed: return "was killed";
    case FaultKind::powered_off: return "lost power";
    case FaultKind::exited: return "exited";
    case FaultKind::finished: return "ended";
    case FaultKind::paused: return "froze";
    case FaultKind::wiped: return "had its disk wiped";
    case FaultKind::corrupted: return "had a file corrupted";
    case FaultKind::disk_full: return "had its disk filled";
    case FaultKind::disk_failed: return "had a disk fail";
    case FaultKind::disk_slow: return "had its disk slowed";
    case FaultKind::readdressed: return "came back at a new address";
    case FaultKind::drops_idle: return "began to lose idle connections";
    case FaultKind::old_address: return "was still trying the old address of";
    case FaultKind::forgotten_connection: return "used its connection to";
    case FaultKind::clock_skewed: break;
  }
  return "had its clock moved";
}

bool is_mild(FaultKind kind) {
  return kind == FaultKind::slowed || kind == FaultKind::disk_slow || kind == FaultKind::clock_skewed ||
         spares_new_connections(kind);
}

}  // namespace

std::string Narrator::at(sim::Instant moment) const { return moment_text(moment - facts.world.origin()); }

std::string Narrator::record(RecordId id) const { return facts.records[id].name.text(facts.world.names()); }

std::string Narrator::offsets(int64_t from, int64_t to) {
  return to - from == 1 ? fmt::format("offset {}", from) : fmt::format("offsets {}..{}", from, to - 1);
}

std::string Narrator::brokers(Brokers ids) {
  std::vector<int32_t> sorted{ids.begin(), ids.end()};
  std::ranges::sort(sorted);
  return fmt::format("{{{}}}", fmt::join(sorted, ", "));
}

std::string Narrator::fault(FaultId id) const {
  const Fault& fault = facts.faults[id];
  std::string text = fmt::format("{} {}", host(fault.host), past_tense(fault.kind));
  if (fault.peer != sim::no_host) text += " " + facts.world.host(fault.peer).name();
  text += " at " + at(fault.from);
  if (fault.kind == FaultKind::forgotten_connection)
    text += ", which had been silently forgotten after idling for " + span_text(sim::millis(fault.amount));
  if (fault.kind == FaultKind::exited && fault.detail != sim::Name::none) text += " (" + name(fault.detail) + ")";
  return text;
}

FaultId Narrator::fault_during(sim::Instant from, sim::Instant to, std::initializer_list<sim::HostId> suspects) const {
  // Whatever else has happened, a client that talks to nobody gets nowhere.
  for (const sim::HostId host : suspects) {
    const bool is_client = host != sim::no_host && facts.hosts[host].client != sim::Name::none;
    if (const FaultId id = is_client ? facts.dead_end_of(host, from, to) : none; id != none) return id;
  }
  FaultId best = none;
  size_t best_rank = SIZE_MAX;
  for (FaultId id = 0; id < std::ssize(facts.faults); ++id) {
    const Fault& fault = facts.faults[id];
    if (fault.from > to || fault.until < from || fault.kind == FaultKind::finished) continue;
    // It does nothing but by the connections that it has dropped.
    if (fault.kind == FaultKind::drops_idle) continue;
    const auto suspect =
        static_cast<size_t>(std::find(suspects.begin(), suspects.end(), fault.host) - suspects.begin());
    if (suspect == suspects.size() && !facts.hosts[fault.host].is_node()) continue;
    // A lost link between two hosts explains less than a fault of the whole host.
    const size_t rank =
        2 * (suspect + (is_mild(fault.kind) ? suspects.size() + 1 : 0)) + (fault.kind == FaultKind::blocked ? 1 : 0);
    if (rank >= best_rank) continue;
    best = id;
    best_rank = rank;
  }
  return best;
}

std::string Narrator::because(sim::Instant from, sim::Instant to, std::initializer_list<sim::HostId> suspects) const {
  const FaultId id = fault_during(from, to, suspects);
  std::string clause = because(id);
  const bool is_grave = id != none && !is_mild(facts.faults[id].kind);
  if (id != none && is_dead_end(facts.faults[id].kind)) return clause;
  if (is_grave && facts.faults[id].from <= from) return clause;
  for (const auto& [when, order, text] : facts.notes) {
    // A request that is held up also holds up those behind it.
    if (when >= from - 1s && when <= (is_grave ? facts.faults[id].from : to))
      return fmt::format("; at {}, {}{}", at(when), text, is_grave ? clause : "");
  }
  return clause;
}

std::string Narrator::left_behind(sim::HostId client, sim::Instant since) const {
  const FaultId id = facts.dead_end_of(client, since, never);
  if (id == none || facts.faults[id].kind != FaultKind::old_address) return "";
  const sim::HostId tried = facts.faults[id].peer;
  std::set<std::string> moved{host(tried)};
  for (const Fault& move : facts.faults) {
    if (move.kind == FaultKind::readdressed && facts.hosts[move.host].cluster == facts.hosts[tried].cluster)
      moved.insert(host(move.host));
  }
  const bool is_one = moved.size() == 1;
  return fmt::format("; {} {}, and {} still tries the old {}", list_text({moved.begin(), moved.end()}),
                     is_one ? "has a new address" : "have new addresses", host(client), is_one ? "one" : "ones");
}

const ConsumerFacts* Narrator::evicted(const GroupFacts& group, const Disruption& eviction) const {
  const auto found = std::ranges::find_if(facts.consumers, [&](const ConsumerFacts& each) {
    return &facts.groups[each.group] == &group && each.settings.client == eviction.detail;
  });
  return found == facts.consumers.end() ? nullptr : &*found;
}

std::string_view Narrator::session_setting(const GroupFacts& group, const Disruption& eviction) const {
  const ConsumerFacts* member = evicted(group, eviction);
  const bool is_groups = member != nullptr && facts.hosts[member->host].speaks_consumer_protocol;
  return is_groups ? "its group's consumer.session.timeout.ms" : "session.timeout.ms";
}

std::string Narrator::silence_of_member(const GroupFacts& group, const Disruption& eviction) const {
  const sim::Instant last_heard = eviction.at - sim::millis(eviction.amount);
  for (const sim::HostId host : group.hosts) {
    const FaultId id = fault_during(last_heard, eviction.at, {host});
    if (id != none && facts.faults[id].host == host) return because(id);
  }
  return because(last_heard, eviction.at, {eviction.host});
}

std::string Narrator::fencing_of(const ProducerFacts& producer, sim::Instant from, sim::Instant to) const {
  const sim::Name id = producer.settings.transactional_id;
  const ForcedAbort* abort = nullptr;
  for (const ForcedAbort& each : facts.forced_aborts) {
    if (each.transactional_id == id && each.at >= from && each.at <= to) abort = &each;
  }
  const ProducerFacts* rival = nullptr;
  for (const ProducerFacts& other : facts.producers) {
    const bool was_running = other.started_at <= to && facts.time_of(other.ending) >= from;
    if (other.settings.transactional_id == id && other.host != producer.host && was_running) rival = &other;
  }
  if (abort != nullptr && abort->timed_out && (rival == nullptr || rival->started_at < abort->at)) {
    return fmt::format("the transaction outlasted transaction.timeout.ms ({}), and the coordinator aborted it at {}",
                       span_text(sim::millis(abort->timeout_ms)), at(abort->at));
  }
  return rival != nullptr ? host(rival->host) + " has the same transactional.id" : "";
}

}  // namespace klamm::check
