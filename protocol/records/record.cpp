#include "protocol/records/record.h"

#include "protocol/records/varint.h"

namespace klamm::protocol {
namespace {

class Cursor {
 public:
  explicit Cursor(std::string_view bytes)
      : at_(reinterpret_cast<const uint8_t*>(bytes.data())), end_(at_ + bytes.size()) {}

  std::string_view rest() const { return {reinterpret_cast<const char*>(at_), static_cast<size_t>(end_ - at_)}; }
  bool varint(int64_t& value) { return take_varint(at_, end_, value); }

  bool bytes(NullableBytes& value) {
    int64_t size = 0;
    if (!varint(size) || size > end_ - at_) return false;
    value.reset();
    if (size < 0) return true;
    value.emplace(reinterpret_cast<const char*>(at_), static_cast<size_t>(size));
    at_ += size;
    return true;
  }

  bool header(HeaderView& header) {
    NullableBytes key;
    if (!bytes(key) || !key) return false;
    header.key = *key;
    return bytes(header.value);
  }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
};

}  // namespace

std::vector<HeaderView> RecordView::headers() const {
  std::vector<HeaderView> headers;
  Cursor cursor(encoded_headers);
  for (HeaderView header; cursor.header(header);) headers.push_back(header);
  return headers;
}

Records::Records(BatchView batch)
    : batch_(batch), rest_(sim::as_text(batch.payload())), records_left_(batch.record_count()) {
  if (batch.compression() == Compression::none || records_left_ == 0) return;
  sim::ByteBuffer buffer;
  malformed_ = !decompress(batch.compression(), batch.payload(), buffer);
  decompressed_ = buffer.freeze();
  rest_ = decompressed_.text();
}

const RecordView* Records::next() {
  if (malformed_) return nullptr;
  if (records_left_ <= 0) {
    malformed_ = records_left_ < 0 || !rest_.empty();
    return nullptr;
  }
  --records_left_;
  malformed_ = !parse_next();
  return malformed_ ? nullptr : &record_;
}

bool Records::parse_next() {
  Cursor outer(rest_);
  NullableBytes body;
  if (!outer.bytes(body) || !body || body->empty()) return false;
  rest_ = outer.rest();

  body->remove_prefix(1);  // attributes, of which none is defined
  Cursor cursor(*body);
  int64_t timestamp_delta = 0;
  int64_t offset_delta = 0;
  int64_t header_count = 0;
  if (!cursor.varint(timestamp_delta) || !cursor.varint(offset_delta) || !cursor.bytes(record_.key) ||
      !cursor.bytes(record_.value) || !cursor.varint(header_count) || header_count < 0) {
    return false;
  }
  record_.offset = batch_.offset_at(offset_delta);
  record_.timestamp = batch_.has_log_append_time()
                          ? batch_.max_timestamp()
                          : static_cast<Timestamp>(static_cast<uint64_t>(batch_.base_timestamp()) +
                                                   static_cast<uint64_t>(timestamp_delta));
  record_.header_count = static_cast<int32_t>(header_count);
  record_.encoded_headers = cursor.rest();
  for (; header_count > 0; --header_count) {
    if (HeaderView header; !cursor.header(header)) return false;
  }
  return cursor.rest().empty();
}

}  // namespace klamm::protocol
