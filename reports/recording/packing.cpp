#include "reports/recording/packing.h"

#include <openssl/evp.h>
#include <zlib.h>

#include <array>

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
  std::string text((size + 2) / 3 * 4 + 1, '\0');  // it ends in a null
  text.resize(EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()), deflated.data(), static_cast<int>(size)));
  return text;
}

}  // namespace klamm::reports
