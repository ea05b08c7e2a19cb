#include "audit/read/frameworks/frameworks.h"

namespace klamm::audit {

bool is_microprofile(const Application& /*application*/) { return false; }

bool read_microprofile(Reading& /*reading*/, const Application& application) {
  refuse_form(application.place, "Quarkus or MicroProfile", give_the_log);
}

}  // namespace klamm::audit
