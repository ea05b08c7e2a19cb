// klamm step STEP
#include <fmt/core.h>

#include <cstdlib>

#include "cli/serve/arguments.h"
#include "cli/terminal.h"
#include "serve/traffic.h"
#include "sim/live/http.h"

namespace klamm::cli {

Status step_command(const StepArguments& arguments) {
  const char* inherited = std::getenv("KLAMM_URL");
  if (!arguments.url && inherited == nullptr)
    throw BadInput({"klamm step"}, "set KLAMM_URL or --url to the http address that 'klamm serve' printed");
  const scenarios::Place place{arguments.url ? "--url" : "KLAMM_URL"};
  std::string url = arguments.url ? *arguments.url : inherited;
  if (url.ends_with('/')) url.pop_back();
  constexpr std::string_view scheme = "http://";
  const std::string authority = url.starts_with(scheme) ? url.substr(scheme.size()) : "";
  const auto [host, port] = sim::live::split_port(authority);
  const bool has_port = !port.empty() && port.size() <= 5 && port.find_first_not_of("0123456789") == std::string::npos;
  if (host.empty() || !has_port || std::stoi(port) > UINT16_MAX ||
      authority.find_first_of("/@ \r\n") != std::string::npos)
    throw BadInput(place, "expected an address such as http://127.0.0.1:9090");

  sim::live::HttpResponse response;
  try {
    response = sim::live::http_post(host, port, "/steps", arguments.step);
  } catch (const std::runtime_error& error) {
    throw BadInput(place, fmt::format("no 'klamm serve' answers at {}: {}", url, error.what()));
  }
  if (response.status == 200) return Status::passed;
  print_message(serve::Refusal::cause_in(response.body)
                    .value_or(fmt::format("{} answered with status {}", url, response.status)));
  return response.status == 409 ? Status::failed : Status::bad_input;
}

}  // namespace klamm::cli
