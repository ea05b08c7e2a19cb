// Any bytes as a recording: they are read and unpacked, or refused as bad input.
#include "serve/recording.h"

#include "protocol/codec.h"
#include "protocol/records/batch.h"
#include "scenarios/model/place.h"
#include "serve/recording_contents.h"

namespace {

void read_or_refuse(const klamm::sim::Bytes& file) {
  try {
    const klamm::serve::Recording recording = klamm::serve::read_recording(file, "fuzz");
    klamm::serve::list_steps(recording, [](const std::string&) {});
    klamm::serve::list_records(recording, [](const std::string&) {});
  } catch (const klamm::scenarios::BadInput&) {
    return;
  }
}

}  // namespace

// Once as they are, and once as entries, each after its length in one byte, that are given the right checksums.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace klamm;
  read_or_refuse(sim::Bytes::copy_of(sim::ByteSpan{data, size}));
  sim::ByteBuffer file;
  protocol::Writer writer{file};
  writer.raw(serve::recorded_start("0", "{}", 1));
  for (sim::ByteSpan rest{data, size}; !rest.empty();) {
    const sim::ByteSpan entry = rest.subspan(1, std::min<size_t>(rest.front(), rest.size() - 1));
    rest = rest.subspan(1 + entry.size());
    writer.integer(static_cast<uint32_t>(entry.size()));
    writer.integer(protocol::crc32c(entry));
    writer.raw(entry);
  }
  read_or_refuse(file.freeze());
  return 0;
}
