#include "scenarios/model/secrets.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/security/scram.h"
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

bool could_be_anything(const Scenario& scenario, const std::string& value) {
  return value.size() < shortest_secret || is_listed(lower_case(value), trivial_values) ||
         scenario.find_topic(value) != nullptr || !scenario.hosts_called(value).empty();
}

// Where it stands by itself, and is `unmistakable` or follows a name such as password. `before` precedes the text.
bool replace_password(std::string& text, const std::string& before, const std::string& password, bool unmistakable,
                      const std::string& stand_in) {
  static constexpr std::string_view breaks = " \t\r\n=:;,\"'\\";
  const auto is_break = [&](size_t at) { return at >= text.size() || breaks.find(text[at]) != std::string_view::npos; };
  const auto follows_its_name = [&](size_t at) {
    std::string start = fmt::format("{} {}", before, text.substr(0, at));
    start.erase(start.find_last_not_of(breaks) + 1);
    return holds_a_secret(start.substr(start.find_last_of(breaks) + 1));
  };
  bool was_there = false;
  for (size_t at = 0; (at = text.find(password, at)) != std::string::npos; ++at) {
    if ((at > 0 && !is_break(at - 1)) || !is_break(at + password.size()) || (!unmistakable && !follows_its_name(at)))
      continue;
    text.replace(at, password.size(), stand_in);
    at += stand_in.size();
    was_there = true;
  }
  return was_there;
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
  for (std::string& password : unmistakable_passwords(scenario)) values_.push_back(std::move(password));
  std::erase_if(values_, [&](const std::string& value) { return could_be_anything(scenario, value); });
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

std::vector<std::string> unmistakable_passwords(const Scenario& scenario) {
  std::vector<std::string> passwords;
  for (const ClusterSpec& cluster : scenario.clusters) {
    for (const protocol::User& user : cluster.security.users) {
      if (!could_be_anything(scenario, user.password) && cluster.security.find_user(user.password) == nullptr &&
          std::ranges::count(scenario.programs, user.password, &ProgramSpec::group) == 0)
        passwords.push_back(user.password);
    }
  }
  return passwords;
}

void replace_passwords(Scenario& scenario) {
  const std::vector<std::string> unmistakable = unmistakable_passwords(scenario);
  const auto replace_all = [&](const std::string& password, const std::string& stand_in) {
    const bool is_unmistakable = std::ranges::count(unmistakable, password) > 0;
    bool was_there = false;
    const auto replace_in = [&](ProgramSpec& program) {
      for (auto& [name, value] : program.env)
        was_there |= replace_password(value, name, password, is_unmistakable, stand_in);
      for (size_t at = 1; at < program.run.size(); ++at) {
        const std::string option = program.run[at - 1].starts_with('-') ? program.run[at - 1] : "";
        const std::string before = option.find('=') == std::string::npos ? option : "";
        was_there |= replace_password(program.run[at], before, password, is_unmistakable, stand_in);
      }
    };
    std::ranges::for_each(scenario.programs, replace_in);
    std::ranges::for_each(scenario.checks, replace_in);
    return was_there;
  };
  std::map<std::string, std::string> stand_ins;  // by password; empty if no program has it
  for (ClusterSpec& cluster : scenario.clusters) {
    for (protocol::User& user : cluster.security.users) {
      if (user.password.empty()) continue;
      const std::string stand_in = fmt::format("stand-in-{}", stand_ins.size() + 1);
      const auto [entry, is_new] = stand_ins.try_emplace(user.password);
      if (is_new && replace_all(user.password, stand_in)) entry->second = stand_in;
      if (!entry->second.empty()) give_stand_in(user, entry->second);
    }
  }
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
