#include "scenarios/model/secrets.h"

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr std::string_view withheld = "***";
// To mask shorter values, or these, wherever they occur would garble a report.
constexpr size_t shortest_secret = 6;
constexpr std::string_view trivial_values = "password secret postgres default enabled disabled required localhost";

size_t stop_in(std::string_view text, std::string_view stops, size_t from) {
  return std::min(text.find_first_of(stops, from), text.size());
}

// Of a variable, header, option or setting. Wider than for printed text, where a "key" is mostly a record's.
bool holds_a_secret(std::string_view name) {
  const std::string lower = lower_case(name);
  const auto ends_so = [&](std::string_view ending) { return lower.ends_with(ending); };
  return names_a_secret(lower) || contains_any(lower, {"authorization", "credential", "cookie"}) ||
         std::ranges::any_of(std::initializer_list{"key", "pass", "_pwd", "auth"}, ends_so);
}

void withhold_credentials(std::string& text) {
  for (size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const size_t sign = std::string_view{text}.substr(at, stop_in(text, " /?\"", at) - at).rfind('@');
    if (sign != std::string::npos) text.replace(at, sign, withheld);
  }
}

// No name tells a query's secrets for certain, so only the names of records stay.
void withhold_queries(std::string& text, const RecordIds& ids) {
  for (size_t at = 0; (at = text.find('?', at)) != std::string::npos; ++at) {
    while (text[at] == '?' || text[at] == '&') {
      const size_t sign = stop_in(text, "=& \"'", at + 1);
      at = sign;
      if (text[sign] != '=') continue;
      const std::string value = text.substr(sign + 1, stop_in(text, "& \"'", sign) - sign - 1);
      const std::string_view shown = ids.first_in(value) == value ? value : withheld;
      text.replace(sign + 1, value.size(), shown);
      at = sign + 1 + shown.size();
    }
  }
}

void withhold_values(std::string& text) {
  for (size_t at = 0; (at = text.find_first_of(":=", at)) != std::string::npos; ++at) {
    const std::string_view before = std::string_view{text}.substr(0, at);
    const size_t name_end = before.find_last_not_of("\"' ") + 1;
    const size_t name_start = before.substr(0, name_end).find_last_of(" \"'{[(,;&?=:") + 1;
    const std::string name = lower_case(before.substr(name_start, name_end - name_start));
    const bool is_header = name.ends_with("authorization") || name.ends_with("cookie");
    const bool is_secret = names_a_secret(name) || name.ends_with("token") || name.ends_with("api-key") ||
                           name.ends_with("api_key") || name.ends_with("apikey");
    const size_t start = text.find_first_not_of("\"'[ ", at + 1);
    if (name.empty() || start == std::string::npos || (!is_header && !is_secret)) continue;
    const bool is_quoted = text[start - 1] == '"' || text[start - 1] == '\'';
    const size_t end = is_quoted   ? stop_in(text, text.substr(start - 1, 1), start)
                       : is_header ? text.size()
                                   : stop_in(text, " &,;", start);
    text.replace(start, end - start, withheld);
  }
}

}  // namespace

Secrets::Secrets(const Scenario& scenario) : ids_(scenario) {
  const auto learn_program = [this](const ProgramSpec& program) {
    learn_pairs(program.env);
    std::string command;
    for (const std::string& word : program.run) command += word + ' ';
    learn_words(command);
  };
  std::ranges::for_each(scenario.programs, learn_program);
  std::ranges::for_each(scenario.checks, learn_program);
  for (const DatabaseSpec& database : scenario.databases) learn_pairs(database.config);
  for (const CallerSpec& caller : scenario.callers) {
    learn_pairs(caller.headers);
    learn_url(caller.url());
  }
  std::erase_if(values_, [&](const std::string& value) {
    return value.size() < shortest_secret || is_listed(lower_case(value), trivial_values) ||
           scenario.find_topic(value) != nullptr || !scenario.hosts_called(value).empty();
  });
  std::ranges::stable_sort(values_, std::greater{}, &std::string::size);
}

void Secrets::learn_pairs(const std::vector<std::pair<std::string, std::string>>& pairs) {
  for (const auto& [name, value] : pairs) {
    learn_words(value);
    if (!holds_a_secret(name)) continue;
    // A program prints a key of many lines one by one, and a token without its scheme.
    for (const std::string_view line : split_lines(value)) values_.emplace_back(trim(line));
    if (starts_with_any(lower_case(value), {"bearer ", "basic ", "token "}))
      values_.emplace_back(trim(value.substr(value.find(' '))));
  }
}

// Finds URLs, "-Ddb.password=VALUE" and "--password VALUE".
void Secrets::learn_words(std::string_view text) {
  bool is_announced = false;
  for (size_t at = 0; at < text.size();) {
    const std::string_view word = text.substr(at, stop_in(text, " \t\n\"';", at) - at);
    at += word.size() + 1;
    if (word.empty()) continue;
    const size_t sign = word.find('=');
    if (is_announced && !word.starts_with('-')) values_.emplace_back(word);
    if (word.find("://") != std::string::npos) {
      learn_url(word);
    } else if (sign != std::string::npos && holds_a_secret(word.substr(0, sign))) {
      values_.emplace_back(word.substr(sign + 1));
    }
    is_announced = word.ends_with('=') ? holds_a_secret(word.substr(0, sign))
                                       : word.starts_with('-') && sign == std::string::npos && holds_a_secret(word);
  }
}

void Secrets::learn_url(std::string_view word) {
  word.remove_prefix(word.find("://") + 3);
  const std::string_view authority = word.substr(0, word.find_first_of("/?"));
  if (const size_t sign = authority.rfind('@'); sign != std::string::npos) {
    const std::string_view credentials = authority.substr(0, sign);
    values_.emplace_back(credentials.substr(credentials.find(':') + 1));
  }
  const size_t query = word.find('?');
  if (query == std::string::npos) return;
  for (const std::string_view pair : split(word.substr(query + 1), '&')) {
    const size_t sign = pair.find('=');
    const std::string_view value = pair.substr(sign + 1);
    // Under another name, a plain word or number is an option: sslmode=disable.
    const bool is_mixed = value.find_first_of("0123456789") != std::string::npos &&
                          value.find_first_not_of("0123456789.-") != std::string::npos;
    if (is_mixed || holds_a_secret(pair.substr(0, sign))) values_.emplace_back(value);
  }
}

std::string Secrets::masked(std::string_view line) const {
  std::string text{line};
  for (const std::string& value : values_) {
    for (size_t at = 0; (at = text.find(value, at)) != std::string::npos; at += withheld.size())
      text.replace(at, value.size(), withheld);
  }
  withhold_credentials(text);
  withhold_queries(text, ids_);
  withhold_values(text);
  return text;
}

Scenario without_secrets(Scenario scenario) {
  const Secrets secrets{scenario};
  const auto mask_pairs = [&](auto& pairs) {
    for (auto& [name, value] : pairs) value = holds_a_secret(name) ? std::string{withheld} : secrets.masked(value);
  };
  const auto mask_program = [&](ProgramSpec& program) {
    mask_pairs(program.env);
    for (std::string& word : program.run) word = secrets.masked(word);
  };
  std::ranges::for_each(scenario.programs, mask_program);
  std::ranges::for_each(scenario.checks, mask_program);
  for (DatabaseSpec& database : scenario.databases) mask_pairs(database.config);
  for (CallerSpec& caller : scenario.callers) {
    mask_pairs(caller.headers);
    caller.path = secrets.masked(caller.path);
    caller.body = secrets.masked(caller.body);
  }
  return scenario;
}

}  // namespace klamm::scenarios
