// What the checker and the wire tap hold for each settled record of a real client.
//
//   record_memory [RECORDS [KIND]]
//
// Each kind of traffic is played twice, with the tap and without, and the difference in allocated bytes is theirs: the
// disks and brokers cancel out. A figure is how much that grows from a quarter of the records to all of them. The
// status is 1 if a figure is over 32 bytes.
#include <fmt/core.h>
#include <malloc.h>

#include <cstdlib>

#include "check/wire/wire_tap.h"
#include "protocol/messages/produce.h"
#include "protocol/records/batch_builder.h"
#include "protocol/rpc/framing.h"
#include "scenarios/run/world/simulation.h"
#include "sim/network.h"

namespace {

int64_t allocated = 0;
int64_t peak = 0;

}  // namespace

void* operator new(size_t size) {
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc{};
  allocated += static_cast<int64_t>(malloc_usable_size(block));
  peak = std::max(peak, allocated);
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  allocated -= static_cast<int64_t>(malloc_usable_size(block));
  std::free(block);
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }

namespace klamm {
namespace {

enum class Ids : uint8_t { none, numbered, random };

struct Traffic {
  std::string_view name;
  int32_t batch_size;
  bool has_keys;  // each its own, which costs the most
  Ids ids;
  bool is_reported;  // as sent and as processed, batch by batch
};

constexpr Traffic kinds[] = {
    {"plain", 100, false, Ids::none, false},      {"single", 1, false, Ids::none, false},
    {"keys", 100, true, Ids::none, false},        {"ids", 100, false, Ids::numbered, false},
    {"history", 100, false, Ids::numbered, true}, {"all", 100, true, Ids::numbered, true},
    {"all-single", 1, true, Ids::numbered, true}, {"random-ids", 100, false, Ids::random, false},
    {"random-all", 100, true, Ids::random, true},
};
constexpr double most_bytes = 32;
constexpr int32_t partitions = 3;
constexpr int16_t produce_version = 7;

// An idempotent producer that waits for each answer, and pauses for up to 2 ms.
class Shop {
 public:
  Shop(sim::Host& host, const world::Cluster& kafka, const Traffic& traffic, wire::WireTap* tap)
      : host_(host), traffic_(traffic), tap_(tap), socket_(host.connect(world::addresses_of(kafka.brokers()).front())) {
    socket_.notify(&news_);
    while (socket_.state() == sim::SocketState::connecting) news_.wait();
    if (tap_ != nullptr) tap_->opened(host, socket_, kafka.id());
  }

  int64_t sent() const { return sent_; }

  void send_batch() {
    const auto partition = protocol::PartitionIndex::of(host_.random().below(partitions));
    protocol::BatchBuilder batch{{.producer_id = 1, .producer_epoch = 0, .base_sequence = sequences_[partition]}};
    sequences_[partition] += traffic_.batch_size;
    std::vector<std::string> ids(traffic_.batch_size);
    for (std::string& id : ids) {
      const std::string value = fmt::format("order-{}", ++sent_);
      id = traffic_.ids == Ids::random ? random_uuid() : value;
      const protocol::HeaderView header{"klamm-id", id};
      batch.append(0, traffic_.has_keys ? protocol::NullableBytes{value} : std::nullopt, value,
                   {&header, traffic_.ids == Ids::none ? 0U : 1U});
      if (reports()) tap_->report_sent(host_, id);
    }
    pause();
    exchange({.acks = -1, .timeout_ms = 30'000, .topic_data = {{"orders", {}, {{partition, batch.finish()}}}}});
    pause();
    if (!reports()) return;
    for (const std::string& id : ids) tap_->report_processed(host_, id);
  }

 private:
  bool reports() const { return tap_ != nullptr && traffic_.is_reported; }
  void pause() { host_.sleep(host_.random().between(0us, 1000us)); }

  std::string random_uuid() {
    const std::string hex = fmt::format("{:016x}{:016x}", host_.random().next(), host_.random().next());
    return fmt::format("{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                       hex.substr(20));
  }

  void exchange(const protocol::ProduceRequest& request) {
    const sim::Bytes frame =
        protocol::finish_frame(protocol::begin_request(protocol::ApiKey::produce, produce_version, ++requests_, "shop"),
                               request, produce_version);
    if (tap_ != nullptr) tap_->sent(socket_.connection_id(), frame);
    socket_.send(frame);
    sim::Bytes response;
    while ((response = socket_.receive()).empty()) news_.wait();
    if (tap_ != nullptr) tap_->received(socket_.connection_id(), response);
  }

  sim::Host& host_;
  const Traffic& traffic_;
  wire::WireTap* tap_;
  sim::Signal news_{host_};
  sim::Socket socket_;
  std::array<int32_t, partitions> sequences_{};
  int32_t requests_ = 0;
  int64_t sent_ = 0;
};

struct Bytes {
  double held;
  double while_judging;

  Bytes operator-(const Bytes& other) const { return {held - other.held, while_judging - other.while_judging}; }
};

Bytes growth_for_each_record(const Traffic& traffic, int64_t records, bool is_tapped) {
  world::Simulation simulation{1};
  simulation.world().network().set_quality({.latency = 20us, .jitter = 10us});
  world::Cluster& kafka = simulation.add_cluster({.brokers = 1});
  simulation.create_topics(kafka, {{.name = "orders", .partitions = partitions, .config = {{"retention.ms", "-1"}}}});
  wire::WireTap tap{simulation.world(), simulation.history(), check::Source::program, wire::header_id};

  std::vector<Bytes> samples;
  int64_t sent = 0;
  const auto shop = [&](sim::Host& host) {
    for (Shop client{host, kafka, traffic, is_tapped ? &tap : nullptr}; true; sent = client.sent()) client.send_batch();
  };
  simulation.world().add_host("shop", shop).start();
  for (const int64_t count : {records / 4, records}) {
    simulation.run_until([&] { return sent >= count; }, 24h);
    const int64_t held = peak = allocated;
    const check::Verdict verdict = check::judge(simulation.history(), check::Settled::no);
    KLAMM_ASSERT(!is_tapped || (verdict[check::Metric::acked] == sent && verdict[check::Metric::stored] == sent));
    samples.push_back({static_cast<double>(held), static_cast<double>(peak)});
  }
  simulation.world().shut_down();
  const Bytes growth = samples.back() - samples.front();
  const double count = static_cast<double>(records) * 3 / 4;
  return {growth.held / count, growth.while_judging / count};
}

}  // namespace
}  // namespace klamm

int main(int count, char** arguments) {
  const int64_t records = count > 1 ? std::atoll(arguments[1]) : 1'000'000;
  int status = 2;
  for (const klamm::Traffic& traffic : klamm::kinds) {
    if (records < 1 || (count > 2 && traffic.name != arguments[2])) continue;
    const klamm::Bytes bytes =
        growth_for_each_record(traffic, records, true) - growth_for_each_record(traffic, records, false);
    fmt::print("{:<12}{:6.1f} bytes a record, {:6.1f} while it is judged\n", traffic.name, bytes.held,
               bytes.while_judging);
    status = status == 1 || bytes.held > klamm::most_bytes ? 1 : 0;
  }
  return status;
}
