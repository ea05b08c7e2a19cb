#include "check/brokers/zookeeper_watch.h"

#include <nlohmann/json.hpp>

#include "sim/text/words.h"

namespace klamm::brokers {
namespace {

// ZooDefs.OpCode.
enum ZnodeOperation : int8_t {
  close_session = -11,
  create_znode = 1,
  delete_znode = 2,
  set_znode = 5,
  several_operations = 14,
  create_znode_2 = 15,
};

// FileTxnLog: a header, and then each transaction as its checksum, its length, its bytes and one byte more.
constexpr size_t file_header_bytes = 16;
constexpr size_t checksum_bytes = 8;
constexpr size_t entry_head_bytes = checksum_bytes + sizeof(int32_t);
constexpr uint8_t end_of_entry = 'B';
// Between a transaction's session and its type.
constexpr size_t serials_and_time_bytes = 20;

sim::Bytes read_buffer(protocol::Reader& reader) { return reader.slice(std::max(reader.int32(), 0)); }

// The reverse of protocol::to_string.
protocol::Uuid uuid_from(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  constexpr size_t digit_bits = 6;
  constexpr size_t half = 64;
  protocol::Uuid id;
  for (size_t bit = 0; bit < std::min(text.size() * digit_bits, 2 * half); ++bit) {
    uint64_t& word = bit < half ? id.high : id.low;
    word = word << 1 | (digits.find(text[bit / digit_bits]) >> (digit_bits - 1 - bit % digit_bits) & 1);
  }
  return id;
}

std::vector<NodeId> brokers_in(const nlohmann::json& list) {
  return protocol::node_ids(list.get<std::vector<int32_t>>());
}

}  // namespace

void ZooKeeperWatch::file_changed(const WatchedNode& node, const FileTouch& touch) {
  if (touch.is_sync && touch.error == 0) read_on(node);
}

void ZooKeeperWatch::read_on(const WatchedNode& node) {
  const sim::Disk& disk = *node.layout.zookeeper_disk;
  for (const std::string& path : disk.inspect_paths("version-2/log.")) {
    const sim::ByteSpan file = disk.inspect(path);
    for (size_t& at = bytes_read_.try_emplace(path, file_header_bytes).first->second;
         at + entry_head_bytes < file.size();) {
      const size_t end = at + entry_head_bytes + protocol::load_big_endian<uint32_t>(&file[at + checksum_bytes]);
      if (end >= file.size() || file[end] != end_of_entry) break;
      protocol::Reader change{sim::Bytes::copy_of(file.first(end).subspan(at + entry_head_bytes))};
      at = end + 1;
      const int64_t session = change.int64();
      change.raw(serials_and_time_bytes);
      const int32_t type = change.int32();
      apply(node, session, type, change);
    }
  }
}

void ZooKeeperWatch::apply(const WatchedNode& node, int64_t session, int32_t type, protocol::Reader& change) {
  if (type == close_session) {
    std::erase_if(sessions_, [&](const auto& entry) {
      if (entry.second == session) decisions_.set_standing(node, entry.first, events::BrokerStanding::fenced);
      return entry.second == session;
    });
    return;
  }
  for (int32_t left = type == several_operations ? change.int32() : 1; left > 0; --left) {
    const int32_t operation = type == several_operations ? change.int32() : type;
    protocol::Reader part{type == several_operations ? read_buffer(change) : change.rest()};
    if (operation == create_znode || operation == create_znode_2 || operation == set_znode) {
      const sim::Bytes path = read_buffer(part);
      write(node, session, path.text(), read_buffer(part).text());
    } else if (constexpr std::string_view topics = "/brokers/topics/"; operation == delete_znode) {
      const sim::Bytes path = read_buffer(part);
      if (path.text().starts_with(topics))
        decisions_.remove_topic(node, std::string{path.text().substr(topics.size())});
    }
  }
}

void ZooKeeperWatch::write(const WatchedNode& node, int64_t session, std::string_view path, std::string_view data) {
  const std::vector<std::string_view> names = split(path.substr(1), '/');
  const auto is = [&](std::string_view start, size_t depth) {
    return path.starts_with(start) && names.size() == depth;
  };
  if (data.empty()) return;
  if (path == "/controller") {
    const auto id = NodeId::of(nlohmann::json::parse(data).at("brokerid").get<int32_t>());
    watched_.emit(*watched_.broker(id),
                  events::ControllerElected{watched_.cluster, id, events::WideEpoch::of(++controller_epoch_)});
  } else if (is("/brokers/ids/", 3)) {
    const auto id = NodeId::of(std::stoi(std::string{names[2]}));
    if (!sessions_.emplace(id, session).second) return;
    decisions_.set_standing(node, id, events::BrokerStanding::registered_fenced);
    decisions_.set_standing(node, id, events::BrokerStanding::unfenced);
  } else if (is("/brokers/topics/", 3)) {
    assign(node, std::string{names[2]}, data);
  } else if (is("/brokers/topics/", 6)) {
    const TopicPartition partition{std::string{names[2]},
                                   protocol::PartitionIndex::of(std::stoi(std::string{names[4]}))};
    const nlohmann::json state = nlohmann::json::parse(data);
    const DecidedPartition* known = watched_.decided(partition);
    decisions_.set_partition(node, partition,
                             {.replicas = assignments_[partition],
                              .isr = brokers_in(state.at("isr")),
                              .leader = NodeId::of(state.at("leader").get<int32_t>()),
                              .leader_epoch = LeaderEpoch::of(state.at("leader_epoch").get<int32_t>()),
                              .partition_epoch = known != nullptr ? known->partition_epoch + 1 : 0});
  } else if (is("/config/topics/", 3) || path == "/config/brokers/<default>") {
    decisions_.set_config(node, std::string{names[1] == "topics" ? names[2] : ""},
                          nlohmann::json::parse(data).at("config").get<StatedConfig>());
  }
}

void ZooKeeperWatch::assign(const WatchedNode& node, const std::string& topic, std::string_view data) {
  const nlohmann::json stored = nlohmann::json::parse(data);
  if (!watched_.topics.contains(topic)) decisions_.add_topic(node, topic, uuid_from(stored.value("topic_id", "")));
  for (const auto& [index, replicas] : stored.at("partitions").items()) {
    const TopicPartition partition{topic, protocol::PartitionIndex::of(std::stoi(index))};
    assignments_[partition] = brokers_in(replicas);
    const DecidedPartition* known = watched_.decided(partition);
    if (known == nullptr || known->replicas == assignments_[partition]) continue;
    DecidedPartition state = *known;
    state.replicas = assignments_[partition];
    decisions_.set_partition(node, partition, std::move(state));
  }
}

}  // namespace klamm::brokers
