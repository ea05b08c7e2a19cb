#include "scenarios/programs/transcript.h"

#include <algorithm>
#include <set>

#include "scenarios/programs/http_reader.h"
#include "scenarios/programs/quoting.h"
#include "sim/events.h"
#include "sim/guest/events.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using check::StoryLine;

constexpr size_t most_quotes = 12;
// These come first, and are all that a terminal shows.
constexpr size_t most_leading_quotes = 6;
constexpr size_t most_records_followed = 2;
constexpr size_t most_quotes_of_a_record = 4;
constexpr size_t most_endings_quoted = 2;
constexpr size_t most_errors_quoted = 3;
constexpr size_t longest_answer_quoted = 120;
constexpr sim::Duration nearby = 30s;

std::string_view text_in(sim::ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

bool is_worth_quoting_for(const check::Finding& finding) {
  return check::is_harm(finding.kind) && finding.kind != check::Metric::unnoticed &&
         finding.kind != check::Metric::expired && finding.mechanism != "no-key";
}

// A client library complains of every fault, and at length.
bool is_of_kafka_client(std::string_view line) {
  return contains_any(line, {"org.apache.kafka.", "o.a.k.", "o.apache.kafka.", "[thrd:", "kafkajs"});
}

}  // namespace

std::string HttpExchange::outcome(const Secrets& secrets) const {
  if (status == 0) return answer.empty() ? "no answer" : "no answer: " + answer;
  // A good answer may hold anything, such as the token that was asked for.
  const std::string body = status / 100 == 2 ? "" : quotable(answer, secrets, longest_answer_quoted);
  return body.empty() ? std::to_string(status) : fmt::format("{} \"{}\"", status, body);
}

class Transcript::HttpConversation final : public sim::guest::Conversation {
 public:
  HttpConversation(Transcript& transcript, sim::HostId client, sim::HostId server)
      : transcript_(transcript), client_(client), server_(server) {}

  void forward(sim::ByteSpan bytes, sim::Socket& socket) override {
    socket.send(sim::Bytes::copy_of(bytes));
    if (requests_.is_lost()) return;
    requests_.feed(text_in(bytes));
    for (const HttpMessage& request : std::exchange(requests_.messages(), {})) {
      const std::string& server = request.host.empty() ? transcript_.world_.host(server_).name() : request.host;
      const std::string url = request.target.starts_with('/') ? "http://" + server + request.target : request.target;
      const std::string both = request.target + ' ' + request.body;
      open_.push_back(&transcript_.add({transcript_.world_.now(), client_, request.method, url,
                                        std::string{transcript_.ids_.first_in(both).value_or("")}}));
      responses_.expect_answer_to(request.method);
    }
  }

  void heard(const sim::Bytes& piece) override {
    if (open_.empty()) return;
    responses_.feed(text_in(piece.span()));
    take_answers();
  }

  void closed() override {
    responses_.end();
    take_answers();
    if (const HttpMessage* cut = responses_.unfinished()) answer(*cut);
    while (!open_.empty()) answer({.body = "the connection was closed"});
  }

 private:
  void take_answers() {
    for (const HttpMessage& response : std::exchange(responses_.messages(), {})) answer(response);
  }

  void answer(const HttpMessage& response) {
    if (open_.empty()) return;
    HttpExchange& exchange = *open_.front();
    open_.pop_front();
    exchange.ended_at = transcript_.world_.now();
    exchange.status = response.status;
    if (response.status / 100 != 2) exchange.answer = response.body;
  }

  Transcript& transcript_;
  sim::HostId client_;
  sim::HostId server_;
  HttpReader requests_{HttpReader::Of::requests};
  HttpReader responses_{HttpReader::Of::responses};
  std::deque<HttpExchange*> open_;
};

// Takes the most telling first.
class Transcript::Selection {
 public:
  explicit Selection(const Transcript& transcript) : all_(transcript), world_(transcript.world_) {}

