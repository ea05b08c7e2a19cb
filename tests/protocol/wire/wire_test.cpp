// The codec and record batches: against bytes from Kafka's own client, by round trip, and on damaged input.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <fstream>
#include <map>

#include "protocol/all_messages.h"
#include "protocol/error_reply.h"
#include "protocol/records/control.h"
#include "sim/random.h"

namespace klamm::protocol {
namespace {

using sim::ByteBuffer;
using sim::Bytes;

Bytes from_hex(const std::string& hex) {
  std::string bytes;
  for (size_t at = 0; at < hex.size(); at += 2) bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  return Bytes::copy_of(bytes);
}

// The two words of each line.
std::vector<std::pair<std::string, std::string>> read_golden(const std::string& name) {
  std::ifstream file("tests/protocol/wire/golden/" + name);
  std::vector<std::pair<std::string, std::string>> lines;
  for (std::string left, right; file >> left >> right;) lines.emplace_back(left, right);
  return lines;
}

// Walks a message by its own description, without the codec. With a random stream it fills what the version carries;
// either way it notes every value.
class Walker {
 public:
  Walker(int16_t version, sim::Random* random) : version_(version), random_(random) {}

  template <class T>
  void operator()(T& member, Versions versions = always, NullSince nullable = {}) {
    may_be_null_ = version_ >= nullable.version;
    if (versions.first <= version_ && version_ <= versions.last) walk(member);
  }
  template <class T>
  void operator()(int /*tag*/, T& member, Versions versions, const T& /*fallback*/ = {}) {
    // Some tagged fields keep their default, and so are not sent.
    sim::Random* random = random_;
    if (random && random->chance(0.3)) random_ = nullptr;
    (*this)(member, versions);
    random_ = random;
  }

  template <class T>
  void walk(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      if (random_) value = static_cast<T>(random_->next() >> (std::is_same_v<T, bool> ? 63 : random_->below(64)));
      values += std::to_string(static_cast<int64_t>(value)) + ',';
    } else {
      T::fields(*this, value);
      if constexpr (requires { T::tagged_fields(*this, value); }) T::tagged_fields(*this, value);
    }
  }
  template <AnyDistinct T>
  void walk(T& number) {
    auto value = number.value();
    walk(value);
    number = T::of(value);
  }
  void walk(double& number) {
    if (random_) number = static_cast<double>(random_->next()) / 3;
    values += std::to_string(number) + ',';
  }
  void walk(Uuid& id) {
    walk(id.high);
    walk(id.low);
  }
  void walk(std::string& text) {
    // Lengths from 127 on take a second byte.
    if (random_) text.assign(random_->below(random_->chance(0.1) ? 300 : 4), static_cast<char>(random_->next()));
    values += text + ',';
  }
  void walk(Bytes& bytes) {
    std::string text(bytes.text());
    walk(text);
    bytes = Bytes::copy_of(text);
  }
  template <class T>
  void walk(std::vector<T>& elements) {
    if (random_) elements.resize(random_->below(3));
    for (T& element : elements) walk(element);
    values += ']';
  }
  template <class T>
  void walk(std::optional<T>& value) {
    if (random_ && (!may_be_null_ || random_->chance(0.7))) value.emplace(T{});
    if (value) walk(*value);
    values += value ? '!' : '?';
  }

  std::string values;

 private:
  int16_t version_;
  sim::Random* random_;
  bool may_be_null_ = true;
};

// One message type, behind plain functions.
struct Codec {
  // Encodes a random message, and returns its values.
  std::string (*write_random)(Writer&, int16_t, sim::Random&);
  // Decodes a message, encodes it again, and returns its values.
  std::string (*copy)(Reader&, Writer&, int16_t);
};

template <class Message>
std::string walk_and_encode(Message message, Writer& writer, int16_t version, sim::Random* random) {
  Walker walker(version, random);
  walker.walk(message);
  encode(writer, message, version);
  return walker.values;
}

template <class Message>
constexpr Codec codec_of{[](Writer& writer, int16_t version, sim::Random& random) {
                           return walk_and_encode(Message{}, writer, version, &random);
                         },
                         [](Reader& reader, Writer& writer, int16_t version) {
                           return walk_and_encode(decode<Message>(reader, version), writer, version, nullptr);
                         }};

struct ApiCodecs {
  Codec request;
  Codec response;
};

ApiCodecs codecs_of(ApiKey api) {
#define KLAMM_ROW(enumerator, name, ...) {ApiKey::enumerator, {codec_of<name##Request>, codec_of<name##Response>}},
  static const std::map<ApiKey, ApiCodecs> table{KLAMM_APIS(KLAMM_ROW)};
#undef KLAMM_ROW
  return table.at(api);
}

struct DrawnMessage {
  Codec codec;
  int16_t version;
  std::string values;
  Bytes bytes;
};

// Leaves ApiKey and version to RapidCheck, so that a failure names them.
DrawnMessage draw_message() {
  const ApiKey api = all_apis()[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, all_apis().size()))];
  const ApiInfo& info = api_info(api);
  const auto version = *rc::gen::resize(100, rc::gen::inRange<int16_t>(info.min_version, info.max_version + 1));
  const Codec codec = *rc::gen::arbitrary<bool>() ? codecs_of(api).request : codecs_of(api).response;
  sim::Random random(*rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()), "message");
  ByteBuffer buffer;
  Writer writer(buffer);
  std::string values = codec.write_random(writer, version, random);
  return {codec, version, std::move(values), buffer.freeze()};
}

