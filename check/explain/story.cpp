#include "check/explain/story.h"

#include <fmt/core.h>

#include <set>

#include "check/explain/narrator.h"
#include "check/explain/queue_story.h"
#include "check/explain/tiers.h"
#include "check/history/history.h"
#include "check/history/work_left.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

using Weight = StoryLine::Weight;

// Moments that differ only in their subject, and lie this close together, make one line.
constexpr sim::Duration joined_within = 2s;
// Failed sends with one reason make one line as long as they follow each other this closely.
constexpr sim::Duration failures_joined_within = 65s;

struct Moment {
  sim::Instant at;
  Weight weight;
  // The subjects stand for "{}". Where the verb depends on their number it follows them as "<is|are>".
  std::string sentence;
  std::set<std::string> subjects;
  bool keeps_its_time = false;  // its order among its like matters, so it is joined only with those of the same instant
};

std::string in_words(const Moment& moment) {
  std::string text = moment.sentence;
  if (moment.subjects.empty()) return text;
  if (size_t open = text.find("{} <"); open != std::string::npos) {
    open += 3;
    const size_t bar = text.find('|', open);
    const size_t close = text.find('>', bar);
    text.replace(
        open, close - open + 1,
        moment.subjects.size() == 1 ? text.substr(open + 1, bar - open - 1) : text.substr(bar + 1, close - bar - 1));
  }
  return text.replace(text.find("{}"), 2, list_text({moment.subjects.begin(), moment.subjects.end()}));
}

class StoryWriter {
 public:
  explicit StoryWriter(const Facts& facts) : facts_(facts), say_(facts) {}

  std::vector<StoryLine> tell() {
    tell_notes();
    for (const Fault& fault : facts_.faults) {
      if (fault.kind == FaultKind::blocked) blocks_.try_emplace({fault.from, fault.host, fault.peer}, fault.from_order);
    }
    for (const Fault& fault : facts_.faults) tell_fault(fault);
    for (const RoleChange& change : facts_.role_changes) tell_role(change);
    for (const PartitionFacts& partition : facts_.partitions) {
      if (!partition.internal) tell_partition(partition);
      if (partition.tier.is_used) tell_tier(partition);
    }
    tell_calls();
    tell_sends();
    for (const ForcedAbort& abort : facts_.forced_aborts) {
      add(abort.at, Weight::reaction, say_.name(abort.transactional_id),
          abort.timed_out
              ? "the open transaction of {} is aborted, being older than " + span_text(sim::millis(abort.timeout_ms))
              : "a new producer takes over the id {}, and aborts what was open");
    }
    for (const GroupFacts& group : facts_.groups) tell_group(group);
    return join();
  }

 private:
  // Within one instant, faults keep the order of their events, and what came of them follows.
  using Place = std::pair<sim::Instant, uint64_t>;

  void add(sim::Instant at, Weight weight, std::string subject, std::string sentence, uint64_t order = UINT64_MAX) {
    if (at == never) return;
    moments_.emplace(Place{at, order},
                     Moment{at, weight, std::move(sentence), {std::move(subject)}, order != UINT64_MAX});
  }

  // An intercept may strike again and again; only its first time is news.
  void tell_notes() {
    std::set<std::string> wordings;
    for (const Note& note : facts_.notes) {
      const bool is_news = wordings.insert(without_numbers(note.text)).second;
      moments_.emplace(Place{note.at, note.order},
                       Moment{note.at, is_news ? Weight::fault : Weight::detail, note.text, {}, true});
    }
  }

