// Decides when a compacted log is cleaned, and how far.
#pragma once

namespace klamm::broker {

class Log;
struct LogContext;

// Cleans the log if it is dirty enough, and asks for another look at the time when it may have become so. False if the
// log holds records that cannot be read, after which Kafka leaves it alone. Throws sim::DiskError.
bool clean_if_dirty(Log& log, LogContext& context);

}  // namespace klamm::broker
