#include "audit/read/frameworks/frameworks.h"

namespace klamm::audit {

bool read_framework(Reading& /*reading*/, const Text& /*text*/, const Source& /*source*/) { return false; }

void add_streams(Reading& /*reading*/, const Source& source) {
  refuse_form(source.place, "Kafka Streams", give_the_log);
}

void add_mirror_maker(Reading& /*reading*/, const Source& source) {
  refuse_form(source.place, "MirrorMaker", give_the_log);
}

void read_connect(Reading& reading) {
  for (const auto* sources : {&reading.connect_workers, &reading.connectors}) {
    if (!sources->empty()) refuse_form(sources->front().place, "Kafka Connect", give_the_log);
  }
}

bool is_microprofile(const Application& /*application*/) { return false; }

bool read_microprofile(Reading& /*reading*/, const Application& application) {
  refuse_form(application.place, "Quarkus or MicroProfile", give_the_log);
}

}  // namespace klamm::audit