  void tell_fault(const Fault& fault) {
    const auto tell = [&](std::string begins, std::string ends) {
      add(fault.from, Weight::fault, say_.host(fault.host), std::move(begins), fault.from_order);
      if (!ends.empty()) add(fault.until, Weight::reaction, say_.host(fault.host), std::move(ends), fault.until_order);
    };
    const std::string healed = "the network heals for {}";
    const std::string started = "{} <starts|start> again";
    const std::string repaired = "the disk of {} is repaired";
    switch (fault.kind) {
      case FaultKind::isolated: return tell("{} <is|are> cut off from the network", healed);
      case FaultKind::rejected: return tell("connections of {} are reset, and new ones refused", healed);
      case FaultKind::blocked: return tell_block(fault, healed);
      case FaultKind::slowed: return tell("the network slows down for {}", healed);
      case FaultKind::stopped: return tell("{} <is|are> shut down", started);
      case FaultKind::killed: return tell("{} <is|are> killed", started);
      case FaultKind::powered_off: return tell("{} <loses|lose> power", started);
      case FaultKind::exited: return tell("{} <exits|exit>: " + say_.name(fault.detail), started);
      case FaultKind::finished: return;
      case FaultKind::paused: return tell("{} <freezes|freeze>", "{} <runs|run> again");
      case FaultKind::wiped: return tell("the disk of {} is wiped", "");
      case FaultKind::corrupted: return tell("a bit flips on the disk of {}", "");
      case FaultKind::disk_full: return tell("the disk of {} is filled", repaired);
      case FaultKind::disk_failed: return tell("the disk of {} fails", repaired);
      case FaultKind::disk_slow: return tell("the disk of {} slows down", repaired);
      case FaultKind::clock_skewed: return tell("the clock of {} moves by " + span_text(sim::millis(fault.amount)), "");
      case FaultKind::readdressed: return tell("{} <has a new address|have new addresses>", "");
      case FaultKind::drops_idle:
        return tell("connections of {} are now forgotten after idling for " + span_text(sim::millis(fault.amount)), "");
      case FaultKind::old_address:
      case FaultKind::forgotten_connection: return tell_dead_end(fault);
    }
  }

  // A client tries one old address after another, and only the first is news.
  void tell_dead_end(const Fault& fault) {
    const bool is_old = fault.kind == FaultKind::old_address;
    const auto [last, is_first] = dead_ends_.try_emplace({fault.host, fault.kind}, fault.until);
    const sim::Instant before = std::exchange(last->second, fault.until);
    if (is_old && !is_first && before >= fault.from - failures_joined_within) return;
    const bool is_client = facts_.hosts[fault.host].client != sim::Name::none;
    add(fault.from, is_client && is_first ? Weight::reaction : Weight::detail, say_.host(fault.host),
        fmt::format("{{}} {} {}, where nothing answers",
                    is_old ? "<tries|try> the old address of" : "<uses|use> a forgotten connection to",
                    facts_.world.host(fault.peer).name()));
  }

  // A partition is a block in each direction, and is told once.
  void tell_block(const Fault& fault, const std::string& healed) {
    const auto reverse = blocks_.find({fault.from, fault.peer, fault.host});
    const bool is_mutual = reverse != blocks_.end();
    if (is_mutual && reverse->second < fault.from_order) return;
    add(fault.from, Weight::fault, facts_.world.host(fault.peer).name(),
        say_.host(fault.host) + (is_mutual ? " loses touch with {}" : " is no longer heard by {}"), fault.from_order);
    add(fault.until, Weight::reaction, say_.host(fault.host), healed, fault.until_order);
  }

  void tell_role(const RoleChange& change) {
    const std::string& host = say_.host(change.host);
    switch (change.kind) {
      case RoleChange::Kind::fenced: return add(change.at, Weight::detail, host, "the controller gives up on {}");
      case RoleChange::Kind::became_controller:
        return add(change.at, Weight::reaction, host, "{} <becomes|become> the active controller");
      case RoleChange::Kind::directory_full:
        return add(change.at, Weight::harm, host, "{} <runs|run> out of space in " + say_.name(change.directory),
                   change.order);
      case RoleChange::Kind::directory_failed:
        return add(change.at, Weight::harm, host, "{} <takes|take> " + say_.name(change.directory) + " offline",
                   change.order);
    }
  }

