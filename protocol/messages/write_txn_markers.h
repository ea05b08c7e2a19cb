// WriteTxnMarkers: a coordinator has leaders write commit or abort markers.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct WriteTxnMarkersResponse;

struct WriteTxnMarkersRequest {
  static constexpr ApiKey api = ApiKey::write_txn_markers;
  using Response = WriteTxnMarkersResponse;

  struct Topic {
    std::string name;
    std::vector<PartitionIndex> partition_indexes;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partition_indexes);
    }
  };

  struct Marker {
    ProducerId producer_id = 0;
    ProducerEpoch producer_epoch = 0;
    bool transaction_result = false;
    std::vector<Topic> topics;
    LeaderEpoch coordinator_epoch = 0;
    int8_t transaction_version = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.producer_id);
      wire(m.producer_epoch);
      wire(m.transaction_result);
      wire(m.topics);
      wire(m.coordinator_epoch);
      wire(m.transaction_version, since(2));
    }
  };

  std::vector<Marker> markers;

  static void fields(auto& wire, auto& m) { wire(m.markers); }
};

struct WriteTxnMarkersResponse {
  static constexpr ApiKey api = ApiKey::write_txn_markers;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partitions);
    }
  };

  struct Marker {
    ProducerId producer_id = 0;
    std::vector<Topic> topics;

    static void fields(auto& wire, auto& m) {
      wire(m.producer_id);
      wire(m.topics);
    }
  };

  std::vector<Marker> markers;

  static void fields(auto& wire, auto& m) { wire(m.markers); }
};

}  // namespace klamm::protocol
