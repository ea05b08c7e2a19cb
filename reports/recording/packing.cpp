#include "reports/recording/packing.h"

#include <zlib.h>

#include <array>
#include <boost/beast/core/detail/base64.hpp>

#include "protocol/records/varint.h"
#include "sim/defect.h"

namespace klamm::reports {

void append_varint(std::string& bytes, int64_t value) {
  std::array<uint8_t, 10> buffer;
  const uint8_t* end = protocol::put_varint(buffer.data(), value);
  bytes.append(reinterpret_cast<const char*>(buffer.data()), end - buffer.data());
}

void append_differences(std::string& bytes, std::span<const int64_t> row, std::vector<int64_t>& previous) {
  previous.resize(row.size());
  for (size_t index = 0; index < row.size(); ++index) {
    append_varint(bytes, row[index] - previous[index]);
    previous[index] = row[index];
  }
}

std::string packed(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::vector<Bytef> deflated(size);
  const int status = compress(deflated.data(), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  KLAMM_ASSERT(status == Z_OK);
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(size), '\0');
  base64::encode(text.data(), deflated.data(), size);
  return text;
}

}  // namespace klamm::reports
