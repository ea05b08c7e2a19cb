#include "broker/metadata/controller_channel.h"

#include "broker/controller/raft/quorum_timeouts.h"
#include "broker/metadata/controller_locator.h"

namespace klamm::broker {

ControllerChannel::ControllerChannel(sim::Host& host, ControllerLocator& locator)
    : host_(host),
      locator_(locator),
      attempt_timeout_(locator.config().settings.duration("controller.socket.timeout.ms")),
      channel_(host, locator.guess().address, {.client_id = host.name()}) {}

sim::Duration ControllerChannel::begin_attempt(sim::PulseInstant give_up_at) {
  channel_.set_address(locator_.guess().address);
  return std::min(attempt_timeout_, give_up_at - host_.pulse_now());
}

void ControllerChannel::back_off(int64_t failures) {
  if (channel_.address() != locator_.guess().address) return;
  locator_.moved().wait_for(raft::controller_backoff.delay(failures, host_.random()), sim::TimerKind::background);
}

}  // namespace klamm::broker