  // Its first and its last mentions: what was repeated has both.
  void follow_record(const std::string& id) {
    std::vector<Pick> picks;
    for (size_t index = 0; index < all_.exchanges_.size(); ++index) {
      if (all_.exchanges_[index].record == id)
        picks.push_back({all_.exchanges_[index].at, StoryLine::Voice::http, index});
    }
    for (size_t index = 0; index < all_.lines_.size(); ++index) {
      if (names(text_of(index), id)) picks.push_back(line(index));
    }
    std::ranges::sort(picks);
    constexpr auto half = static_cast<std::ptrdiff_t>(most_quotes_of_a_record / 2);
    if (picks.size() > most_quotes_of_a_record) picks.erase(picks.begin() + half, picks.end() - half);
    for (const Pick& pick : picks) take(pick);
    if (!picks.empty() && !focus_) focus_ = picks.front().at;
  }

  void take_last_words() {
    std::vector<std::pair<sim::Duration, size_t>> ranked;
    for (const Ending& ending : all_.endings_) {
      size_t index = ending.lines_before;
      while (index > 0 && (all_.lines_[index - 1].host != ending.host || !is_telling(index - 1))) --index;
      const auto is_between = [&](const Ending& other) {
        return other.host == ending.host && other.lines_before >= index && &other < &ending;
      };
      if (index == 0 || std::ranges::any_of(all_.endings_, is_between)) continue;
      ranked.emplace_back(distance(ending.at), index - 1);
      if (!first_ending_) first_ending_ = ending.at;
    }
    std::ranges::sort(ranked);
    for (size_t rank = 0; rank < std::min(ranked.size(), most_endings_quoted); ++rank) take(line(ranked[rank].second));
  }

  // Near the harm, if it has a time; else near the end. Of those that are worded alike, one.
  void take_errors() {
    const bool has_time = focus_ || first_ending_;
    const sim::Instant centre = focus_.value_or(first_ending_.value_or(world_.now()));
    std::vector<std::pair<sim::Duration, Pick>> ranked;
    const auto consider = [&](const Pick& pick) {
      const sim::Duration away = std::chrono::abs(pick.at - centre);
      if (!has_time || away <= nearby) ranked.emplace_back(away, pick);
    };
    for (size_t index = 0; index < all_.lines_.size(); ++index) {
      const bool is_near = !has_time || std::chrono::abs(all_.lines_[index].at - centre) <= nearby;
      if (is_near && is_telling(index) && tells_of_error(text_of(index))) consider(line(index));
    }
    for (size_t index = 0; index < all_.exchanges_.size(); ++index) {
      const HttpExchange& exchange = all_.exchanges_[index];
      if (exchange.status == 0 || exchange.status >= 400) consider({exchange.at, StoryLine::Voice::http, index});
    }
    std::ranges::sort(ranked);
    std::set<std::string> wordings;
    for (const auto& [away, pick] : ranked) {
      if (wordings.size() == most_errors_quoted) return;
      std::string wording = words_of(pick);
      std::erase_if(wording, [](char letter) { return letter >= '0' && letter <= '9'; });
      if (pick.voice == StoryLine::Voice::printed && is_of_kafka_client(text_of(pick.index))) wording.clear();
      if (wordings.insert(wording).second) take(pick);
    }
  }

  std::vector<StoryLine> in_order() const {
    std::vector<std::pair<Pick, size_t>> sorted;
    sorted.reserve(taken_.size());
    for (const Pick& pick : taken_) sorted.emplace_back(pick, sorted.size());
    std::ranges::sort(sorted);
    return mapped(sorted, [this](const auto& entry) {
      const auto& [pick, rank] = entry;
      return StoryLine{pick.at - world_.origin(),
                       rank < most_leading_quotes ? StoryLine::Weight::reaction : StoryLine::Weight::detail,
                       words_of(pick), pick.voice};
    });
  }

 private:
  struct Pick {
    sim::Instant at;
    StoryLine::Voice voice;
    size_t index;

    auto operator<=>(const Pick&) const = default;
  };

  Pick line(size_t index) const { return {all_.lines_[index].at, StoryLine::Voice::printed, index}; }
  const std::string& text_of(size_t index) const { return world_.names().text_of(all_.lines_[index].text); }
  sim::Duration distance(sim::Instant at) const { return std::chrono::abs(at - focus_.value_or(world_.origin())); }

  // Indented lines continue another, as the frames of a stack trace do.
  bool is_telling(size_t index) const {
    const std::string& text = text_of(index);
    return all_.lines_[index].at >= world_.origin() && !text.empty() && text[0] != ' ' && text[0] != '\t';
  }