  void tell_partition(const PartitionFacts& partition) {
    const std::string& name = say_.name(partition.name);
    for (size_t index = 1; index < partition.terms.size(); ++index) {
      const Term& term = partition.terms[index];
      if (term.leader == sim::no_host) {
        add(term.at, Weight::reaction, name, "{} <has|have> no leader");
      } else if (term.election == events::Election::unclean) {
        add(term.at, Weight::harm, name, say_.host(term.leader) + " is elected leader of {} from outside the ISR");
      } else if (term.lacks_committed) {
        add(term.at, Weight::harm, name,
            say_.host(term.leader) + " becomes leader of {} without all that was committed");
      } else {
        add(term.at, Weight::reaction, name, say_.host(term.leader) + " becomes leader of {}");
      }
    }
    for (size_t index = 1; index < partition.isr_changes.size(); ++index) {
      const IsrChange& change = partition.isr_changes[index];
      const Term* term = partition.term_at(change.at);
      if (term != nullptr && term->at == change.at) continue;
      const bool shrinks = change.isr.size() < partition.isr_changes[index - 1].isr.size();
      if (shrinks && !change.isr.empty()) {
        add(change.at, change.isr.size() == 1 ? Weight::reaction : Weight::detail, name,
            "the ISR of {} shrinks to " + Narrator::brokers(change.isr));
      } else if (change.isr.size() == partition.assigned.size()) {
        add(change.at, Weight::detail, name, "the ISR of {} is full again");
      }
    }
    const bool lost_committed = std::ranges::any_of(partition.terms, &Term::lacks_committed);
    for (const Truncation& cut : partition.truncations) {
      // What a follower loses with its page cache, it simply fetches again.
      add(cut.at, cut.reason || lost_committed ? Weight::harm : Weight::detail, say_.host(cut.host),
          fmt::format("{{}} {} {} of {}", cut.reason ? "<truncates|truncate>" : "<comes|come> back without",
                      Narrator::offsets(cut.from, cut.to), name));
    }
    for (const Removal& removal : partition.removals) {
      if (removal.is_on_request()) continue;
      add(removal.at, Weight::reaction, fmt::format("{} of {}", Narrator::offsets(removal.from, removal.to), name),
          "retention deletes {}");
    }
    for (const Cleaning& cleaning : partition.cleanings) {
      if (cleaning.removed > 0)
        add(cleaning.at, Weight::detail, say_.host(cleaning.host), "{} <compacts|compact> " + name);
    }
  }

  struct Period {
    sim::Instant from;
    sim::Instant to;
    int64_t count;
  };

  static void extend(std::vector<Period>& known, sim::Instant at) {
    if (known.empty() || at - known.back().to > failures_joined_within) known.push_back({at, at, 0});
    Period& period = known.back();
    period = {std::min(period.from, at), std::max(period.to, at), period.count + 1};
  }

  std::string until(const Period& period) const {
    return period.to - period.from < 1s ? "" : ", until " + say_.at(period.to);
  }

  void tell_tier(const PartitionFacts& partition) {
    const std::string& name = say_.name(partition.name);
    const std::string& store = name_of_store(facts_, partition);
    const TierFacts& tier = partition.tier;
    if (!tier.segments.empty())
      add(tier.segments.front().at, Weight::reaction, name, store + " gets the first segment of {}");
    const auto first_deletion = std::ranges::find(tier.local_removals, false, &LocalRemoval::is_restart);
    if (first_deletion != tier.local_removals.end())
      add(first_deletion->at, Weight::detail, name, "the oldest records of {} begin to leave the brokers' disks");
    for (const LocalRemoval& removal : tier.local_removals) {
      if (!removal.is_restart) continue;
      add(removal.at, Weight::reaction, say_.host(removal.host),
          fmt::format("{{}} <starts|start> {} again at offset {}, and {} has the rest", name, removal.to, store));
    }
    std::map<std::string, std::vector<Period>> failures;  // by sentence
    for (const StoreWait& wait : tier.waits) {
      if (wait.outcome == events::StoreOutcome::done) continue;
      if (wait.use == events::StoreUse::rebuild) {
        extend(failures[fmt::format("{} cannot catch up on {{}} without {}", say_.host(wait.host), store)], wait.at);
      } else if (wait.use == events::StoreUse::copy) {
        extend(failures[fmt::format("{{}} cannot be copied to {}", store)], wait.at);
      } else {
        extend(failures[fmt::format("fetches of {{}} get nothing from {}", store)], wait.at);
      }
    }
    for (const auto& [sentence, periods] : failures) {
      for (const Period& period : periods) add(period.from, Weight::reaction, name, sentence + until(period));
    }
  }