Bytes with_damage(sim::ByteSpan bytes, size_t from) {
  ByteBuffer damaged;
  damaged.append(bytes);
  for (int count = *rc::gen::inRange(1, 4); count > 0; --count) {
    damaged.data()[*rc::gen::resize(100, rc::gen::inRange(from, bytes.size()))] =
        *rc::gen::element<uint8_t>(0, 1, 0x7f, 0x80, 0xff);
  }
  return damaged.freeze();
}

TEST(Codec, ReadsAndWritesWhatKafkasClientWrites) {
  const auto golden = read_golden("messages.txt");
  std::map<ApiKey, int16_t> newest;
  for (const auto& [request_hex, response_hex] : golden) {
    Reader request(from_hex(request_hex));
    const RequestHeader header = read_request_header(request);
    SCOPED_TRACE(std::string(api_info(header.api).name) + " v" + std::to_string(header.version));
    newest[header.api] = header.version;
    ByteBuffer buffer;
    Writer writer(buffer);
    write_request_header(writer, header.api, header.version, header.correlation_id, header.client_id);
    codecs_of(header.api).request.copy(request, writer, header.version);
    EXPECT_EQ(buffer.freeze().text(), from_hex(request_hex).text());

    Reader response(from_hex(response_hex));
    EXPECT_EQ(read_response_header(response, header.api, header.version), 7);
    write_response_header(writer, header);
    codecs_of(header.api).response.copy(response, writer, header.version);
    EXPECT_EQ(buffer.freeze().text(), from_hex(response_hex).text());
  }
  for (const ApiKey api : all_apis()) EXPECT_EQ(newest.at(api), api_info(api).max_version) << api_info(api).name;
}

RC_GTEST_PROP(Codec, RoundTripKeepsEveryValue, ()) {
  for (int count = 0; count < 10; ++count) {
    const DrawnMessage message = draw_message();
    Reader reader(message.bytes);
    ByteBuffer buffer;
    Writer writer(buffer);
    RC_ASSERT(message.codec.copy(reader, writer, message.version) == message.values);
    RC_ASSERT(reader.remaining() == 0U);
  }
}

RC_GTEST_PROP(Codec, RefusesAMessageThatIsCutShortAndSurvivesDamage, ()) {
  const DrawnMessage message = draw_message();
  RC_PRE(!message.bytes.empty());
  ByteBuffer buffer;
  Writer writer(buffer);
  Reader cut(message.bytes.slice(0, *rc::gen::inRange<size_t>(0, message.bytes.size())));
  RC_ASSERT_THROWS_AS(message.codec.copy(cut, writer, message.version), MalformedMessage);

  Reader damaged(with_damage(message.bytes.span(), 0));
  try {
    message.codec.copy(damaged, writer, message.version);
  } catch (const MalformedMessage&) {
    RC_TAG("refused");
  }
}

TEST(Codec, RefusesACountThatTheMessageCannotHold) {
  Reader reader(from_hex("7fffffff0000"));
  EXPECT_THROW(decode<MetadataRequest>(reader, 1), MalformedMessage);
}

