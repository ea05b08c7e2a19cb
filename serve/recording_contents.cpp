#include "serve/recording_contents.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "check/wire/frame_cutter.h"
#include "protocol/headers.h"
#include "protocol/messages/produce.h"
#include "protocol/records/record.h"

namespace klamm::serve {
namespace {

using Line = nlohmann::ordered_json;

// Text as it is, and anything else as {"hex": ...}.
Line text_or_hex(protocol::NullableBytes bytes) {
  if (!bytes) return nullptr;
  try {
    Line text(*bytes);
    static_cast<void>(text.dump());
    return text;
  } catch (const Line::type_error&) {
    const std::span digits{reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size()};
    return {{"hex", fmt::format("{:02x}", fmt::join(digits, ""))}};
  }
}

// With the start of each of its lines.
void for_each_input(const Recording& recording, const std::function<void(const Input&, const Line&)>& take) {
  int64_t resets = 0;
  size_t number = 0;
  for (const Input& input : recording.inputs) {
    take(input, {{"input", ++number}, {"resets", resets}, {"us", input.at.time_since_epoch().count()}});
    resets += input.kind == Input::Kind::reset ? 1 : 0;
  }
}

void list_batch(protocol::BatchView batch, Line line, const LineSink& sink) {
  if (batch.magic() != protocol::batch_magic) return;
  int32_t index = 0;
  for (const protocol::RecordView& record : protocol::Records{batch}) {
    if (batch.has_producer_id()) {
      line["producer_id"] = batch.producer_id().value();
      line["sequence"] = protocol::add_to_sequence(batch.base_sequence(), index++);
    }
    line["timestamp"] = record.timestamp;
    line["key"] = text_or_hex(record.key);
    line["value"] = text_or_hex(record.value);
    Line& headers = line["headers"] = Line::array();
    for (const auto& [key, value] : record.headers())
      headers.push_back(Line::array({text_or_hex(key), text_or_hex(value)}));
    sink(line.dump() + "\n");
  }
}

void list_frame(const sim::Bytes& frame, Line line, const LineSink& sink) {
  protocol::Reader reader{frame.slice(sizeof(int32_t), std::dynamic_extent)};
  // A token of SASL may have no header.
  if (reader.remaining() < sizeof(int16_t) ||
      protocol::Reader{reader}.int16() != static_cast<int16_t>(protocol::ApiKey::produce))
    return;
  const protocol::RequestHeader header = protocol::read_request_header(reader);
  if (!protocol::api_info(header.api).supports(header.version)) return;
  line["client"] = text_or_hex(header.client_id);
  const auto request = protocol::decode<protocol::ProduceRequest>(reader, header.version);
  for (const auto& topic : request.topic_data) {
    if (topic.name.empty()) {
      line["topic_id"] = protocol::to_string(topic.topic_id);
    } else {
      line["topic"] = text_or_hex(topic.name);
    }
    for (const auto& [index, records] : topic.partition_data) {
      line["partition"] = index.value();
      for (const protocol::BatchView batch : protocol::Batches{records}) list_batch(batch, line, sink);
    }
  }
}

}  // namespace

void list_steps(const Recording& recording, const LineSink& sink) {
  for_each_input(recording, [&](const Input& input, Line line) {
    if (input.kind != Input::Kind::step) return;
    line["step"] = text_or_hex(input.bytes.text());
    sink(line.dump() + "\n");
  });
}

void list_records(const Recording& recording, const LineSink& sink) {
  std::map<int64_t, wire::FrameCutter> connections;
  for_each_input(recording, [&](const Input& input, const Line& line) {
    if (input.kind == Input::Kind::connect) connections.try_emplace(input.connection, INT32_MAX);
    if (input.kind == Input::Kind::hang_up) connections.erase(input.connection);
    const auto connection = connections.find(input.connection);
    if (input.kind != Input::Kind::bytes || connection == connections.end()) return;
    try {
      sim::Bytes piece = input.bytes;
      while (const std::optional<sim::Bytes> frame = connection->second.cut(piece)) list_frame(*frame, line, sink);
    } catch (const protocol::MalformedMessage&) {
      // The broker closed the connection there too.
      connections.erase(connection);
    }
  });
}

}  // namespace klamm::serve