  void tell_calls() {
    for (const auto& [caller, ids] : facts_.calls.by_caller) {
      const Period all{facts_.calls.all[ids.front()].at, facts_.calls.all[ids.back()].at, std::ssize(ids)};
      add(all.from, Weight::reaction, say_.name(caller),
          fmt::format("{{}} <makes|each make> {}{}", counted(all.count, "call"), until(all)));
      std::map<int64_t, std::vector<Period>> failures;  // by status
      for (const CallId id : ids) {
        if (const Call& call = facts_.calls.all[id]; call.has_failed()) extend(failures[call.status], call.ended_at);
      }
      for (const auto& [status, periods] : failures) {
        for (const Period& period : periods) {
          add(period.from, Weight::reaction, say_.name(caller),
              fmt::format("{{}} <gets|each get> {} to {}{}",
                          status == 0 ? "no answer" : fmt::format("the answer {}", status),
                          counted(period.count, "call"), until(period)));
        }
      }
    }
  }

  void tell_sends() {
    std::map<std::pair<sim::Name, sim::Name>, std::vector<Period>> periods;  // by client and error
    std::map<sim::Name, std::vector<Period>> outwaited;
    std::map<sim::Name, Period> activity;
    for (SendId id = 0; id < std::ssize(facts_.sends); ++id) {
      const Send& send = facts_.sends[id];
      const Record& record = facts_.records[send.record];
      if (send.input == none && record.first_send == id && !facts_.is_of_framework(record.topic)) {
        Period& all = activity.try_emplace(record.client, Period{send.at, send.at, 0}).first->second;
        all = {all.from, send.at, all.count + 1};
      }
      if (send.outwaited_at != never) extend(outwaited[record.client], send.outwaited_at);
      if (send.answer == Answer::failed) extend(periods[{record.client, send.error}], send.answered_at);
    }
    for (const auto& [client, all] : activity) {
      add(all.from, Weight::reaction, say_.name(client),
          fmt::format("{{}} <sends|each send> {}{}", counted(all.count, "record"), until(all)));
    }
    for (const auto& [client, known] : outwaited) {
      for (const Period& period : known) {
        add(period.from, Weight::harm, say_.name(client),
            fmt::format("the wait of {{}} runs out for {}{}", counted(period.count, "send"), until(period)));
      }
    }
    for (const auto& [key, known] : periods) {
      for (const Period& period : known) {
        add(period.from, Weight::harm, say_.name(key.first),
            fmt::format("the producer of {{}} gives up on {}{}{}{}", counted(period.count, "record"),
                        key.second == sim::Name::none ? "" : " with ", say_.name(key.second), until(period)));
      }
    }
  }

  CopyId first_passed(const GroupFacts& group, PartitionId id, const Jump& jump) const {
    const auto next_from = [&](Offset offset) {
      return next_to_read(facts_, facts_.partitions[id], offset, group.progress.get(id).read_committed);
    };
    // A group that has moved may have finished the record in the other cluster.
    const auto was_read = [&](CopyId copy) {
      if (group.is_judged_by_fetches()) return group.fetching.copies.get(copy).by != none;
      return facts_.has_mirrors && facts_.reading_of(group, facts_.copies[copy].record).finished_at <= jump.at;
    };
    CopyId next = next_from(jump.from);
    while (next != none && was_read(next)) next = next_from(facts_.copies[next].offset + 1);
    return next;
  }

