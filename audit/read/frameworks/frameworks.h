// Frameworks that make clients and topics out of settings of their own. Each source has the framework's own names, as
// its properties file would, with the placeholders filled in.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// The file of a Streams application, a Connect worker, a connector or MirrorMaker 2. Whether it is one of these.
bool read_framework(Reading& reading, const Text& text, const Source& source);

void add_streams(Reading& reading, const Source& source);
// Only its changelog and repartition topics.
void add_streams_topics(Reading& reading, const Source& source);
// In the names of connect-mirror-maker.properties.
void add_mirror_maker(Reading& reading, const Source& source);
// The workers and connectors that `reading` has gathered. A worker and its connectors have one `name`, or none.
void read_connect(Reading& reading);

// How the producers and consumers of a Streams application or of a connector behave, by the framework's own settings,
// of which there may be none. The client has no `config`, `implied` or `add` yet. Each says what it assumes.
[[nodiscard]] ClientStatement streams_client(Statements& statements, const Source& source);
[[nodiscard]] ClientStatement connect_producer(Statements& statements, const Source& connector, bool is_exactly_once);
[[nodiscard]] ClientStatement connect_consumer(Statements& statements, const Source& connector);

// Quarkus or MicroProfile: by the keys of its files, or by its variables.
[[nodiscard]] bool is_microprofile(const Application& application);
// Whether it has anything for Kafka. Uses the files that are in effect.
bool read_microprofile(Reading& reading, const Application& application);

}  // namespace klamm::audit
