// What precedes the body of a request or a response, inside its frame.
#pragma once

#include <cstdint>
#include <string>

#include "protocol/api_key.h"
#include "protocol/codec.h"

namespace klamm::protocol {

struct RequestHeader {
  ApiKey api = ApiKey::produce;
  int16_t version = 0;
  int32_t correlation_id = 0;
  std::string client_id;  // null reads as empty
};

void write_request_header(Writer& writer, ApiKey api, int16_t version, int32_t correlation_id,
                          std::string_view client_id);

// Accepts any key and version; check `api_info(header.api).supports(header.version)` before reading the body.
RequestHeader read_request_header(Reader& reader);

void write_response_header(Writer& writer, const RequestHeader& request);

// Returns the correlation id. `api` and `version` are those of the request that is being answered.
int32_t read_response_header(Reader& reader, ApiKey api, int16_t version);

// Appends a whole frame: length, header and body.
template <class Response>
void write_response(Writer& writer, const RequestHeader& request, const Response& response) {
  const size_t frame = writer.begin_frame();
  write_response_header(writer, request);
  encode(writer, response, request.version);
  writer.end_frame(frame);
}

}  // namespace klamm::protocol