  void tell_group(const GroupFacts& group) {
    const std::string& name = say_.name(group.name);
    for (const sim::HostId host : group.hosts) {
      const sim::Instant started = facts_.hosts[host].first_started;
      if (started > facts_.world.origin()) add(started, Weight::fault, say_.host(host), "{} <starts|start>");
    }
    for (const Disruption& event : group.disrupted_by(DisruptionKind::session_timeout)) {
      add(event.at, Weight::reaction, name,
          fmt::format("the group {{}} evicts a member that was silent for {}", span_text(sim::millis(event.amount))));
    }
    for (const auto& [at, protocol] : group.conversions) {
      const char* sentence = protocol == events::ConvertedTo::consumer
                                 ? "the group {} passes to the consumer protocol"
                                 : "the group {} goes back to the classic protocol";
      moments_.emplace(Place{at, UINT64_MAX}, Moment{at, Weight::reaction, sentence, {name}, true});
    }
    for (const Disruption& event : group.disrupted_by(DisruptionKind::slow_poll)) {
      add(event.at, Weight::reaction, say_.host(event.host), "{} <leaves|leave> the group, having polled too late");
    }
    for (const Disruption& event : group.disrupted_by(DisruptionKind::commit_failed)) {
      add(event.at, Weight::detail, say_.host(event.host),
          (group.is_queue ? "an acknowledgement" : "a commit") + (" of {} fails with " + say_.name(event.detail)));
    }
    if (group.is_queue) {
      for (const QueueMoment& moment : moments_of_queue(facts_, group))
        add(moment.at, moment.is_harm ? Weight::harm : Weight::reaction, moment.subject, moment.sentence);
    }
    for (PartitionId id = 0; id < std::ssize(facts_.partitions); ++id) {
      const Progress& progress = group.progress.get(id);
      add(progress.expiry.at, Weight::harm, name, "the offsets of {} expire");
      if (const std::optional<Translation>& last = progress.translation) {
        add(last->at, Weight::reaction, say_.name(facts_.partitions[id].name),
            fmt::format("{} last translates the offsets of {} for {{}}", say_.host(last->mirror), name));
      }
      for (const Jump& jump : progress.jumps) {
        if (facts_.is_of_framework(facts_.partitions[id].topic)) break;
        const CopyId passed = first_passed(group, id, jump);
        const bool only_markers = passed == none || facts_.copies[passed].offset >= jump.to;
        if (only_markers && (group.is_judged_by_fetches() || facts_.partitions[id].removal_of(jump.from) == nullptr))
          continue;
        add(jump.at, Weight::harm, say_.name(facts_.partitions[id].name),
            say_.host(facts_.consumers[jump.consumer].host) + " passes over unread records of {}");
      }
    }
    for (const CopyId id : group.failed_copies) {
      const RecordId record = facts_.copies[id].record;
      const Reading& reading = facts_.reading_of(group, record);
      const bool is_bystander = reading.failed_with != none && reading.failed_with != record;
      add(reading.failed_at, Weight::harm, say_.record(record),
          fmt::format("{} {} {{}}{}", say_.host(facts_.consumers[reading.handed_to].host),
                      reading.undecodable ? "cannot deserialise"
                      : is_bystander      ? "fails, with the same batch, on"
                                          : "fails on",
                      reading.given_up        ? ", and goes on"
                      : reading.dead_lettered ? ", and makes a dead letter of it"
                                              : ""));
    }
    sim::Instant last = sim::Instant::min();
    if (group.is_judged_by_fetches()) {
      for (const Redelivery& again : group.fetching.redeliveries) {
        if (again.copy != again.earlier || std::exchange(last, again.at) >= again.at - failures_joined_within) continue;
        add(again.at, Weight::harm, say_.host(facts_.consumers[again.consumer].host),
            "{} <is|are> given records again, beginning with " + say_.record(facts_.copies[again.copy].record));
      }
      return;
    }
    for (const Repeat& repeat : group.repeats) {
      if (std::exchange(last, repeat.at) < repeat.at - failures_joined_within && repeat.same_offset) {
        add(repeat.at, Weight::harm, say_.host(facts_.consumers[repeat.consumer].host),
            "{} <begins|begin> to repeat finished work, with " + say_.record(facts_.copies[repeat.copy].record));
      }
    }
  }

  std::vector<StoryLine> join() {
    std::vector<Moment> joined;
    std::map<std::string, size_t> latest;  // by sentence
    for (auto& [place, moment] : moments_) {
      if (moment.at < facts_.world.origin()) continue;
      const auto [entry, is_new] = latest.try_emplace(moment.sentence, joined.size());
      if (is_new || moment.at - joined[entry->second].at > (moment.keeps_its_time ? 0s : joined_within)) {
        entry->second = joined.size();
        joined.push_back(std::move(moment));
        continue;
      }
      joined[entry->second].subjects.merge(moment.subjects);
    }
    return mapped(joined, [&](const Moment& moment) {
      return StoryLine{moment.at - facts_.world.origin(), moment.weight, in_words(moment)};
    });
  }

  const Facts& facts_;
  Narrator say_;
  std::multimap<Place, Moment> moments_;
  std::map<std::tuple<sim::Instant, sim::HostId, sim::HostId>, uint64_t> blocks_;  // the order of each
  std::map<std::pair<sim::HostId, FaultKind>, sim::Instant> dead_ends_;            // when the last ended
};

}  // namespace

std::vector<StoryLine> tell_story(const History& history) { return StoryWriter{history.facts()}.tell(); }

std::string tell_if_left_behind(const History& history, sim::HostId client, sim::Instant since) {
  return Narrator{history.facts()}.left_behind(client, since);
}

}  // namespace klamm::check
