// The answer that refuses a whole request with one error, in whichever places its response has for errors.
#pragma once

#include "protocol/codec.h"
#include "protocol/errors.h"
#include "protocol/headers.h"

namespace klamm::protocol {

// Defined for every request in protocol/messages. Names each topic, partition or group of the request.
template <class Request>
typename Request::Response error_response(const Request& request, ErrorCode error);

// Reads the request's body and appends the response's whole frame, length included. Appends nothing and returns false
// for Produce with acks=0, which has no response. An ApiVersions request of an unknown version is answered in
// version 0; any other unknown request throws MalformedMessage.
bool write_error_reply(Writer& writer, const RequestHeader& header, Reader& body, ErrorCode error);

}  // namespace klamm::protocol
