// Lets the checker judge clients that publish no events, from their requests and the responses that reach them.
// Whoever holds such a client's socket feeds it, since only there is it known what really arrived.
//
//   WireTap tap{world, history, check::Source::wire, header_id};
//   tap.opened(host, socket, cluster.id());
//   tap.sent(socket.connection_id(), frame);   // then socket.send(frame)
//
// It publishes events in the client's name, so inside a fiber any call may freeze or die, as with Host::emit.
// One host is one client.id, which several producers may share. When a host's process restarts, its producers and
// consumers are new ones.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "check/history/history.h"
#include "protocol/records/record.h"
#include "sim/socket.h"
#include "sim/world.h"

namespace klamm::wire {

// The id that an application gave a record, as a view into it. A record without one is known by its producer id, epoch
// and sequence, or else by its key and value.
using Identify = std::function<std::optional<std::string_view>(const protocol::RecordView&)>;
// The names of all the HTTP calls that a record has in it.
using FindCalls = std::function<std::vector<std::string_view>(const protocol::RecordView&)>;

// The value of the header `klamm-id`.
std::optional<std::string_view> header_id(const protocol::RecordView& record);

class WireTap {
 public:
  // A program that names records only when they make trouble does not thereby say that it has skipped the rest.
  enum class Report : uint8_t { plain, of_trouble };

  // `source` is `wire` for served clients, and `program` for programs. It declares to the history what it sees.
  WireTap(sim::World& world, check::History& history, check::Source source, Identify identify);
  ~WireTap();

  void opened(sim::Host& client, const sim::Socket& socket, std::string_view cluster_id);
  // Each takes one whole frame, with its size. What does not parse is passed over: the broker will refuse it.
  void sent(int64_t connection, const sim::Bytes& frame);
  void received(int64_t connection, const sim::Bytes& frame);
  // The client will read no more from it.
  void closed(int64_t connection);

  // What only the application knows. A send may be reported before or after it is on the wire.
  void report_sent(sim::Host& client, std::string_view id);
  void report_failed(sim::Host& client, std::string_view id);
  // False, with no effect, unless a record with that id has been stored and, by a program, fetched.
  bool report_processed(sim::Host& client, std::string_view id, Report report = Report::plain);
  bool is_stored(std::string_view id) const;

  // Lets a client report the records that Klamm's own producers have sent so far as processed, by their names.
  void adopt_own_records();

  // A client's reading is judged from its first report, or from this call. Its group and partitions come from the wire,
  // unless the history has a declaration with a group for the host.
  void follow_reading(sim::Host& client);
  // What it writes to the topic counts as processing the input of the same id, and has that input's identity.
  void declare_output(sim::Host& client, sim::Name topic);
  void look_for_calls(FindCalls find);
  // The group that a program has joined in place of its declared one, if any.
  sim::Name stray_group(const sim::Host& client) const;
  // Says that no consumer is running any more.
  void close_consumers();

  // Every client that has joined the group or committed for it.
  std::vector<sim::Host*> members_of(sim::Name group) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace klamm::wire
