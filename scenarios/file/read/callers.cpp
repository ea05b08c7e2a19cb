// Reads `callers`.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr int32_t highest_port = 65535;

void check_called_host(const ScenarioBuilder& builder, const Node& node, const std::string& host) {
  const Scenario& scenario = builder.scenario;
  const std::vector<std::string> hosts = scenario.hosts_called(host);
  if (!hosts.empty() && scenario.find_database(hosts.front()) == nullptr) return;
  if (scenario.programs.empty()) node.refuse("a caller calls one of the 'programs', and there are none");
  if (!hosts.empty()) node.refuse(in_quotes(host) + " is a database, not a program");
  if (equal_ignoring_case(host, "localhost") || host.starts_with("127.")) {
    node.refuse(fmt::format("{} would be the caller's own host; name the program, as in 'http://{}'", in_quotes(host),
                            scenario.programs.front().name));
  }
  std::vector<std::string_view> known;
  for (const ProgramSpec& program : scenario.programs) {
    known.emplace_back(program.name);
    known.insert(known.end(), program.names.begin(), program.names.end());
  }
  node.refuse(fmt::format("no program is called {}{}", in_quotes(host), suggestion(host, known)));
}

void read_url(const ScenarioBuilder& builder, const Node& node, CallerSpec& caller) {
  constexpr std::string_view scheme = "http://";
  const std::string url = node.word();
  if (lower_case(url).starts_with("https://")) node.refuse("a caller speaks plain HTTP; write http://");
  const auto is_blank = [](unsigned char letter) { return letter <= ' '; };
  if (!lower_case(url).starts_with(scheme) || std::ranges::any_of(url, is_blank))
    node.refuse(in_quotes(url) + " is not a URL such as http://shop:8080/orders");
  const std::string rest = url.substr(scheme.size());
  const std::string authority = rest.substr(0, rest.find_first_of("/?"));
  if (authority.find('@') != std::string::npos) node.refuse("give credentials as an Authorization header");
  const std::string path = rest.substr(authority.size());
  caller.path = path.starts_with('/') ? path : "/" + path;
  const size_t colon = authority.find(':');
  caller.host = authority.substr(0, colon);
  check_called_host(builder, node, caller.host);
  if (colon == std::string::npos) return;
  Node port = node;
  port.label = "the port";
  port.scalar = authority.substr(colon + 1);
  caller.port = port.small_integer(1, highest_port);
}

Headers read_request_headers(const Node& node) {
  Headers headers;
  for (const auto& [name, value] : node.entries()) {
    check_name(name, name.scalar, "header");
    if (equal_ignoring_case(name.scalar, "content-length")) name.fail("Content-Length is not supported: Klamm sets it");
    if (read_template(value).find_first_of("\r\n") != std::string::npos) value.refuse("a header is one line");
    headers.emplace_back(name.scalar, value.text());
  }
  return headers;
}

bool names_its_record(const CallerSpec& caller) {
  const auto has_id = [](const std::string& text) { return text.find(id_placeholder) != std::string::npos; };
  return has_id(caller.path) || has_id(caller.body) ||
         std::ranges::any_of(caller.headers, has_id, &Headers::value_type::second);
}

void read_calls(ScenarioBuilder& builder, const Node& name, const Fields& fields, CallerSpec& caller) {
  const Node* count = fields.find("count");
  if (count != nullptr) caller.count = count->integer(0, limits::records);
  if (const Node* every = fields.find("every")) caller.every = every->duration();
  if (const Node* timeout = fields.find("timeout")) {
    caller.timeout = timeout->duration();
    if (caller.timeout < std::chrono::milliseconds{1}) timeout->refuse("the least is 1ms");
  }
  const Node& blamed = count != nullptr ? *count : name;
  builder.records.add(blamed, caller.count);
  builder.payload_bytes.add(blamed, caller.count * std::ssize(caller.body));
  if (caller.count > 1 && caller.every > limits::time / (caller.count - 1))
    blamed.fail("these calls would take longer than the limit of " + duration_text(limits::time));
}

}  // namespace

void read_caller(ScenarioBuilder& builder, const Node::Entry& entry) {
  const Fields fields{entry.value, keys::caller};
  CallerSpec caller;
  caller.place = entry.key.place();
  caller.name = entry.key.word();
  builder.add_client(entry.key, caller.name, Named::Kind::caller);
  const Node* url = fields.one_of({"post", "put", "get"});
  if (url == nullptr) entry.key.fail("a caller needs 'post', 'put' or 'get', as in post: http://shop:8080/orders");
  for (const auto& [word, method] : spellings::methods) {
    if (url == fields.find(word)) caller.method = method;
  }
  read_url(builder, *url, caller);
  if (const Node* body = fields.find("body")) caller.body = read_template(*body);
  if (const Node* headers = fields.find("headers")) caller.headers = read_request_headers(*headers);
  caller.cluster = builder.scenario.clusters.front().name;
  if (const Node* topic = fields.find("topic")) {
    caller.topic = builder.use_topic(*topic, topic->word());
    caller.cluster = cluster_of(caller.topic);
    if (!names_its_record(caller))
      topic->refuse("records are found there by their names, so put {id} in the body, the URL or a header");
  }
  read_calls(builder, entry.key, fields, caller);
  read_start(builder, fields, caller);
  builder.scenario.callers.push_back(std::move(caller));
}

}  // namespace klamm::scenarios
