// Makes events of the lines that a host's programs print.
#pragma once

#include <functional>
#include <string>

#include "sim/guest/events.h"
#include "sim/host.h"

namespace klamm::sim::guest {

class Output {
 public:
  // Called after the line's event.
  using OnLine = std::function<void(Stream, std::string_view line)>;

  Output(Host& host, OnLine on_line, bool makes_events, std::vector<std::string> secrets = {})
      : host_(host), on_line_(std::move(on_line)), makes_events_(makes_events), secrets_(std::move(secrets)) {}

  // Throws Misbehaviour.
  void print(Stream stream, std::string_view text);
  // Ends the lines that have been begun.
  void flush();

 private:
  void publish(Stream stream, std::string line);

  Host& host_;
  OnLine on_line_;
  bool makes_events_;
  std::vector<std::string> secrets_;
  std::string unfinished_lines_[2];
  size_t printed_bytes_ = 0;
};

}  // namespace klamm::sim::guest
