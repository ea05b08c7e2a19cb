#include "scenarios/programs/callers.h"

#include <algorithm>
#include <list>

#include "protocol/events/outside.h"
#include "scenarios/programs/http_reader.h"
#include "scenarios/programs/quoting.h"
#include "sim/guest/hooks.h"
#include "sim/network.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr sim::Duration knock_interval = 50ms;
constexpr sim::Duration longest_knock = 1s;
constexpr sim::Duration longest_start = 5min;
// A server has only so many descriptors.
constexpr int64_t most_open_calls = 100;
constexpr int32_t last_port = 65535;

std::string_view method_word(CallerSpec::Method method) {
  return method == CallerSpec::Method::post ? "POST" : method == CallerSpec::Method::put ? "PUT" : "GET";
}

std::string request_for(const CallerSpec& spec, const std::string& id) {
  const std::string body = with_id(spec.body, id);
  std::string head = fmt::format("{} {} HTTP/1.1\r\n", method_word(spec.method), with_id(spec.path, id));
  const auto add_default = [&](std::string_view name, std::string_view value) {
    const auto is_it = [&](const auto& header) { return equal_ignoring_case(header.first, name); };
    if (std::ranges::none_of(spec.headers, is_it)) head += fmt::format("{}: {}\r\n", name, value);
  };
  add_default("Host", spec.port == 80 ? spec.host : fmt::format("{}:{}", spec.host, spec.port));
  add_default("User-Agent", "klamm");
  add_default("Accept", "*/*");
  add_default("Connection", "close");
  if (!body.empty())
    add_default("Content-Type",
                starts_with_any(trim(body), {"{", "["}) ? "application/json" : "text/plain; charset=utf-8");
  if (!body.empty() || spec.method != CallerSpec::Method::get)
    add_default("Content-Length", std::to_string(body.size()));
  for (const auto& [name, value] : spec.headers) head += fmt::format("{}: {}\r\n", name, with_id(value, id));
  return head + "\r\n" + body;
}

}  // namespace

// One call's connection, and the time that is left for it.
struct CallLine {
  CallLine(sim::Host& own, sim::Duration timeout) : host(own), changed(own), deadline(own.now() + timeout) {}

  bool wait() { return host.now() < deadline && changed.wait_for(deadline - host.now(), sim::TimerKind::deadline); }

  bool connect(const sim::Host& server, int32_t port) {
    socket = host.connect({server.name(), port});
    socket.notify(&changed);
    while (socket.state() == sim::SocketState::connecting && wait()) {
    }
    return socket.state() == sim::SocketState::open || socket.state() == sim::SocketState::ended;
  }

  // False once no more can come.
  bool read() {
    for (;;) {
      if (const sim::Bytes piece = socket.receive(); !piece.empty()) {
        reader.feed({reinterpret_cast<const char*>(piece.data()), piece.size()});
        return !reader.is_lost();
      }
      if (socket.state() != sim::SocketState::open || !wait()) return false;
    }
  }

  // Null until its head has come.
  const HttpMessage* answer() { return reader.messages().empty() ? reader.unfinished() : &reader.messages().front(); }

  std::string why_unanswered() const {
    if (reader.is_lost()) return "the reply was not HTTP/1.1";
    switch (socket.state()) {
      case sim::SocketState::refused: return "the connection was refused";
      case sim::SocketState::ended: return "the connection was closed";
      case sim::SocketState::reset: return "the connection was reset";
      default: return "the call timed out";
    }
  }

  sim::Host& host;
  sim::Signal changed;
  sim::Instant deadline;
  sim::Socket socket;
  HttpReader reader{HttpReader::Of::responses};
};

// What outlasts a caller's restarts. It goes on with the next call, and makes none twice.
class Callers::Caller {
 public:
  Caller(const CallerSpec& spec, Topology& topology, std::shared_ptr<Transcript> transcript)
      : spec_(spec),
        world_(topology.simulation().world()),
        history_(topology.simulation().history()),
        transcript_(std::move(transcript)),
        topic_(topology.name(spec.topic)),
        until_(topology.until().value_or(sim::Instant::max())) {
    for (const std::string& name : topology.scenario().hosts_called(spec.host))
      servers_.push_back(world_.find_host(name));
  }

  void main(sim::Host& host) {
    std::unique_ptr<CallLine> first;
    if (!first_due_) {
      if (spec_.count > 0) first = await_service(host);
      if (!first) return;
      first_due_ = host.now();
    }
    sim::Signal ended{host};
    int64_t open = 0;
    std::list<sim::Task> calls;
    while (made_ < spec_.count && !host.stop_requested()) {
      const sim::Instant due = std::max(*first_due_ + made_ * spec_.every, host.now());
      if (due > until_) break;
      if (open == most_open_calls) {
        ended.wait();
      } else if (due > host.now()) {
        host.stop_signal().wait_for(due - host.now(), sim::TimerKind::deadline);
      } else {
        ++open;
        calls.remove_if([](const sim::Task& task) { return !task.running(); });
        calls.push_back(host.spawn([&] {
          call(host, std::move(first));
          --open;
          ended.notify();
        }));
        // The call takes its number.
        host.yield();
      }
    }
    while (open > 0) ended.wait();
  }

  bool made_no_call() const { return has_knocked_ && !first_due_; }

  void report(RunResult& result) const {
    if (made_no_call()) {
      // It was stopped, or its service was never started; either has its own remark.
      if (waited_ == 0s) return;
      result.problems.push_back(
          spec_.place.describe(fmt::format("{} could make no call: {}", spec_.name, why_unheard())));
    } else if (last_failure_ != nullptr && !has_succeeded_) {
      const int status = last_failure_->status;
      if (history_.had_fault_by(last_failure_->ended_at) && (status == 0 || status >= 500))
        return result.caveats.push_back(fmt::format("no call of {} got a 2xx answer", spec_.name));
      result.problems.push_back(spec_.place.describe(fmt::format(
          "no call of {} got a 2xx answer; the last, {} {}, got {}", spec_.name, last_failure_->method,
          quotable(last_failure_->url, transcript_->secrets()), last_failure_->outcome(transcript_->secrets()))));
    }
  }

