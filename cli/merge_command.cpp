// klamm merge DIR...
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/fuzz_output.h"
#include "cli/inputs.h"

namespace klamm::cli {
namespace {

constexpr size_t largest_summary_bytes = size_t{64} << 20;

search::Summary read_summary(const std::string& path) {
  const sim::Bytes bytes = read_file(path, largest_summary_bytes);
  if (bytes.size() > largest_summary_bytes) throw BadInput({path}, "the file is above the limit of 64 MiB");
  try {
    return search::summary_from_json(bytes.text());
  } catch (const std::runtime_error& error) {
    throw BadInput({path}, fmt::format("this is no result of 'klamm fuzz': {}", error.what()));
  }
}

void check_fit(const search::Summary& whole, const search::Summary& part, const std::string& path) {
  if (part.version != whole.version) {
    throw BadInput({path}, fmt::format("Klamm {} made this, and {} the first; a seed differs between versions",
                                       part.version, whole.version));
  }
  if (part.fingerprint != whole.fingerprint) {
    throw BadInput({path}, "this is a run of another scenario, with other flags or on other seeds than the first");
  }
  for (const search::Shard& shard : part.shards) {
    for (const search::Shard& known : whole.shards) {
      if (shard.of == known.of && shard.index != known.index) continue;
      throw BadInput({path}, fmt::format("shard {}/{} would count seeds of shard {}/{} again", shard.index, shard.of,
                                         known.index, known.of));
    }
  }
}

}  // namespace

Status merge_command(const MergeArguments& arguments) {
  std::vector<std::string> paths;
  paths.reserve(arguments.folders.size());
  for (const std::string& folder : arguments.folders) {
    std::error_code ignored;
    const bool is_file = folder.ends_with(".json") ? !std::filesystem::is_directory(folder, ignored)
                                                   : std::filesystem::is_regular_file(folder, ignored);
    paths.push_back(is_file ? folder : (std::filesystem::path{folder} / summary_file_name).string());
  }
  search::Summary whole = read_summary(paths.front());
  for (size_t index = 1; index < paths.size(); ++index) {
    const search::Summary part = read_summary(paths[index]);
    check_fit(whole, part, paths[index]);
    whole.add(part);
    whole.shards.insert(whole.shards.end(), part.shards.begin(), part.shards.end());
  }
  std::sort(whole.shards.begin(), whole.shards.end());
  whole.is_share = arguments.partial && whole.shards_missing() > 0;
  check_outputs({std::filesystem::path{arguments.out} / summary_file_name}, paths);
  return FuzzOutput{arguments, arguments.out, paths}.deliver(std::move(whole));
}

}  // namespace klamm::cli
