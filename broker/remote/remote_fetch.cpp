#include "broker/remote/remote_fetch.h"

#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using protocol::FetchResponse;

bool RemoteFetch::add(const Broker& broker, const FetchResponse& response, const Partition& partition, Offset offset,
                      int64_t max_bytes, Isolation isolation, bool at_least_one_batch) {
  const bool reads_all = broker.has(protocol::Rule::remote_fetch_reads_all_partitions);
  if (reads_all ? max_bytes <= 0 : !jobs_.empty()) return false;
  jobs_.push_back(RemoteLogManager::read(partition, offset, max_bytes, isolation, at_least_one_batch));
  places_.push_back({response.responses.size() - 1, response.responses.back().partitions.size() - 1});
  isolation_ = isolation;
  return true;
}

void RemoteFetch::complete(Broker& broker, sim::Duration max_wait, FetchResponse& response) {
  using protocol::events::StoreOutcome;
  constexpr std::string_view own_wait = "remote.fetch.max.wait.ms";
  const protocol::Settings& settings = broker.cluster->settings();
  const sim::PulseInstant began = broker.host.pulse_now();
  broker.remote->complete(jobs_, settings.exists(own_wait) ? settings.duration(own_wait) : max_wait);

  for (size_t index = 0; index < jobs_.size(); ++index) {
    RemoteJob& job = *jobs_[index];
    FetchResponse::Partition& answer = response.responses[places_[index].topic].partitions[places_[index].partition];
    StoreOutcome outcome = StoreOutcome::timed_out;
    if (job.is_done && job.result.error != ErrorCode::none) {
      outcome = StoreOutcome::failed;
      answer = {.partition_index = answer.partition_index,
                .error_code = job.result.error,
                .high_watermark = protocol::no_offset};
    } else if (job.is_done) {
      outcome = StoreOutcome::done;
      answer.records = std::move(job.result.records);
      if (isolation_ == Isolation::last_stable_offset) answer.aborted_transactions = on_wire(job.result.aborted);
    }
    if (RemoteLog* log = broker.remote->remote_log(*job.partition))
      log->report(protocol::events::StoreUse::read, outcome, began);
  }
}

}  // namespace klamm::broker
