#include "broker/log/log_context.h"

#include <utility>

#include "protocol/settings/tiering.h"

namespace klamm::broker {

using protocol::Rule;

LogContext::LogContext(sim::Host& host, const protocol::Settings& broker, const protocol::Rules& rules,
                       std::string cluster_id)
    : host(host),
      rules(rules),
      cluster_id(std::move(cluster_id)),
      producer_id_expiration_ms(broker.integer(rules.has(Rule::separate_producer_id_expiry)
                                                   ? "producer.id.expiration.ms"
                                                   : "transactional.id.expiration.ms")),
      verifies_transactions(rules.has(Rule::transaction_verification) &&
                            broker.flag("transaction.partition.verification.enable")),
      cleaner_is_enabled(broker.flag("log.cleaner.enable")),
      has_object_store(broker.flag(protocol::cluster_tiering_switch)),
      initial_task_delay(broker.duration("log.initial.task.delay.ms")),
      high_watermark_checkpoint_interval(broker.duration("replica.high.watermark.checkpoint.interval.ms")),
      recovery_point_checkpoint_interval(broker.duration("log.flush.offset.checkpoint.interval.ms")),
      log_start_checkpoint_interval(broker.duration("log.flush.start.offset.checkpoint.interval.ms")),
      retention(host, initial_task_delay, broker.duration("log.retention.check.interval.ms")),
      cleaning(host, sim::Duration{0}, broker.duration("log.cleaner.backoff.ms")),
      timed_flush(host, initial_task_delay, broker.duration("log.flush.scheduler.interval.ms")),
      producer_expiry(host, broker.duration("producer.id.expiration.check.interval.ms"),
                      broker.duration("producer.id.expiration.check.interval.ms")) {}

}  // namespace klamm::broker
