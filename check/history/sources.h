// Where a history's facts come from, and so which figures it can know. No 0 may stand for "not seen".
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "check/counts.h"
#include "sim/event.h"

namespace klamm::check {

enum class Source : uint8_t {
  own_client,        // publishes all that it does
  wire,              // the requests and responses of a served client
  reports,           // what the user posts of such a client
  acknowledgements,  // of a served share consumer, which tell as much as its reports would
  program,           // its requests and responses, its input and what it prints
  broker,            // a real one's requests, responses and files
};

// Which end of a record a source tells of, or a figure is about.
enum class Side : uint8_t { producer, consumer };

Side side_of(Metric metric);

// Why the sources do not show all of a figure.
struct Gap {
  Source source;
  std::string_view why;
  bool is_lower_bound = false;  // what is found is true, but finding nothing proves nothing
};

class Sources {
 public:
  void declare(Source source, Side side) { declared_.emplace(source, side); }
  // Anyone may connect. So where no client of Klamm's own tells of a side, only the wire can.
  void serve() { is_served_ = true; }
  // It publishes nothing itself: the wire tap speaks for it.
  void add_real_client(sim::HostId host) { real_clients_.insert(host); }
  // Real brokers do not show that figure. The words must outlive this.
  void hide(Metric metric, std::string_view why) { hidden_.emplace(metric, why); }
  // A real broker has sent or stored something that the checker cannot parse.
  void add_unreadable() { has_unreadable_ = true; }
  void add_programs() { has_programs_ = true; }
  // A caller knows what became of its calls, which stand for the records that programs make of them.
  void add_calls() { has_calls_ = true; }
  void add_record_without_call() { has_records_without_call_ = true; }

  bool is_served() const { return is_served_; }
  bool has_unreadable() const { return has_unreadable_; }
  bool has_programs() const { return has_programs_; }
  bool is_real_client(sim::HostId host) const { return real_clients_.contains(host); }
  // Nothing if they show all of it.
  std::optional<Gap> gap_in(Metric metric) const;
  // Likewise for what programs send, whether or not calls stand for it.
  std::optional<Gap> gap_of_programs(Metric metric) const;

 private:
  std::set<std::pair<Source, Side>> declared_;
  std::map<Metric, std::string_view> hidden_;
  std::set<sim::HostId> real_clients_;
  bool is_served_ = false;
  bool has_unreadable_ = false;
  bool has_programs_ = false;
  bool has_calls_ = false;
  bool has_records_without_call_ = false;
};

}  // namespace klamm::check
