#include "serve/posted_history.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "serve/traffic.h"
#include "sim/text/words.h"

namespace klamm::serve {
namespace {

constexpr std::string_view report_keys[] = {"client", "event", "id"};
constexpr std::string_view report_events[] = {"sent", "failed", "processed"};

Report read_report(const nlohmann::json& item, size_t number) {
  const auto refusal = [number](const std::string& cause) {
    return Refusal{400, fmt::format("history: item {}: {}", number, cause)};
  };
  if (!item.is_object()) throw refusal("expected an object with client, event and id");
  for (const auto& entry : item.items()) {
    if (std::ranges::count(report_keys, entry.key()) == 0)
      throw refusal("unknown key " + in_quotes(entry.key()) + suggestion(entry.key(), report_keys));
  }
  const auto text = [&](const char* key) -> std::string {
    const auto value = item.find(key);
    if (value != item.end() && value->is_number_integer()) return value->dump();
    if (value == item.end() || !value->is_string() || value->get_ref<const std::string&>().empty())
      throw refusal(fmt::format("'{}' needs a text or a whole number", key));
    return *value;
  };
  const std::string event = lower_case(trim(text("event")));
  const auto* known = std::ranges::find(report_events, event);
  if (known == std::end(report_events))
    throw refusal("unknown event " + in_quotes(event) + suggestion(event, report_events));
  return {text("client"), static_cast<Report::Event>(known - std::begin(report_events)), text("id")};
}

// A record that was sent again after it failed is judged by that later send.
void drop_superseded_failures(std::vector<Report>& reports) {
  std::set<std::string_view> sent_later;
  for (auto report = reports.rbegin(); report != reports.rend(); ++report) {
    if (report->event == Report::Event::failed && sent_later.contains(report->id)) report->event = Report::Event::sent;
    if (report->event == Report::Event::sent) sent_later.insert(report->id);
  }
}

}  // namespace

std::string Refusal::json() const {
  return nlohmann::json{{"error", cause}}.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

std::optional<std::string> Refusal::cause_in(std::string_view json) {
  const nlohmann::json parsed = nlohmann::json::parse(json, nullptr, false);
  const auto cause = parsed.find("error");
  return cause != parsed.end() && cause->is_string() ? std::optional{cause->get<std::string>()} : std::nullopt;
}

std::vector<Report> read_reports(std::string_view text) {
  nlohmann::json list;
  try {
    list = nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    throw Refusal{400, fmt::format("history: this is not valid JSON, at byte {}", error.byte)};
  } catch (const nlohmann::json::out_of_range&) {
    throw Refusal{400, "history: a number is too large"};
  }
  if (!list.is_array()) throw Refusal{400, "history: expected a list of objects with client, event and id"};
  std::vector<Report> reports;
  for (const nlohmann::json& item : list) reports.push_back(read_report(item, reports.size() + 1));
  drop_superseded_failures(reports);
  return reports;
}

}  // namespace klamm::serve