  bool names(const std::string& text, const std::string& id) const {
    if (text.find(id) == std::string::npos) return false;
    const std::string plain = without_controls(text, " ");
    return std::ranges::count(all_.ids_.all_in(plain), id) > 0;
  }

  void take(const Pick& pick) {
    if (taken_.size() < most_quotes && std::ranges::count(taken_, pick) == 0) taken_.push_back(pick);
  }

  std::string words_of(const Pick& pick) const {
    if (pick.voice == StoryLine::Voice::printed) {
      return fmt::format("{} prints: {}", world_.host(all_.lines_[pick.index].host).name(),
                         quotable(text_of(pick.index), all_.secrets_));
    }
    const HttpExchange& call = all_.exchanges_[pick.index];
    const std::string request = quotable(call.method + ' ' + call.url, all_.secrets_);
    const bool shows_record = call.record.empty() || request.find(call.record) != std::string::npos;
    return fmt::format("{} calls {}{}, and {}gets {}", world_.host(call.client).name(), request,
                       shows_record ? "" : " for " + call.record,
                       call.has_ended() ? "after " + span_text(call.ended_at - call.at) + " " : "",
                       call.outcome(all_.secrets_));
  }

  const Transcript& all_;
  sim::World& world_;
  std::vector<Pick> taken_;
  std::optional<sim::Instant> focus_;
  std::optional<sim::Instant> first_ending_;
};

Transcript::Transcript(const Scenario& scenario, sim::World& world)
    : world_(world),
      ids_(scenario),
      secrets_(scenario),
      expect_(scenario.expect),
      checks_(mapped(scenario.checks, &CheckSpec::host_name)) {}

std::unique_ptr<sim::guest::Conversation> Transcript::follow(sim::Host& client, const sim::Socket& socket) {
  return std::make_unique<HttpConversation>(*this, client.id(), socket.peer());
}

void Transcript::observe(const sim::Event& event) {
  if (event.is<sim::guest::LinePrinted>()) {
    // A check's own lines are in its result.
    if (std::ranges::count(checks_, world_.host(event.host).name()) == 0)
      lines_.push_back({event.at, event.host, event.as<sim::guest::LinePrinted>().text});
  } else if (event.is<sim::ProcessEnded>() && event.as<sim::ProcessEnded>().how != sim::Ending::finished) {
    endings_.push_back({event.at, event.host, lines_.size()});
  }
}

std::vector<StoryLine> Transcript::quotes_for(const RunResult& result) const {
  std::vector<std::string> records;
  const auto add = [&](std::string_view id) {
    if (records.size() < most_records_followed && ids_.first_in(id) == id && std::ranges::count(records, id) == 0)
      records.emplace_back(id);
  };
  std::vector<ExpectationResult> unmet = judge_expectations(expect_, result.verdict);
  std::erase_if(unmet, [](const ExpectationResult& each) { return each.holds(); });
  bool has_failed = !result.problems.empty() || !unmet.empty();
  const auto add_findings = [&](bool failing) {
    for (const check::Finding& finding : result.verdict.findings) {
      const bool fails =
          std::ranges::any_of(unmet, [&](const ExpectationResult& each) { return each.counts(finding); });
      if (!is_worth_quoting_for(finding) || fails != failing) continue;
      // The one that the cause tells of.
      const std::vector<std::string_view> told = ids_.all_in(finding.cause);
      const auto both = std::ranges::find_first_of(told, finding.records);
      if (!finding.records.empty()) add(both != told.end() ? *both : finding.records.front());
    }
  };
  add_findings(true);
  for (const CheckResult& check : result.checks) {
    if (check.passed) continue;
    has_failed = true;
    for (const std::string_view id : ids_.all_in(check.output)) add(id);
  }
  if (records.empty()) add_findings(false);
  if (!has_failed && records.empty()) return {};

  Selection selection{*this};
  if (!records.empty()) selection.follow_record(records.front());
  if (has_failed) {
    selection.take_last_words();
    selection.take_errors();
  }
  for (size_t index = 1; index < records.size(); ++index) selection.follow_record(records[index]);
  return selection.in_order();
}

}  // namespace klamm::scenarios
