// The records inside a batch.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "protocol/records/batch.h"
#include "sim/bytes.h"

namespace klamm::protocol {

using NullableBytes = std::optional<std::string_view>;

struct HeaderView {
  std::string_view key;
  NullableBytes value;
};

// Points into the batch or, if that is compressed, into the Records that it came from.
struct RecordView {
  Offset offset = 0;
  Timestamp timestamp = no_timestamp;
  NullableBytes key;
  NullableBytes value;  // null is a tombstone
  int32_t header_count = 0;
  std::string_view encoded_headers;

  std::vector<HeaderView> headers() const;
};

// Walks a batch's records once, by range-for or by next(). It stops at damage, and says so in is_malformed().
class Records {
 public:
  explicit Records(BatchView batch);

  // Null after the last. The record is overwritten by the next call; what it points to stays.
  const RecordView* next();

  bool is_malformed() const { return malformed_; }

  // What the records of a compressed batch point into; empty for any other. Hold it to keep them beyond this object.
  const sim::Bytes& decompressed() const { return decompressed_; }

  struct End {};
  struct Iterator {
    Records* records;
    const RecordView* record;

    const RecordView& operator*() const { return *record; }
    void operator++() { record = records->next(); }
    bool operator==(End /*end*/) const { return record == nullptr; }
  };
  Iterator begin() { return {this, next()}; }
  End end() const { return {}; }

 private:
  bool parse_next();

  BatchView batch_;
  sim::Bytes decompressed_;
  std::string_view rest_;
  int32_t records_left_;
  bool malformed_ = false;
  RecordView record_;
};

}  // namespace klamm::protocol
