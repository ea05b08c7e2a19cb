// The keys of each map in a scenario file. The reader refuses any other, and `klamm schema` describes these.
#pragma once

#include <span>
#include <string_view>

namespace klamm::scenarios {

struct Key {
  enum class Need : bool { optional, required };

  std::string_view name;
  // What its value may be, as alternatives parted by `|`. Each is a table below, a kind of value that
  // schema.cpp defines, `=word` for that word, `[x]` for a list of x or a lone one, or `{x}` for names with an x
  // each.
  std::string_view shape;
  std::string_view help;
  Need need = Need::optional;
};

namespace keys {

inline constexpr Key::Need required = Key::Need::required;

inline constexpr Key scenario[] = {
    {"format", "integer", "The file's format, 1"},
    {"name", "text", "A title; else the file's stem"},
    {"about", "text|nothing", "What the file shows, in a few sentences"},
    {"kafka", "release", "The release whose defaults and rules apply; else 4.2"},
    {"bugs", "bugs", "Historic bugs on or off, whatever the release"},
    {"seed", "integer", "The seed, unless --seed gives one"},
    {"start_up", "start_up", "A beginning on a seed of its own, which 'meanwhile' waits for"},
    {"network", "network", "Every link, while no fault is on it"},
    {"cluster", "cluster", "Brokers and controllers"},
    {"clusters", "{cluster}", "Several clusters, by name"},
    {"registry", "registry", "The schema registry"},
    {"topics", "{topic}", "Topics by name"},
    {"groups", "{group}", "The settings that brokers keep for groups, by group id"},
    {"producers", "{producer}", "Producers by name"},
    {"consumers", "{consumer}", "Consumer groups by name"},
    {"mirrors", "{mirror}", "Mirrors between clusters, by name"},
    {"programs", "{program}", "Real programs as hosts, by name; needs --allow-exec"},
    {"databases", "{database}", "Real database servers as hosts, by name; needs --allow-exec"},
    {"callers", "{caller}", "HTTP clients of programs, by name"},
    {"checks", "{check}", "Programs that judge the end of a run, by name; needs --allow-exec"},
    {"steps", "[step]", "What happens, in order"},
    {"meanwhile", "[step]", "A second list of steps, taken beside the first"},
    {"faults", "faults|=all", "Random faults, drawn for each seed"},
    {"until", "duration", "When to heal and settle; else when all is done"},
    {"settle", "duration", "How long replicas and groups get to catch up (10m)"},
    {"expect", "expectations", "What the counts should be"},
    {"fix", "fix", "Changes that --fixed lays over the rest"},
};

inline constexpr Key start_up[] = {
    {"seed", "integer", "The seed until the programs are at work", required},
    {"at_least", "duration", "How long it lasts in any case (0s)"},
    {"at_most", "duration", "How long it waits for the programs (10s)"},
};

inline constexpr Key network[] = {
    {"latency", "duration", "One way"},
    {"jitter", "duration", "The most that is added at random"},
};

inline constexpr Key registry[] = {
    {"compatibility", "compatibility", "What each new schema is checked for", required},
};

inline constexpr Key cluster[] = {
    {"brokers", "integer", "How many (3)"},
    {"controllers", "integer|=combined", "1, 3 or 5 voters, or on the first three brokers (1)"},
    {"racks", "[text]", "Dealt out in turn to the brokers, and to the controllers"},
    {"advertise", "=names|=addresses", "What brokers tell clients; names, or addresses where they are readdressed"},
    {"mode", "=zookeeper|=kraft", "Whose timeouts and rules apply; ZooKeeper's before 3.3"},
    {"config", "broker_config", "Kafka's broker settings"},
    {"controller_config", "broker_config", "The controllers' own settings; else they have 'config'"},
    {"features", "features", "Feature levels, as kafka-features prints them"},
    {"security", "security", "TLS and SASL, for real clients"},
    {"disk", "disk", "Each log directory"},
};

inline constexpr Key security[] = {
    {"protocol", "=PLAINTEXT|=SSL|=SASL_PLAINTEXT|=SASL_SSL", "What clients set as security.protocol", required},
    {"users", "{user}", "Their passwords, by name; else PLAIN takes anyone"},
    {"certificates", "[text]", "The common names of clients' certificates (client)"},
    {"acls", "[acl]", "What real clients may do; the rest is then denied"},
};

inline constexpr Key acl[] = {
    {"user", "text", "Whom it is about: shop, CN=shop, or * for all", required},
    {"allow", "[text]", "Operations, as kafka-acls names them"},
    {"deny", "[text]", "The same; a denial wins"},
    {"topic", "text", "Its name; one that ends in * is a prefix"},
    {"group", "text", "Likewise"},
    {"transactional_id", "text", "Likewise"},
    {"cluster", "flag", "The cluster itself"},
};

inline constexpr Key hashed_user[] = {
    {"hash", "text", "What Klamm writes in place of a password", required},
    {"stand_in", "text", "A second password, which programs were given in place of the first"},
};

inline constexpr Key disk[] = {
    {"size", "size", "Its capacity"},
    {"latency", "duration", "How long it takes to sync"},
};

inline constexpr Key topic[] = {
    {"partitions", "integer", "How many; else num.partitions"},
    {"replicas", "integer", "How many; else default.replication.factor"},
    {"assignment", "[[broker]]", "The brokers of each partition, preferred leader first"},
    {"config", "topic_config", "Kafka's topic settings"},
};

inline constexpr Key group[] = {
    {"config", "group_config", "Kafka's group settings", required},
};

inline constexpr Key producer[] = {
    {"topic", "text", "Where it sends", required},
    {"count", "integer", "How many records (100)"},
    {"every", "duration", "The time between them (10ms)"},
    {"size", "size", "Of each value (100)"},
    {"value", "text", "A template for each value, in which {id} is the record's name"},
    {"keys", "[text]", "Keys to cycle through, or how many"},
    {"records", "[record]", "The records themselves, in place of count and keys"},
    {"timestamp", "integer", "Of every record, in milliseconds since 1970"},
    {"headers", "{text}", "Of every record"},
    {"start", "duration|=manual", "When it starts (0s)"},
    {"rack", "[text]", "Where it runs; several are dealt out to its hosts in turn"},
    {"send", "send", "How it learns of each result (async)"},
    {"wait", "duration", "Bounds a sync send"},
    {"max_pending", "integer", "Waits while this many sends are unanswered"},
    {"prefetch_metadata", "flag", "Asks for the topic's partitions before the first send"},
    {"on_error", "producer_reaction|on_error", "What it does about a failed send (ignore)"},
    {"close", "close", "Whether it flushes before it ends (flush)"},
    {"transaction", "transaction", "Sends in transactions"},
    {"partitioner", "built_in_partitioner|partitioner", "In place of the client's own"},
    {"schema", "anything", "An Avro schema"},
    {"client", "client", "java, java 2.8 or librdkafka"},
    {"config", "producer_config", "The client's settings"},
};

inline constexpr Key record[] = {
    {"key", "text|nothing", "Its key"},
    {"value", "text|nothing", "Its value; null is a tombstone"},
    {"size", "size", "Of a made-up value"},
    {"partition", "integer", "In place of the partitioner's choice"},
    {"timestamp", "integer", "Milliseconds since 1970"},
    {"headers", "{text}", "Its headers"},
};

inline constexpr Key partitioner[] = {
    {"pin", "{integer}", "Reserves a partition for each of these keys"},
    {"spread", "[text]", "Sends these keys round robin"},
};

inline constexpr Key transaction[] = {
    {"size", "integer", "Records in each (1)"},
    {"abort_every", "integer", "Aborts every Nth"},
    {"hold", "duration", "A wait before each end"},
};

inline constexpr Key on_error[] = {
    {"do", "producer_reaction|consumer_reaction", "The reaction", required},
    {"attempts", "integer|=always", "Tries, the first included"},
    {"backoff", "duration", "The wait between them"},
    {"then", "producer_reaction|consumer_reaction", "Once the attempts are spent"},
    {"topic", "text", "Where dead letters go; else the record's topic with .DLT"},
    {"whole_batch", "flag", "A consumer's records of one poll fail together (false)"},
};

inline constexpr Key consumer[] = {
    {"topics", "[text]", "Topics to subscribe to"},
    {"assign", "[text]", "Partitions to take without a group's help"},
    {"share", "flag", "Reads its topics as a queue, in a share group (false)"},
    {"instances", "integer", "How many hosts (1)"},
    {"start", "duration|=manual", "When it starts (0s)"},
    {"rack", "[text]", "Where it runs; several are dealt out to its hosts in turn"},
    {"poll", "duration", "The timeout of each poll (1s)"},
    {"process", "duration|process", "The time for each record (0s)"},
    {"rate", "integer", "Records a second for each instance"},
    {"commit", "commit", "When it commits"},
    {"deduplicate", "flag", "Passes over records that its database has seen"},
    {"fail", "fail", "Records that throw"},
    {"slow", "slow_records", "Records that take another time"},
    {"on_error", "consumer_reaction|on_error", "What it does about a record that throws (stop)"},
    {"workers", "integer|workers", "A pool of threads"},
    {"schema", "anything", "An Avro schema"},
    {"output", "text|output", "A topic to produce each record to"},
    {"client", "client", "java, java 2.8 or librdkafka"},
    {"config", "consumer_config", "The client's settings"},
};

inline constexpr Key process[] = {
    {"batch", "duration", "For each poll that returns records"},
    {"record", "duration", "For each record"},
};

inline constexpr Key fail[] = {
    {"records", "[text]", "By name, as shop-23"},
    {"every", "integer", "Or every Nth"},
    {"times", "integer|=always", "How often each throws (1)"},
    {"in", "failure_place", "Where (process)"},
};

inline constexpr Key slow_records[] = {
    {"records", "[text]", "By name, as shop-23", required},
    {"process", "duration", "The time for each of them", required},
};

inline constexpr Key workers[] = {
    {"count", "integer", "How many threads"},
    {"queue", "integer|=unbounded", "The bound of their queue"},
    {"commit", "worker_commit", "Which records are committed (queued)"},
};

inline constexpr Key output[] = {
    {"topic", "text", "Where each record goes", required},
    {"config", "producer_config", "Its producer's settings; a transactional.id makes the pipeline transactional"},
    {"drop_every", "integer", "Filters out every Nth record"},
};

inline constexpr Key mirror[] = {
    {"from", "text", "The cluster that it reads", required},
    {"to", "text", "The cluster that it writes", required},
    {"topics", "[text]", "Which to copy", required},
    {"transactional", "flag", "Keeps its position in the transaction that copies"},
    {"sync_offsets", "flag|offset_sync", "Translates groups' offsets, as MirrorMaker 2 does"},
    {"output", "mirror_output", "Its producer"},
    {"start", "duration|=manual", "When it starts (0s)"},
    {"rack", "[text]", "Where it runs; several are dealt out to its hosts in turn"},
    {"client", "client", "java, java 2.8 or librdkafka"},
    {"config", "consumer_config", "Its consumer's settings"},
};

inline constexpr Key offset_sync[] = {
    {"offset.lag.max", "integer", "How many records may lie between two whose places are noted (100)"},
    {"offset.flush.interval.ms", "integer|duration", "How often the place of the last copy is noted anyway (60000)"},
    {"emit.checkpoints.interval.seconds", "integer|duration", "How often groups' offsets are read and translated (60)"},
    {"sync.group.offsets.interval.seconds", "integer|duration", "How often those are committed in the target (60)"},
    {"refresh.groups.interval.seconds", "integer|duration", "How often it looks for undeclared groups (600)"},
};

inline constexpr Key mirror_output[] = {
    {"config", "producer_config", "Its settings"},
};

inline constexpr Key program[] = {
    {"run", "[text]", "The program and its arguments; no shell runs", required},
    {"env", "{text}", "More environment variables"},
    {"folder", "text", "What the paths in run are relative to; else the scenario file's folder"},
    {"input", "program_input", "Record ids, written to its standard input"},
    {"group", "text", "Its consumer group; each id that it prints then counts as processed"},
    {"topics", "[text]", "What that group reads"},
    {"output", "text", "A topic; each id that it writes there counts as processed"},
    {"cluster", "text", "Which cluster it uses, where there are several"},
    {"start", "duration|=manual", "When it starts (0s)"},
    {"rack", "[text]", "Where it runs; several are dealt out to its hosts in turn"},
    {"watchdog", "duration", "How much real time it may take without blocking"},
    {"restart", "restart", "When a supervisor starts it again (never)"},
    {"instances", "integer", "How many hosts, NAME-1, NAME-2, ...; else one, NAME"},
    {"names", "[text]", "More host names by which programs reach it"},
    {"user", "text", "The user that it is told it runs as (app)"},
    {"stop_signal", "stop_signal", "What stop sends it (SIGTERM)"},
};

inline constexpr Key database[] = {
    {"kind", "database_kind", "Which installed server runs", required},
    {"init", "[text]", "Files of SQL or of Redis commands, for a database that is new"},
    {"config", "{text}", "The server's own settings"},
    {"folder", "text", "What the paths in init are relative to; else the scenario file's folder"},
    {"names", "[text]", "More host names by which programs reach it"},
};

inline constexpr Key caller[] = {
    {"post", "text", "The URL that it posts to, as http://shop:8080/orders; {id} is the record's name"},
    {"put", "text", "Or one that it puts to"},
    {"get", "text", "Or one that it gets"},
    {"body", "text", "Of each request; {id} is the record's name"},
    {"headers", "{text}", "Of each request; {id} is the record's name"},
    {"topic", "text", "Where a 2xx answer promises that the record will be"},
    {"count", "integer", "How many calls (100)"},
    {"every", "duration", "The time between them (10ms)"},
    {"timeout", "duration", "How long it waits for each answer (30s)"},
    {"start", "duration|=manual", "When it starts (0s)"},
    {"rack", "[text]", "Where it runs; several are dealt out to its hosts in turn"},
};

inline constexpr Key check[] = {
    {"run", "[text]", "The program and its arguments; a status other than 0 fails the run", required},
    {"env", "{text}", "More environment variables"},
    {"folder", "text", "What the paths in run are relative to; else the scenario file's folder"},
    {"in", "text", "A program or database whose working folder it gets"},
    {"cluster", "text", "Which cluster it uses, where there are several; else the first"},
    {"user", "text", "The user that it is told it runs as (app)"},
    {"timeout", "duration", "How much simulated time it may take (5m)"},
    {"watchdog", "duration", "How much real time it may take without blocking"},
};

inline constexpr Key program_input[] = {
    {"count", "integer", "How many"},
    {"every", "duration", "The time between them"},
    {"size", "size", "Pads each with spaces"},
};

// A step has these and a verb; the keys of a verb's arguments are with their shape.
inline constexpr Key beside_verb[] = {
    {"at", "duration", "A time since time 0"},
    {"after", "duration", "A time since the step before finished"},
    {"when", "text", "A condition, as shop.acked >= 100"},
    {"not_before", "duration", "With when: how long to wait before looking"},
    {"within", "duration", "With when: how long to look"},
    {"for", "duration", "Undoes the fault that much later"},
    {"optional", "flag", "Lets the step go unfired"},
    {"max_down", "integer", "Passes over the step if it would impair more brokers than this"},
};

inline constexpr Key interference[] = {
    {"delay", "duration", "The request arrives late"},
    {"delay-response", "duration", "The answer arrives late"},
    {"error", "error", "Answers so, without applying the request"},
};

inline constexpr Key faults[] = {
    {"kinds", "[verb]|=all", "Verbs to draw from"},
    {"targets", "[target]", "Whom they may hit (all)"},
    {"from", "duration", "The earliest time (0s)"},
    {"max", "integer", "The most in a run (5)"},
    {"max_down", "integer", "The most brokers impaired at once (1)"},
};

struct Table {
  std::string_view name;
  std::span<const Key> keys;
};

#define KLAMM_TABLE(name) \
  Table { #name, name }
inline constexpr Table tables[] = {
    KLAMM_TABLE(scenario),     KLAMM_TABLE(start_up),      KLAMM_TABLE(network),     KLAMM_TABLE(registry),
    KLAMM_TABLE(security),     KLAMM_TABLE(hashed_user),   KLAMM_TABLE(cluster),     KLAMM_TABLE(disk),
    KLAMM_TABLE(topic),        KLAMM_TABLE(producer),      KLAMM_TABLE(record),      KLAMM_TABLE(partitioner),
    KLAMM_TABLE(transaction),  KLAMM_TABLE(on_error),      KLAMM_TABLE(consumer),    KLAMM_TABLE(process),
    KLAMM_TABLE(fail),         KLAMM_TABLE(slow_records),  KLAMM_TABLE(workers),     KLAMM_TABLE(output),
    KLAMM_TABLE(mirror),       KLAMM_TABLE(mirror_output), KLAMM_TABLE(program),     KLAMM_TABLE(program_input),
    KLAMM_TABLE(interference), KLAMM_TABLE(faults),        KLAMM_TABLE(database),    KLAMM_TABLE(caller),
    KLAMM_TABLE(check),        KLAMM_TABLE(group),         KLAMM_TABLE(offset_sync), KLAMM_TABLE(acl),
};
#undef KLAMM_TABLE

// Those of `beside_verb`, and every verb.
[[nodiscard]] std::span<const Key> step();

}  // namespace keys
}  // namespace klamm::scenarios
