// The object store's process. It keeps each segment in a folder of its own, whose last file makes it count:
//
//   orders-0-TOPIC_ID/42-99-3/00000000000000000042.log, 00000000000000000100.snapshot, leader-epoch-checkpoint,
//   metadata
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>

#include "broker/log/checkpoint_file.h"
#include "broker/node.h"
#include "broker/remote/segment_catalog.h"
#include "protocol/events/remote.h"
#include "protocol/records/record.h"
#include "protocol/rpc/framing.h"
#include "protocol/settings/tiering.h"
#include "sim/disk.h"

namespace klamm::broker {
namespace {

using protocol::BatchView;

struct StoredFiles {
  StoredFiles(const std::string& partition_folder, const SegmentId& id)
      : folder(fmt::format("{}{}-{}-{}/", partition_folder, id.base_offset, id.end_offset - 1, id.last_epoch)),
        batches(fmt::format("{}{:020}.log", folder, id.base_offset)),
        producers(fmt::format("{}{:020}.snapshot", folder, id.end_offset)),
        epochs(folder + "leader-epoch-checkpoint"),
        metadata(folder + "metadata") {}

  std::string folder;
  std::string batches;
  std::string producers;
  std::string epochs;
  std::string metadata;
};

StoreResponse read_batches(sim::ByteSpan segment, const StoreRequest& request) {
  size_t begin = 0;
  size_t size = 0;
  for (const BatchView batch : protocol::Batches(segment)) {
    if (size == 0 && batch.last_offset() < request.offset) {
      begin += batch.size();
      continue;
    }
    const bool fits =
        batch.base_offset() < request.end_offset && static_cast<int64_t>(size + batch.size()) <= request.max_bytes;
    if (size > 0 && !fits) break;
    size += batch.size();
  }
  if (size == 0) return {.error = ErrorCode::corrupt_message};
  return {.batches = sim::Bytes::copy_of(segment.subspan(begin, size))};
}

StoreResponse find_time_in(sim::ByteSpan segment, const StoreRequest& request) {
  for (const BatchView batch : protocol::Batches(segment)) {
    if (batch.max_timestamp() < request.timestamp || batch.last_offset() < request.offset) continue;
    for (const protocol::RecordView& record : protocol::Records(batch)) {
      if (record.timestamp >= request.timestamp && record.offset >= request.offset)
        return {.found = {record.timestamp, record.offset, batch.leader_epoch()}};
    }
  }
  return {};
}

class ObjectStore {
 public:
  ObjectStore(sim::Host& host, std::string cluster_id)
      : host_(host),
        cluster_id_(std::move(cluster_id)),
        disk_(host.disk()),
        listener_(host, object_store_port),
        acceptor_(host.spawn([this] { accept(); })) {}

 private:
  struct Session {
    sim::Socket socket;
    sim::Task task;
  };

  void accept() {
    while (true) {
      sim::Socket socket = listener_.accept();
      const auto session = sessions_.insert(sessions_.end(), Session{std::move(socket)});
      session->task = host_.spawn([this, session] {
        try {
          serve(std::move(session->socket));
        } catch (const protocol::MalformedMessage& error) {
          host_.log(sim::LogLevel::warn, "closing a connection: {}", error.what());
        }
        session->task.detach();
        sessions_.erase(session);
      });
    }
  }

  void serve(sim::Socket accepted) {
    sim::Signal activity{host_};
    // Declared after its signal, so that it closes first.
    sim::Socket socket = std::move(accepted);
    socket.notify(&activity);
    protocol::FrameReader frames{largest_store_frame};
    while (socket.state() == sim::SocketState::open) {
      if (std::optional<sim::Bytes> frame = frames.next(socket)) {
        protocol::Reader reader{std::move(*frame)};
        socket.send(store_frame(answer(protocol::decode<StoreRequest>(reader, 0))));
      } else if (socket.state() == sim::SocketState::open) {
        activity.wait();
      }
    }
  }