 private:
  // The connection that the service first accepts, or null.
  std::unique_ptr<CallLine> await_service(sim::Host& host) {
    has_knocked_ = true;
    while (waited_ < longest_start && host.now() <= until_ && !host.stop_requested()) {
      const sim::Instant began = host.now();
      for (const sim::Host* server : servers_) {
        if (!server->running() || world_.network().refuses(server->id(), spec_.port)) continue;
        auto line = std::make_unique<CallLine>(host, longest_knock + world_.network().quality().latency * 4);
        if (line->connect(*server, spec_.port)) return line;
      }
      host.stop_signal().wait_for(knock_interval, sim::TimerKind::deadline);
      if (std::ranges::any_of(servers_, [](const sim::Host* server) { return server->incarnation() > 0; }))
        waited_ += host.now() - began;
    }
    if (host.stop_requested()) waited_ = 0s;
    return nullptr;
  }

  // Instances take turns, and one that refuses is passed over, as by a load balancer.
  bool connect(CallLine& line, int64_t number) const {
    for (size_t attempt = 0; attempt < servers_.size(); ++attempt) {
      if (line.connect(*servers_[(number - 1 + attempt) % servers_.size()], spec_.port)) return true;
      if (line.socket.state() != sim::SocketState::refused) return false;
    }
    return false;
  }

  void call(sim::Host& host, std::unique_ptr<CallLine> line) {
    namespace events = protocol::events;
    const int64_t number = ++made_;
    const std::string id = RecordName{spec_.name, number}.text();
    HttpExchange& exchange =
        transcript_->add({host.now(), host.id(), std::string{method_word(spec_.method)}, with_id(spec_.url(), id), id});
    host.emit(events::CallMade{number, topic_});
    const bool is_connected = line != nullptr;
    if (!is_connected) line = std::make_unique<CallLine>(host, spec_.timeout);
    line->deadline = host.now() + spec_.timeout;
    if (is_connected || connect(*line, number)) {
      const std::string request = request_for(spec_, id);
      line->socket.send(sim::Bytes::copy_of({reinterpret_cast<const uint8_t*>(request.data()), request.size()}));
      while (line->answer() == nullptr && line->read()) {
      }
    }
    // The status is the promise, whatever becomes of the body.
    exchange.ended_at = host.now();
    exchange.status = line->answer() != nullptr ? line->answer()->status : 0;
    if (exchange.status == 0) exchange.answer = line->why_unanswered();
    const bool has_succeeded = exchange.status / 100 == 2;
    has_succeeded_ = has_succeeded_ || has_succeeded;
    if (!has_succeeded && (exchange.status != 0 || last_failure_ == nullptr || last_failure_->status == 0))
      last_failure_ = &exchange;
    host.emit(events::CallEnded{number, line->socket.peer(), exchange.status});
    while (exchange.status != 0 && line->reader.messages().empty() && line->read()) {
    }
    if (!has_succeeded && line->answer() != nullptr) exchange.answer = line->answer()->body;
  }

  std::string why_unheard() const {
    const sim::Host& server = *servers_.front();
    const std::string time = span_text(std::chrono::round<std::chrono::seconds>(waited_));
    if (!server.running()) return fmt::format("{} ended before it listened on port {}", server.name(), spec_.port);
    if (!world_.network().refuses(server.id(), spec_.port))
      return fmt::format("{} accepted no connection on port {} in {}", server.name(), spec_.port, time);
    if (!world_.network().refuses(server.id(), sim::guest::private_port(spec_.port))) {
      return fmt::format("{} listens on 127.0.0.1:{}, which no other host can reach; have it listen on 0.0.0.0",
                         server.name(), spec_.port);
    }
    std::vector<std::string> ports;
    for (int32_t port = 1; port <= last_port; ++port) {
      if (!world_.network().refuses(server.id(), port)) ports.push_back(std::to_string(port));
    }
    return fmt::format("{} never listened on port {} in {}{}", server.name(), spec_.port, time,
                       ports.empty() ? "" : "; it listens on " + list_text(ports));
  }

  CallerSpec spec_;
  sim::World& world_;
  const check::History& history_;
  std::shared_ptr<Transcript> transcript_;
  sim::Name topic_;
  sim::Instant until_;
  std::vector<const sim::Host*> servers_;
  bool has_knocked_ = false;
  sim::Duration waited_{};  // since the service first started
  std::optional<sim::Instant> first_due_;
  int64_t made_ = 0;
  bool has_succeeded_ = false;
  const HttpExchange* last_failure_ = nullptr;  // with an answer, if any had one
};

Callers::Callers(Topology& topology, const std::shared_ptr<Transcript>& transcript) {
  for (const CallerSpec& spec : topology.scenario().callers) {
    const auto caller = callers_.emplace_back(std::make_shared<Caller>(spec, topology, transcript));
    topology.add_client(spec, {}, {{spec.name, [caller](sim::Host& host) { caller->main(host); }}});
  }
}

void Callers::report(RunResult& result) const {
  const auto others = std::ssize(result.problems);
  for (const std::shared_ptr<Caller>& caller : callers_) caller->report(result);
  // That a service never listened is why it seems to hang, and why steps never fired.
  if (std::ranges::any_of(callers_, &Caller::made_no_call))
    std::ranges::rotate(result.problems, result.problems.begin() + others);
}

}  // namespace klamm::scenarios
