// Containers, be they Compose's services or Kubernetes' pods, and what the programs in them make of their variables.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// A file or a folder that a container is given.
struct Mount {
  Place place;
  std::string target;  // its path in the container
  // What `Reading::open` finds it by. A ConfigMap is a folder of the texts that its entries are. Empty for a volume
  // that starts out empty. If nothing is there, what it holds is unknown.
  std::filesystem::path source;
  // Of a volume that starts out empty: a name that the containers which share it agree on, and then any path within it.
  std::filesystem::path volume{};
};

struct Container {
  Place place;
  std::string name;
  Line image;                        // empty if it is built
  std::filesystem::path built_from;  // the folder; empty otherwise
  Lines variables;                   // weakest first, with their placeholders filled in
  // Where it has more variables from, which Klamm was not given: "the ConfigMap 'shared'".
  Lines unknown_variables;
  Notation add_variable;  // takes the variable's name
  // Its entry point and then its arguments, each word or script with its place. Empty: the image's own.
  Lines command;
  std::vector<Mount> mounts;
  std::optional<int32_t> copies = 1;   // none if unknown
  bool ephemeral = false;              // its data dies with it
  Config keys;                         // for ClusterStatement::keys
  Lines built_with{};                  // the scripts that ran when its image was built
  std::vector<Lines> side_commands{};  // that run beside its own, as a check of its health does
  std::string working_folder{};        // empty: the image's own
};

// Each of many containers may take all of a large file. Throws BadInput once that comes to too much.
void count_shared_variables(size_t& total, size_t more, const Place& place);

// Those of one Compose project or of one set of manifests. Adds their clusters, under names that start with
// `deployment`, and the topics that they create. Others go to the workers and applications of `reading`. Returns
// whether any has to do with Kafka.
bool read_containers(Reading& reading, const std::string& deployment, const std::vector<Container>& containers);

[[nodiscard]] bool is_compose(const Text& text);
// Each project among them, with `Reading::attempt`.
void read_compose(Reading& reading, const std::vector<const Text*>& texts);

// A .env file that no container refers to: it stands for a container of its own.
bool read_variables_file(Reading& reading, const Text& text);
// Of a container with no framework that Klamm knows. Whether they have settings for a client.
bool read_plain_variables(Reading& reading, const Application& application);

}  // namespace klamm::audit
