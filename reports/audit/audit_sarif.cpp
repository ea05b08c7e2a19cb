// SARIF 2.1.0, which code hosts and editors show beside the lines of a file.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "reports/audit/audit_report.h"
#include "reports/json.h"
#include "sim/text/words.h"

namespace klamm::reports {
namespace {

using Sarif = nlohmann::ordered_json;

// Relative to the working folder, if it is inside that.
std::string uri_of(const std::string& file) {
  namespace fs = std::filesystem;
  const fs::path whole = fs::absolute(file).lexically_normal();
  const fs::path relative = whole.lexically_relative(fs::current_path());
  const bool is_inside = *relative.begin() != "..";
  std::string uri = is_inside ? "" : "file://";
  for (const unsigned char letter : (is_inside ? relative : whole).string()) {
    const bool is_plain = std::isalnum(letter) != 0 ||
                          std::string_view{"/-._~"}.find(static_cast<char>(letter)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

Sarif location_of(const audit::Place& place) {
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri_of(place.file)}}},
            {"region", {{"startLine", std::max(place.line, 1)}, {"startColumn", std::max(place.column, 1)}}}}}};
}

// Brackets would begin a link there.
Sarif message_of(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    escaped.append(letter == '[' || letter == ']' || letter == '\\' ? 1 : 0, '\\') += letter;
  return {{"text", escaped}};
}

std::string rule_of(const audit::Risk& risk) {
  return fmt::format("{}/{}", risk.fault->name, check::info_of(risk.kind).name);
}

std::string harm_of(const audit::Risk& risk) {
  return fmt::format("Records are {} when {}.", check::info_of(risk.kind).name, risk.fault->title);
}

Sarif result_of(const audit::Risk& risk) {
  std::string text = fmt::format("{} {}", harm_of(risk), advice_of(risk));
  Sarif related = Sarif::array();
  for (const audit::Edit& edit : risk.edits) {
    text += fmt::format("\n{}: {}", edit.place.describe(std::string{verb_of(edit)}), edit.text);
    if (edit.place.line == 0) continue;
    related.push_back(location_of(edit.place));
    related.back().update(
        {{"id", related.size()}, {"message", message_of(fmt::format("{}: {}", verb_of(edit), edit.text))}});
  }
  return {{"ruleId", rule_of(risk)},
          {"level", risk.fails              ? "error"
                    : risk.fault->is_single ? "warning"
                                            : "note"},
          {"message", message_of(text)},
          {"locations", {location_of(risk.place)}},
          {"relatedLocations", related}};
}

}  // namespace

std::string audit_sarif(const audit::Audit& audit) {
  Sarif rules = Sarif::array();
  Sarif results = Sarif::array();
  std::set<std::string> written;
  for (const audit::Risk& risk : audit.risks) {
    if (written.insert(rule_of(risk)).second)
      rules.push_back({{"id", rule_of(risk)}, {"shortDescription", {{"text", harm_of(risk)}}}});
    // Several releases of a client may have the same risk.
    Sarif result = result_of(risk);
    if (!written.insert(json_text(result)).second) continue;
    result["properties"] = {{"count", risk.count}, {"cause", risk.cause}, {"replay", risk.replay}};
    results.push_back(std::move(result));
  }
  const Sarif driver = {{"name", "klamm"}, {"version", KLAMM_VERSION}, {"rules", rules}};
  return json_text(Sarif{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                         {"version", "2.1.0"},
                         {"runs", {{{"tool", {{"driver", driver}}}, {"results", results}}}}});
}

}  // namespace klamm::reports
