// The clients and topics of Kafka Connect, which MirrorMaker 2 is built on.
#pragma once

#include "audit/read/frameworks/parts.h"

namespace klamm::audit {

// Of a distributed worker. One that it does not name is called `stem` and then "offsets", "configs" or "status".
void add_storage_topics(Statements& statements, const Source& worker, const std::string& stem);

// The `name` of the connector is that of its clients. A worker that is not known has no place.
void add_source_task(Reading& reading, const Source& worker, const Source& connector);
void add_sink_task(Reading& reading, const Source& worker, const Source& connector);
// A source or a sink with its topics, or one of MirrorMaker's three.
void add_connector(Reading& reading, const Source& worker, const Source& connector);
[[nodiscard]] bool is_sink(const Source& connector);

// What MirrorSourceConnector has besides the producer of a source task.
void add_mirror_source(Statements& statements, const Source& connector);
// `kind` is "heartbeats", "checkpoints" or "offset-syncs".
void add_mirror_topic(Statements& statements, const Source& connector, const std::string& kind);

}  // namespace klamm::audit
