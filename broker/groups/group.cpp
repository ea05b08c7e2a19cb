#include "broker/groups/group.h"

#include "broker/groups/classic/classic_group.h"
#include "broker/groups/consumer/consumer_group.h"
#include "broker/groups/share/share_group.h"
#include "broker/metadata/image.h"
#include "protocol/records/batch_builder.h"

namespace klamm::broker {

using namespace protocol;

namespace {

ErrorCode translate_write_error(const Broker& broker, ErrorCode error) {
  switch (error) {
    case ErrorCode::request_timed_out:
      return broker.has(Rule::rewritten_group_coordinator) ? ErrorCode::coordinator_not_available : error;
    case ErrorCode::message_too_large:
    case ErrorCode::record_list_too_large: return ErrorCode::invalid_commit_offset_size;
    default: return as_coordinator_error(error);
  }
}

}  // namespace

GroupContext::GroupContext(Broker& running_broker, StateTopic::Owner& coordinator)
    : broker(running_broker),
      config(broker.config),
      topic(broker, {.name = offsets_topic, .partitions_until_created = config.topic_partitions}, coordinator),
      bell(broker.host),
      expiry(broker.host, config.retention_check_interval, config.retention_check_interval) {}

Group::Group(GroupContext& context, std::string id, PartitionIndex partition)
    : context_(context),
      id_(std::move(id)),
      partition_(partition),
      name_(host().intern(events::scoped_name(context.broker.config.cluster_id, id_))),
      partition_name_(
          host().intern(events::partition_name(context.broker.config.cluster_id, context.topic.name(), partition))),
      protocol_(std::make_shared<ClassicGroup>(*this)) {
  schedule_expiry();
}

void Group::restore(StoredGroup stored) {
  offsets_ = std::move(stored.offsets);
  stored_records_ = std::move(stored.consumer_records);
  if (!stored_records_.empty()) {
    switch_to<ConsumerGroup>().restore(stored_records_);
  } else if (!stored.share_records.empty()) {
    stored_records_ = std::move(stored.share_records);
    switch_to<ShareGroup>().restore(stored_records_);
  } else if (stored.metadata) {
    as<ClassicGroup>()->restore(*stored.metadata);
  }
  publish_state();
  GroupOffsets::Changes all;
  for (auto& entry : offsets_.committed()) all.push_back(&entry);
  publish_offsets(all, events::CommitSource::log);
  schedule_expiry();
  if (auto* classic = as<ClassicGroup>()) classic->rebalance_if_too_large();
}

void Group::unload() {
  is_dead_ = true;
  protocol_->unload();
  protocol_.reset();
}

// What the old protocol has in the log is deleted by the first write of the new one.
void Group::replace_protocol(std::shared_ptr<GroupProtocol> next) {
  ++protocol_changes_;
  if (const std::optional<std::string> key = protocol_->written_key()) stored_records_.emplace(*key, "");
  protocol_ = std::move(next);
}

void Group::on_state_changed() {
  KLAMM_ASSERT(!is_dead_);
  publish_state();
  schedule_expiry();
}

// Events tell of members and their generations only under the classic protocol.
int64_t Group::classic_member_count() const {
  const auto* classic = as<ClassicGroup>();
  return classic ? std::ssize(classic->members()) : 0;
}

void Group::publish_state() {
  if (!protocol_->keeps_offsets()) return;
  host().emit(
      events::GroupStateChanged{name_, partition_name_, state(), protocol_->generation(), classic_member_count()});
}

void Group::publish_conversion() {
  host().emit(
      events::GroupConverted{name_, as<ClassicGroup>() ? events::ConvertedTo::classic : events::ConvertedTo::consumer});
}

void Group::publish_removal(std::string_view member_id, std::string_view client_id, RemovalReason reason,
                            int64_t timeout_ms) {
  host().emit(
      events::MemberRemoved{name_, host().intern(client_id), reason, timeout_ms, events::content_hash(member_id)});
}

void Group::write(sim::Bytes batch, StateTopic::Completion done, VerificationGuard guard) {
  auto finish = [self = shared_from_this(), done = std::move(done)](ErrorCode error, Offset offset) {
    done(translate_write_error(self->context_.broker, error), offset);
  };
  context_.topic.write(partition_, std::move(batch), context_.config.commit_timeout, std::move(finish), guard);
}

void Group::store_records(std::function<void(ErrorCode)> done) {
  awaiting_store_.push_back(std::move(done));
  if (!is_storing_) write_records();
}

void Group::write_own_record(const sim::Bytes& key, const sim::Bytes& value, std::function<void(ErrorCode)> done) {
  stored_records_.erase(std::string{key.text()});
  BatchBuilder batch;
  append_changes(stored_records_, {}, host().calendar_ms(), batch);
  batch.append(host().calendar_ms(), key.text(), value.text());
  write(batch.finish(),
        [this, done = std::move(done), changes = protocol_changes_](ErrorCode error, Offset /*offset*/) {
          if (error == ErrorCode::none && changes == protocol_changes_) stored_records_.clear();
          done(error == ErrorCode::invalid_commit_offset_size ? ErrorCode::unknown_server_error : error);
        });
}

void Group::write_records() {
  KLAMM_ASSERT(!is_storing_ && !awaiting_store_.empty());
  auto tell = [waiting = std::exchange(awaiting_store_, {})](ErrorCode error) {
    for (const auto& done : waiting) done(error);
  };
  if (is_dead_) {
    tell(ErrorCode::not_coordinator);
    return;
  }
  GroupRecords wanted = protocol_->records();
  BatchBuilder batch;
  append_changes(stored_records_, wanted, host().calendar_ms(), batch);
  if (batch.record_count() == 0) {
    tell(ErrorCode::none);
    return;
  }
  is_storing_ = true;
  write(batch.finish(),
        [this, wanted = std::move(wanted), tell, changes = protocol_changes_](ErrorCode error, Offset /*offset*/) {
          if (error == ErrorCode::none && changes == protocol_changes_) stored_records_ = wanted;
          is_storing_ = false;
          tell(error == ErrorCode::invalid_commit_offset_size ? ErrorCode::unknown_server_error : error);
          // One who was told may have begun the next write.
          if (!is_storing_ && !awaiting_store_.empty()) write_records();
        });
}

}  // namespace klamm::broker
