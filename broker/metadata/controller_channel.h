// Calls from a broker to whichever controller is active. Each fiber that calls needs a channel of its own.
#pragma once

#include <optional>

#include "broker/metadata/cluster_link.h"
#include "protocol/errors.h"
#include "protocol/rpc/channel.h"

namespace klamm::broker {

class ControllerChannel {
 public:
  ControllerChannel(sim::Host& host, ClusterLink& link) : ControllerChannel(host, link.locator()) {}
  ControllerChannel(sim::Host& host, ControllerLocator& locator);

  // Sends the request again after a broken connection or NOT_CONTROLLER, so it may take effect more than once, or
  // though nothing is returned. Gives up after `patience`; one attempt lasts at most controller.socket.timeout.ms.
  template <class Request>
  std::optional<typename Request::Response> call(const Request& request, sim::Duration patience = 60s) {
    const sim::PulseInstant give_up_at = host_.pulse_now() + patience;
    for (int64_t failures = 0; host_.pulse_now() < give_up_at; ++failures) {
      auto response = channel_.call(request, begin_attempt(give_up_at));
      if (response && error_of(*response) != protocol::ErrorCode::not_controller) return response;
      back_off(failures);
    }
    return std::nullopt;
  }

 private:
  // A response with no error of its own refuses in each of its parts.
  template <class Response>
  static protocol::ErrorCode error_of(const Response& response) {
    const auto of_first = [](const auto& parts) {
      return parts.empty() ? protocol::ErrorCode::none : parts[0].error_code;
    };
    if constexpr (requires { response.error_code; }) {
      return response.error_code;
    } else if constexpr (requires { response.topics; }) {
      return of_first(response.topics);
    } else if constexpr (requires { response.results; }) {
      return of_first(response.results);
    } else if constexpr (requires { response.filter_results; }) {
      return of_first(response.filter_results);
    } else {
      return of_first(response.responses);
    }
  }

  // Returns the attempt's timeout.
  sim::Duration begin_attempt(sim::PulseInstant give_up_at);
  void back_off(int64_t failures);

  sim::Host& host_;
  ControllerLocator& locator_;
  sim::Duration attempt_timeout_;
  protocol::Channel channel_;
};

}  // namespace klamm::broker
