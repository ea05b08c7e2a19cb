// What applications report of their records with POST /history.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace klamm::serve {

struct Report {
  enum class Event : uint8_t { sent, failed, processed };

  std::string client;
  Event event;
  std::string id;
};

// Reads a JSON list of {client, event, id}. Throws Refusal.
[[nodiscard]] std::vector<Report> read_reports(std::string_view text);

}  // namespace klamm::serve