  StoreResponse answer(const StoreRequest& request) try {
    using Kind = StoreRequest::Kind;
    disk_.throttle();
    const StoredPartition& partition = request.partition;
    const std::string folder =
        fmt::format("{}-{}-{}/", partition.topic, partition.index, to_string(partition.topic_id));
    SegmentCatalog& catalog = catalog_of(folder);
    if (request.kind == Kind::list) return list(catalog, request.offset);
    if (request.kind == Kind::put) return put(catalog, {folder, request.segment.id}, request);
    if (!catalog.contains(request.id)) return {.error = ErrorCode::offset_out_of_range};
    const StoredFiles files{folder, request.id};
    if (request.kind == Kind::remove) return remove(catalog, files, request);
    if (request.kind == Kind::fetch_state) return state_at(files, request.id.end_offset);
    const sim::ByteSpan batches = disk_.find(files.batches).read();
    return request.kind == Kind::read ? read_batches(batches, request) : find_time_in(batches, request);
  } catch (const sim::DiskError&) {
    return {.error = ErrorCode::unknown_server_error};
  }

  SegmentCatalog& catalog_of(const std::string& folder) {
    if (const auto known = catalogs_.find(folder); known != catalogs_.end()) return known->second;
    SegmentCatalog catalog;
    for (const std::string& path : disk_.list(folder)) {
      if (!path.ends_with("/metadata")) continue;
      protocol::Reader reader{sim::Bytes::copy_of(disk_.find(path).read())};
      catalog.add(protocol::decode<StoredSegment>(reader, 0));
    }
    return catalogs_[folder] = std::move(catalog);
  }

  static StoreResponse list(const SegmentCatalog& catalog, Offset from) {
    StoreResponse response;
    for (const auto& [id, segment] : catalog.from(from)) {
      if (id.end_offset > from) response.segments.push_back(segment);
    }
    return response;
  }

  sim::Name name_of(const StoredPartition& partition) {
    return host_.intern(protocol::events::partition_name(cluster_id_, partition.topic, partition.index));
  }

  StoreResponse put(SegmentCatalog& catalog, const StoredFiles& files, const StoreRequest& request) {
    const SegmentId& id = request.segment.id;
    // An earlier attempt got through, and only its answer did not.
    if (catalog.contains(id)) return {};
    std::vector<CheckpointEntry> epochs;
    epochs.reserve(request.state.epochs.size());
    for (const EpochStart& entry : request.state.epochs)
      epochs.push_back({std::to_string(entry.epoch), entry.start_offset});
    disk_.replace(files.batches, request.batches.span());
    disk_.replace(files.producers, request.state.producers.span());
    disk_.replace(files.epochs, sim::as_bytes(format_checkpoint(epochs)));
    disk_.replace(files.metadata, store_frame(request.segment).span().subspan(sizeof(int32_t)));
    catalog.add(request.segment);
    host_.emit(protocol::events::SegmentStored{name_of(request.partition),
                                               static_cast<int64_t>(request.partition.topic_id.low), id.base_offset,
                                               id.end_offset, host_.intern(files.batches)});
    return {};
  }

  StoreResponse remove(SegmentCatalog& catalog, const StoredFiles& files, const StoreRequest& request) {
    disk_.remove(files.metadata);
    catalog.erase(request.id);
    host_.emit(protocol::events::StoredSegmentDeleted{
        name_of(request.partition), static_cast<int64_t>(request.partition.topic_id.low), host_.intern(files.batches)});
    for (const std::string& path : disk_.list(files.folder)) disk_.remove(path);
    return {};
  }

  StoreResponse state_at(const StoredFiles& files, Offset end_offset) {
    LogState state{.offset = end_offset, .producers = sim::Bytes::copy_of(disk_.find(files.producers).read())};
    for (const CheckpointEntry& entry : read_checkpoint(disk_, files.epochs))
      state.epochs.push_back({LeaderEpoch::of(parse_integer(entry.key).value_or(-1)), entry.offset});
    return {.state = std::move(state)};
  }

  sim::Host& host_;
  std::string cluster_id_;
  sim::Disk& disk_;
  std::map<std::string, SegmentCatalog> catalogs_;  // by folder, read from the disk at first use
  sim::Listener listener_;
  std::list<Session> sessions_;
  sim::Task acceptor_;
};

}  // namespace

std::string object_store_host(const std::string& cluster_id) {
  return protocol::events::scoped_name(cluster_id, protocol::object_store_name);
}

void run_object_store(sim::Host& host, const std::string& cluster_id) {
  host.emit(protocol::events::ObjectStoreStarted{host.intern(cluster_id)});
  const ObjectStore store{host, cluster_id};
  host.wait_for_stop();
}

}  // namespace klamm::broker
