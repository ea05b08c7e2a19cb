// The partitions of one consumer's fetch that lie in the object store, after DelayedRemoteFetch. The whole response
// waits for them, with what has been read from local logs.
#pragma once

#include <vector>

#include "broker/remote/remote_log_manager.h"

namespace klamm::broker {

class RemoteFetch {
 public:
  bool empty() const { return jobs_.empty(); }
  // For the response's last partition. False if this fetch has no room for it.
  bool add(const Broker& broker, const protocol::FetchResponse& response, const Partition& partition, Offset offset,
           int64_t max_bytes, Isolation isolation, bool at_least_one_batch);
  // Blocks, and fills in those that the store gives in time. The others stay empty, with no error.
  void complete(Broker& broker, sim::Duration max_wait, protocol::FetchResponse& response);

 private:
  struct Place {
    size_t topic;
    size_t partition;
  };

  RemoteJobs jobs_;
  std::vector<Place> places_;
  Isolation isolation_ = Isolation::high_watermark;
};

}  // namespace klamm::broker
