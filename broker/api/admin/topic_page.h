// The answer to DescribeTopicPartitions, for a client that may not see every topic.
#pragma once

#include <functional>
#include <string>

#include "broker/broker.h"
#include "protocol/messages/describe_topic_partitions.h"

namespace klamm::broker {

// Unless the request is invalid, `is_shown` is asked once of each topic from the cursor on, in order. Those that it
// refuses take no room on the page, and so no cursor names one.
protocol::DescribeTopicPartitionsResponse topic_page(const Broker& broker,
                                                     const protocol::DescribeTopicPartitionsRequest& request,
                                                     const std::function<bool(const std::string&)>& is_shown);

}  // namespace klamm::broker
