#include "audit/read/reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <utility>

#include "audit/read/folder.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

template <class Item>
void move_onto(std::vector<Item>& all, std::vector<Item>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

void append(Statements& all, Statements more) {
  move_onto(all.clusters, more.clusters);
  move_onto(all.topics, more.topics);
  move_onto(all.producers, more.producers);
  move_onto(all.consumers, more.consumers);
  for (Remarks Statements::* remarks : {&Statements::warnings, &Statements::doubts, &Statements::assumed}) {
    for (const std::string& text : (more.*remarks).texts()) (all.*remarks).add(text);
  }
  all.unmodelled.merge(more.unmodelled);
  all.wanted.merge(more.wanted);
}

std::string next_piece(std::istream& stream, const std::string& path) {
  std::string piece(size_t{1} << 16, '\0');
  stream.read(piece.data(), std::ssize(piece));
  if (stream.bad() || (stream.fail() && !stream.eof()))
    throw BadInput({path}, fmt::format("cannot read the file: {}", std::strerror(errno)));
  piece.resize(stream.gcount());
  return piece;
}

}  // namespace

File load_file(const std::string& path) {
  const auto stream = path == "-" ? std::make_shared<std::istream>(std::cin.rdbuf())
                                  : std::make_shared<std::ifstream>(path, std::ios::binary);
  File file{path == "-" ? "stdin" : path};
  while (!stream->eof() && file.bytes.size() <= most_file_bytes) file.bytes += next_piece(*stream, path);
  if (file.bytes.size() > most_file_bytes) file.more = [stream, path] { return next_piece(*stream, path); };
  return file;
}

const Text& Reading::keep(const Text& text) { return *(by_path_[text.path()] = &text); }

void Reading::add(const File& file) {
  if (by_path_.contains(fs::path{file.name}.lexically_normal())) return;
  if (file.is_found) found_.insert(file.name);
  attempt(file.name, [&] {
    added_.push_back(&keep(texts_->emplace_back(file)));
    return true;
  });
}

const Text& Reading::provide(const fs::path& path, const Node& value) {
  return keep(texts_->emplace_back(path, value));
}

const Text* Reading::find(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  if (const auto known = by_path_.find(normal); known != by_path_.end()) return known->second;
  std::error_code ignored;
  if (!options.follows_paths || normal == "-" || !fs::is_regular_file(normal, ignored)) return nullptr;
  const File file = load_file(normal);
  if (file.more) throw BadInput({normal}, fmt::format("the file is past the limit of {} MiB", most_file_bytes >> 20));
  return &keep(texts_->emplace_back(file));
}

const Text* Reading::open(const fs::path& path) {
  const Text* text = find(path);
  if (text != nullptr) use(*text);
  return text;
}

std::vector<fs::path> Reading::list(const fs::path& folder) const {
  const fs::path normal = (folder / "any").lexically_normal().parent_path();
  std::set<fs::path> paths;
  const auto is_below = [&](const fs::path& path) {
    return std::mismatch(normal.begin(), normal.end(), path.begin(), path.end()).first == normal.end();
  };
  for (auto known = by_path_.lower_bound(normal); known != by_path_.end() && is_below(known->first); ++known) {
    if (known->first.parent_path() == normal) paths.insert(known->first);
  }
  std::error_code error;
  if (options.follows_paths) {
    for (fs::directory_iterator entry{normal / ".", error}; entry != fs::directory_iterator{}; entry.increment(error))
      paths.insert(normal / entry->path().filename());
  }
  return {paths.begin(), paths.end()};
}

void Reading::use(const Text& text) {
  if (used_.insert(text.path()).second) used_in_order_.push_back(&text);
}

std::set<std::string> Reading::used_files() const {
  std::set<std::string> files;
  for (const Text* text : used_in_order_) files.insert(text->place().file);
  return files;
}

void Reading::leave_file(const std::string& file, const std::string& reason, bool rules_out_a_pass) {
  LeftFile& left = left_.try_emplace(file, LeftFile{file, reason}).first->second;
  if (rules_out_a_pass && !left.rules_out_a_pass) left = {file, reason, true};
}

void Reading::leave(const Text& text, const std::string& reason) { leave_file(text.place().file, reason, false); }

bool Reading::attempt(const std::string& file, const std::function<bool()>& read) {
  Statements earlier = std::exchange(statements, {});
  const size_t sizes[] = {used_in_order_.size(), applications.size(), connect_workers.size(), connectors.size()};
  bool is_kept = false;
  try {
    is_kept = read() || !statements.doubts.empty();
    if (is_found(file) && !statements.doubts.empty()) {
      leave_file(file, fmt::to_string(fmt::join(statements.doubts.texts(), "\n")), true);
      earlier.wanted.merge(statements.wanted);
      is_kept = false;
    }
  } catch (const BadInput& error) {
    if (!is_found(file)) throw;
    const auto text = by_path_.find(fs::path{file}.lexically_normal());
    leave_file(file, error.what(), text == by_path_.end() || sets_what_matters(text->second->content()));
  }
  std::swap(statements, earlier);
  if (is_kept) {
    append(statements, std::move(earlier));
    return true;
  }
  // What a file that is left refers to is of no use without it.
  for (const Text* text : std::span{used_in_order_}.subspan(sizes[0])) {
    used_.erase(text->path());
    if (is_left(file) && is_found(text->place().file)) leave(*text, "it belongs to " + file);
  }
  used_in_order_.resize(sizes[0]);
  applications.resize(sizes[1]);
  connect_workers.resize(sizes[2]);
  connectors.resize(sizes[3]);
  return false;
}

Statements Reading::finish() {
  std::set<std::string> taken;
  for (const Text* text : used_in_order_) {
    if (taken.insert(text->place().file).second) statements.files.push_back(text->place().file);
  }
  for (const auto& [name, left] : left_) {
    if (left.rules_out_a_pass || !taken.contains(name)) statements.left.push_back(left);
  }
  statements.texts = texts_;
  return std::move(statements);
}

}  // namespace klamm::audit
