// The files that a container sees: those of its image, those that are mounted, and what its scripts make of them.
#pragma once

#include "audit/read/containers/containers.h"
#include "audit/read/containers/shell.h"

namespace klamm::audit {

struct Piece {
  enum class Kind : uint8_t {
    images_own,  // `word` is its path
    missing,     // it is mounted there, and Klamm was not given it
    file,
    written,
    sed,      // `word` edits the pieces before it
    unknown,  // the output of a program
  };

  Kind kind = Kind::unknown;
  Word word;
  const Text* file = nullptr;
  bool is_sure = true;  // not if a condition decides
};

using Content = std::vector<Piece>;
[[nodiscard]] size_t bytes_in(const Content& content);

// What containers have written to the volumes that they share.
using SharedVolumes = std::map<std::string, Content>;

class ContainerFiles {
 public:
  ContainerFiles(Reading& reading, const Container& container, SharedVolumes& volumes, std::string folder);

  // Never empty.
  [[nodiscard]] Content read(const Word& path) const;
  void write(const Word& path, Content content, bool appends);
  void change_folder(const Word& path) { folder_ = resolved(path.text); }
  // The paths of what is mounted in a folder. That of the folder itself, if it is missing.
  [[nodiscard]] std::vector<std::string> mounted_in(const std::string& folder) const;

  // What that program prints, if it is one that makes or edits files.
  std::optional<Content> run(const std::string& program, const Words& arguments, const Content& input, bool is_sure);

 private:
  [[nodiscard]] std::string resolved(std::string path) const;
  [[nodiscard]] const Mount* mount_of(const std::string& path) const;
  // Empty unless it is in a shared volume.
  [[nodiscard]] std::string shared_name(const std::string& path) const;
  Content run_sed(const Words& arguments, const Content& input, bool is_sure);
  void copy(const Words& paths, bool is_sure);

  Reading* reading_;
  std::map<std::string, const Mount*> mounts_;  // by their targets
  SharedVolumes* volumes_;
  std::string folder_;
  std::map<std::string, Content> written_;
  mutable size_t bytes_copied_ = 0;
};

// The settings of a properties file, with these variables filled in. Uses its texts, and doubts what is unknown of it.
// What the image's own file holds is left to the caller.
[[nodiscard]] Source properties_in(Reading& reading, const Content& content, const Lines& variables,
                                   std::string_view remedy);

}  // namespace klamm::audit