TEST(Codec, SkipsTaggedFieldsThatItDoesNotKnow) {
  Reader reader(from_hex("0000000500030109026162"));
  EXPECT_EQ(decode<HeartbeatResponse>(reader, 4).error_code, ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(reader.remaining(), 0U);
}

TEST(Codec, ReadsANewerSubscriptionAsTheNewestItKnows) {
  const Bytes bytes = encode_versioned(ConsumerProtocolSubscription{.topics = {"orders"}, .generation_id = 4}, 9);
  EXPECT_EQ(decode_versioned<ConsumerProtocolSubscription>(bytes).generation_id, 4);
}

TEST(ErrorReply, CarriesTheErrorInEveryVersionOfEveryResponse) {
  constexpr auto error = ErrorCode::transaction_abortable;
  for (const auto& [request_hex, response_hex] : read_golden("messages.txt")) {
    Reader request(from_hex(request_hex));
    const RequestHeader header = read_request_header(request);
    ByteBuffer buffer;
    Writer writer(buffer);
    ASSERT_TRUE(write_error_reply(writer, header, request, error));

    Reader reply(buffer.freeze());
    const auto size = static_cast<size_t>(reply.int32());
    EXPECT_EQ(size, reply.remaining());
    EXPECT_EQ(read_response_header(reply, header.api, header.version), header.correlation_id);
    const std::string values = codecs_of(header.api).response.copy(reply, writer, header.version);
    // This one has no place for an error before version 3.
    if (header.api == ApiKey::describe_log_dirs && header.version < 3) continue;
    EXPECT_NE(values.find(std::to_string(static_cast<int>(error)) + ','), std::string::npos)
        << api_info(header.api).name << " v" << header.version;
  }
}

TEST(ErrorReply, AnswersApiVersionsFromTheFutureInVersionZero) {
  ByteBuffer buffer;
  Writer writer(buffer);
  Reader body{Bytes{}};
  write_error_reply(writer, {.api = ApiKey::api_versions, .version = 99, .correlation_id = 7}, body,
                    ErrorCode::unsupported_version);
  EXPECT_EQ(buffer.freeze(), from_hex("0000001000000007002300000001001200000005"));
  EXPECT_THROW(write_error_reply(writer, {.api = ApiKey{-5}}, body, ErrorCode::unsupported_version), MalformedMessage);
}

TEST(Names, AreKafkas) {
  EXPECT_EQ(find_error("NOT_LEADER_OR_FOLLOWER"), ErrorCode{6});
  EXPECT_EQ(error_name(ErrorCode{-7}), "UNKNOWN_SERVER_ERROR");
  EXPECT_TRUE(is_retriable(ErrorCode::not_enough_replicas) && !needs_metadata(ErrorCode::not_enough_replicas));
  EXPECT_EQ(find_api("OffsetCommit"), ApiKey{8});
  EXPECT_EQ(to_string(Uuid{0, 1}), "AAAAAAAAAAAAAAAAAAAAAQ");
}

Bytes build_golden_batch(Compression compression) {
  BatchBuilder builder({.compression = compression, .base_offset = 40, .leader_epoch = 5});
  std::string value;
  for (int count = 0; count < 30; ++count) value += "value";
  builder.append(1000, "key", value);
  builder.append(900, std::nullopt, "", std::vector<HeaderView>{{"h", "1"}, {"none", std::nullopt}});
  builder.append(1300, "gone", std::nullopt);
  builder.set_producer(9000, 2, 17, true);
  return builder.finish();
}

Bytes without_compression(BatchView batch) {
  BatchOptions options = options_of(batch);
  options.compression = Compression::none;
  BatchBuilder builder(options);
  for (const RecordView& record : Records(batch)) builder.append_at_offset(record);
  return builder.finish();
}

TEST(Batch, IsWhatKafkasClientWrites) {
  const auto golden = read_golden("batches.txt");
  ASSERT_EQ(golden.size(), 6U);
  for (const auto& [name, hex] : golden) {
    SCOPED_TRACE(name);
    const Bytes bytes = from_hex(hex);
    const BatchView batch(bytes.data());
    EXPECT_TRUE(batch.is_intact());
    if (name == "marker") {
      EXPECT_EQ(make_marker_batch(9000, 2, {.is_commit = true, .coordinator_epoch = 3}, 1000), bytes);
      EXPECT_EQ(read_marker(batch)->coordinator_epoch, 3);
    } else {
      EXPECT_EQ(batch.compression(), find_compression(name));
      EXPECT_EQ(batch.last_sequence(), 19);
      EXPECT_EQ(without_compression(batch), build_golden_batch(Compression::none));
    }
  }
}

rc::Gen<Compression> any_compression() {
  return rc::gen::element(Compression::none, Compression::gzip, Compression::snappy, Compression::lz4,
                          Compression::zstd);
}

RC_GTEST_PROP(Batch, RoundTripKeepsEveryRecord, (const std::vector<std::pair<int64_t, std::string>>& written)) {
  BatchBuilder builder({.compression = *any_compression()});
  // Some values span several blocks of a codec.
  const std::string padding(*rc::gen::element<size_t>(0, 0, 0, 2000), 'x');
  for (const auto& [timestamp, key] : written) {
    const size_t predicted = builder.size_of(timestamp, key, padding);
    RC_ASSERT(builder.append(timestamp, key, padding) == predicted);
  }
  const Bytes bytes = builder.finish();
  RC_ASSERT(whole_batch_size(bytes.span()) == bytes.size());

  std::vector<std::pair<int64_t, std::string>> read;
  Records records{BatchView(bytes.data())};
  for (const RecordView& record : records) {
    RC_ASSERT(record.offset == std::ssize(read) && *record.value == padding);
    read.emplace_back(record.timestamp, *record.key);
  }
  RC_ASSERT(read == written && !records.is_malformed());
}

RC_GTEST_PROP(Batch, DamageFailsTheChecksumAndIsSafeToRead, ()) {
  const Bytes sound = build_golden_batch(*any_compression());
  const Bytes damaged = with_damage(sound.span(), batch_layout::magic);
  const BatchView batch(damaged.data());
  RC_ASSERT(batch.is_intact() == (damaged == sound));
  for (const RecordView& record : Records(batch)) RC_ASSERT(std::ssize(record.headers()) == record.header_count);
}

}  // namespace
}  // namespace klamm::protocol
