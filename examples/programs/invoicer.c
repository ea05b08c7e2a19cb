// Turns each order into an invoice, exactly once: the invoices and the orders' offsets go in one transaction.
// After any error it starts over with new clients, which resume from the last commit.
//
//   cc invoicer.c -o invoicer -lrdkafka
#include <librdkafka/rdkafka.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_in_transaction = 50, poll_ms = 200, timeout_ms = 30000 };

static volatile sig_atomic_t stopping;

static void on_stop(int signal_number) {
  (void)signal_number;
  stopping = 1;
}

// `settings` has names and values in turn, and ends with NULL.
static rd_kafka_t* make_client(rd_kafka_type_t type, const char* const* settings) {
  char error[512] = "";
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  bool is_valid = rd_kafka_conf_set(conf, "bootstrap.servers", getenv("KAFKA_BOOTSTRAP_SERVERS"), error,
                                    sizeof error) == RD_KAFKA_CONF_OK;
  for (; is_valid && *settings; settings += 2) {
    is_valid = rd_kafka_conf_set(conf, settings[0], settings[1], error, sizeof error) == RD_KAFKA_CONF_OK;
  }
  rd_kafka_t* client = is_valid ? rd_kafka_new(type, conf, error, sizeof error) : NULL;
  if (!client) {
    fprintf(stderr, "%s\n", error);
    exit(EXIT_FAILURE);
  }
  return client;
}

static bool succeeded(rd_kafka_error_t* error) {
  if (!error) return true;
  fprintf(stderr, "starting over: %s\n", rd_kafka_error_string(error));
  rd_kafka_error_destroy(error);
  return false;
}

static bool write_invoice(rd_kafka_t* producer, const rd_kafka_message_t* order) {
  char invoice[128];
  const int size = snprintf(invoice, sizeof invoice, "invoice for %.*s", order->len < 100 ? (int)order->len : 100,
                            (const char*)order->payload);
  return rd_kafka_producev(producer, RD_KAFKA_V_TOPIC("invoices"), RD_KAFKA_V_KEY(order->key, order->key_len),
                           RD_KAFKA_V_VALUE(invoice, size), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                           RD_KAFKA_V_END) == RD_KAFKA_RESP_ERR_NO_ERROR;
}

// Runs one transaction, unless no order comes.
static bool transact(rd_kafka_t* consumer, rd_kafka_t* producer) {
  rd_kafka_topic_partition_list_t* offsets = rd_kafka_topic_partition_list_new(1);
  rd_kafka_consumer_group_metadata_t* membership = NULL;
  bool is_well = true;
  for (int count = 0; is_well && count < most_in_transaction; ++count) {
    rd_kafka_message_t* order = rd_kafka_consumer_poll(consumer, count == 0 ? poll_ms : 0);
    if (!order) break;
    if (!order->err) {
      if (!membership) {
        membership = rd_kafka_consumer_group_metadata(consumer);
        is_well = succeeded(rd_kafka_begin_transaction(producer));
      }
      is_well = is_well && write_invoice(producer, order);
      rd_kafka_topic_partition_t* next = rd_kafka_topic_partition_list_find(offsets, "orders", order->partition);
      if (!next) next = rd_kafka_topic_partition_list_add(offsets, "orders", order->partition);
      next->offset = order->offset + 1;
    }
    rd_kafka_message_destroy(order);
  }
  if (membership) {
    is_well = is_well && succeeded(rd_kafka_send_offsets_to_transaction(producer, offsets, membership, timeout_ms)) &&
              succeeded(rd_kafka_commit_transaction(producer, -1));
    rd_kafka_consumer_group_metadata_destroy(membership);
  }
  rd_kafka_topic_partition_list_destroy(offsets);
  return is_well;
}

static void run_until_error(void) {
  rd_kafka_t* producer = make_client(RD_KAFKA_PRODUCER, (const char*[]){"transactional.id", "invoicer", NULL});
  // This ends what an earlier producer left open, so it must come before the consumer asks for its offsets.
  if (succeeded(rd_kafka_init_transactions(producer, timeout_ms))) {
    rd_kafka_t* consumer = make_client(
        RD_KAFKA_CONSUMER,
        (const char*[]){"group.id", "invoicer", "enable.auto.commit", "false", "auto.offset.reset", "earliest", NULL});
    rd_kafka_poll_set_consumer(consumer);
    rd_kafka_topic_partition_list_t* topics = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(topics, "orders", RD_KAFKA_PARTITION_UA);
    rd_kafka_subscribe(consumer, topics);
    rd_kafka_topic_partition_list_destroy(topics);
    while (!stopping && transact(consumer, producer)) rd_kafka_poll(producer, 0);
    rd_kafka_consumer_close(consumer);
    rd_kafka_destroy(consumer);
  }
  rd_kafka_destroy(producer);
}

int main(void) {
  signal(SIGTERM, on_stop);
  while (!stopping) run_until_error();
  return EXIT_SUCCESS;
}
