#include "protocol/headers.h"

namespace klamm::protocol {
namespace {

bool request_has_tags(ApiKey api, int16_t version) {
  const ApiInfo& info = api_info(api);
  return info.supports(version) && version >= info.first_flexible;
}

// A client must be able to read the ApiVersions answer of a broker that does not know the version it sent (KIP-511).
bool response_has_tags(ApiKey api, int16_t version) {
  return api != ApiKey::api_versions && request_has_tags(api, version);
}

}  // namespace

void write_request_header(Writer& writer, ApiKey api, int16_t version, int32_t correlation_id,
                          std::string_view client_id) {
  if (client_id.size() > INT16_MAX) throw_malformed("the client id is longer than 32767 bytes");
  writer.int16(static_cast<int16_t>(api));
  writer.int16(version);
  writer.int32(correlation_id);
  writer.int16(static_cast<int16_t>(client_id.size()));
  writer.raw(client_id);
  if (request_has_tags(api, version)) writer.int8(0);
}

RequestHeader read_request_header(Reader& reader) {
  RequestHeader header;
  header.api = static_cast<ApiKey>(reader.int16());
  header.version = reader.int16();
  header.correlation_id = reader.int32();
  if (const int16_t size = reader.int16(); size > 0) header.client_id = reader.raw(static_cast<size_t>(size));
  if (request_has_tags(header.api, header.version)) reader.skip_tagged_fields();
  return header;
}

void write_response_header(Writer& writer, const RequestHeader& request) {
  writer.int32(request.correlation_id);
  if (response_has_tags(request.api, request.version)) writer.int8(0);
}

int32_t read_response_header(Reader& reader, ApiKey api, int16_t version) {
  const int32_t correlation_id = reader.int32();
  if (response_has_tags(api, version)) reader.skip_tagged_fields();
  return correlation_id;
}

}  // namespace klamm::protocol
