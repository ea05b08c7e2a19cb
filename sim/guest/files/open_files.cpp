#include "sim/guest/files/open_files.h"

#include <dirent.h>
#include <unistd.h>

#include "sim/guest/shared/paths.h"

namespace klamm::sim::guest {
namespace {

// Its locks are the open file's, or else a process's.
constexpr int64_t owner_of_file(int32_t process, ObjectId file) { return -(int64_t{process} << 16 | file); }

void unlock(Node& node, int64_t owner, int64_t begin = INT64_MIN, int64_t end = INT64_MAX) {
  for (const FileLock& lock : std::exchange(node.locks, {})) {
    if (lock.owner != owner || lock.end <= begin || lock.begin >= end) {
      node.locks.push_back(lock);
      continue;
    }
    if (lock.begin < begin) node.locks.push_back({owner, lock.begin, begin, lock.is_exclusive});
    if (lock.end > end) node.locks.push_back({owner, end, lock.end, lock.is_exclusive});
  }
}

int64_t lock(Node& node, int64_t owner, const LockRequest& request) {
  for (const FileLock& held : node.locks) {
    const bool overlaps = held.owner != owner && held.begin < request.end && request.begin < held.end;
    if (overlaps && request.type != F_UNLCK && (held.is_exclusive || request.type == F_WRLCK))
      return request.only_asks && !held.is_exclusive ? -EBUSY : -EAGAIN;
  }
  if (request.only_asks) return 0;
  unlock(node, owner, request.begin, request.end);
  if (request.type != F_UNLCK) node.locks.push_back({owner, request.begin, request.end, request.type == F_WRLCK});
  return 0;
}

std::pair<std::string_view, std::string_view> paths_in(std::string_view data) {
  const std::string_view first = data.substr(0, data.find('\0'));
  return {first, data.substr(std::min(first.size() + 1, data.size()))};
}

bool may_change_a_file(const Request& request) {
  switch (request.call) {
    case Call::open: return (request.arguments[1] & (O_CREAT | O_TRUNC)) != 0;
    case Call::make:
    case Call::remove:
    case Call::rename:
    case Call::resize:
    case Call::write:
    case Call::sync: return true;
    default: return false;
  }
}

}  // namespace

OpenFiles::OpenFiles(FileSystem& files, NodePointer root, Machine& machine, const Hooks& hooks)
    : files_(files), tree_(files, std::move(root)), machine_(machine), hooks_(hooks) {
  files_.enter();
}

OpenFiles::~OpenFiles() {
  while (!open_.empty()) close(open_.begin()->first);
  for (const auto& [offset, size] : shared_ranges_) files_.storage().pages.clear(offset, size);
  files_.leave();
}

int64_t OpenFiles::serve(const Channel& caller, const Request& request, ByteSpan data) {
  if (!hooks_.on_file_change || !may_change_a_file(request)) return answer(caller, request, data);
  const auto file = open_.find(static_cast<ObjectId>(request.arguments[0]));
  const auto [path, other] = paths_in(file != open_.end() ? file->second.path : as_text(data));
  const std::string old_path{path};
  const std::string new_path{other};
  const int64_t result = answer(caller, request, data);
  hooks_.on_file_change({request.call, old_path, new_path, result < 0 ? static_cast<int>(-result) : 0});
  return result;
}

int64_t OpenFiles::answer(const Channel& caller, const Request& request, ByteSpan data) {
  const auto [subject, first, second] = request.arguments;
  switch (request.call) {
    case Call::sync_all: files_.sync_all(); return 0;
    case Call::sync_mapped: return sync_mapped(first);
    case Call::share: return shared_ranges_.emplace_back(files_.storage().reserve(first), first).first;
    default: break;
  }
  if (subject == 0) return serve_path(caller, request, as_text(data));
  const auto found = open_.find(static_cast<ObjectId>(subject));
  if (found == open_.end()) return -EBADF;
  OpenFile& file = found->second;
  const int flags = machine_.object(found->first).flags;
  switch (request.call) {
    case Call::path_of: return give(file.path);
    case Call::read:
      if ((flags & O_ACCMODE) == O_WRONLY) return -EBADF;
      read_ahead(found->first, *file.node, first, second);
      return read(file, first, second);
    case Call::write: return write(file, flags, data, first);
    case Call::seek: return seek(file, first, static_cast<int>(second));
    case Call::list: return list(file, first);
    case Call::map: return file.node->is_folder() ? -ENODEV : files_.map(file.node);
    case Call::lock: {
      const auto& wanted = *reinterpret_cast<const LockRequest*>(data.data());
      return lock(*file.node, wanted.of_process ? caller.id : file.lock_owner, wanted);
    }
    default: return serve_node(caller, request, *file.node);
  }
}

int64_t OpenFiles::serve_path(const Channel& caller, const Request& request, std::string_view data) {
  const auto [path, other] = paths_in(data);
  const int64_t first = request.arguments[1];
  switch (request.call) {
    case Call::follow: return give(tree_.follow_link(path, first != 0));
    case Call::open: return open(path, static_cast<int>(first), request.arguments[2]);
    case Call::remove: return tree_.remove(path, first != 0);
    case Call::rename: return rename(path, other, first);
    case Call::link: return tree_.link(path, other);
    default: break;
  }
  FileTree::Lookup found = tree_.find(path);
  if (request.call == Call::make) return found.error != 0 ? found.error : tree_.make(found.entry, first, other);
  return found.missing() != 0 ? found.missing() : serve_node(caller, request, *found.entry.node);
}

int64_t OpenFiles::serve_node(const Channel& caller, const Request& request, Node& node) {
  const int64_t first = request.arguments[1];
  switch (request.call) {
    case Call::stat: return stat(caller, node);
    case Call::read_link: return S_ISLNK(node.mode) ? give(node.contents.text()) : -EINVAL;
    case Call::set_mode: node.mode = (node.mode & S_IFMT) | first; return 0;
    case Call::set_time: node.modified = first; return 0;
    case Call::resize: return resize(node, first, request.arguments[2] != 0);
    case Call::sync: return sync(node);
    default: return -EXDEV;
  }
}

int64_t OpenFiles::sync(Node& node) {
  if (const int error = tree_.disk_error(node)) return error;
  files_.sync(node);
  return 0;
}

int64_t OpenFiles::sync_mapped(int64_t offset) {
  Node* node = files_.mapped_at(offset);
  return node && node->mount ? sync(*node) : 0;
}

int64_t OpenFiles::open(std::string_view path, int flags, mode_t mode) {
  FileTree::Lookup found = tree_.find(path);
  const bool creates = (flags & O_CREAT) != 0 && (!found.entry.node || (flags & O_EXCL) != 0);
  if (const int error = creates && found.error == 0 ? tree_.make(found.entry, S_IFREG | mode) : found.missing())
    return error;
  NodePointer node = found.entry.node;
  const bool writes = (flags & O_ACCMODE) != O_RDONLY;
  if ((flags & O_DIRECTORY) != 0 && !node->is_folder()) return -ENOTDIR;
  if ((flags & O_TMPFILE) == O_TMPFILE) node = files_.make_node(S_IFREG | mode, node->mount);
  if (node->is_folder() && writes) return -EISDIR;
  if (!node->is_folder() && !S_ISREG(node->mode) && (flags & O_PATH) == 0) return S_ISLNK(node->mode) ? -ELOOP : -ENXIO;
  if (const int64_t error = (flags & O_TRUNC) != 0 && writes ? resize(*node, 0, false) : 0) return error;
  const ObjectId id = machine_.create(Kind::file, flags);
  if (id == 0) return -ENFILE;
  open_[id] = {std::move(node), std::string{path}, owner_of_file(machine_.channels[0].id, id)};
  return id;
}

int64_t OpenFiles::rename(std::string_view from, std::string_view to, unsigned flags) {
  if (const int error = tree_.rename(from, to, flags)) return error;
  for (auto& [id, file] : open_) {
    if (is_within(file.path, from)) file.path.replace(0, from.size(), to);
  }
  return 0;
}

void OpenFiles::close(ObjectId id) {
  const auto entry = open_.extract(id);
  if (!entry) return;
  const OpenFile& file = entry.mapped();
  unlock(*file.node, file.lock_owner);
  // A process's locks last no longer than the last of the host's descriptors for the file.
  if (file.node->locks.empty() ||
      std::ranges::any_of(open_, [&](const auto& each) { return each.second.node == file.node; }))
    return;
  for (const Channel& process : machine_.processes()) unlock(*file.node, process.id);
}

void OpenFiles::drop_locks(const Channel& process) {
  for (const auto& [id, file] : open_) unlock(*file.node, process.id);
}

int64_t OpenFiles::stat(const Channel& caller, const Node& node) {
  constexpr int64_t block_bytes = 512;
  const int64_t size = node.is_folder() ? Storage::page_bytes : node.contents.size();
  const timespec time{node.modified / 1'000'000, node.modified % 1'000'000 * 1000};
  // A folder with one link does not tell how many folders it holds.
  const struct stat facts{.st_dev = node.mount ? 1U : 2U,
                          .st_ino = node.inode,
                          .st_nlink = node.is_folder() ? 1 : static_cast<nlink_t>(node.names),
                          .st_mode = node.mode,
                          .st_uid = caller.heritage.user_id,
                          .st_gid = caller.heritage.user_id,
                          .st_size = size,
                          .st_blksize = Storage::page_bytes,
                          .st_blocks = (size + block_bytes - 1) / block_bytes,
                          .st_atim = time,
                          .st_mtim = time,
                          .st_ctim = time};
  std::memcpy(machine_.data, &facts, sizeof facts);
  return 0;
}

int64_t OpenFiles::resize(Node& node, int64_t size, bool only_grows) {
  if (node.is_folder()) return -EISDIR;
  if (size < 0 || size > Storage::largest_file) return size < 0 ? -EINVAL : -EFBIG;
  if (size == node.contents.size() || (only_grows && size < node.contents.size())) return 0;
  if (const int error = tree_.disk_error(node, only_grows ? size - node.contents.size() : 0)) return error;
  node.contents.resize(size, files_.host().now());
  node.modified = machine_.now + machine_.calendar_offset;
  return 0;
}

int64_t OpenFiles::read(OpenFile& file, size_t size, int64_t offset) {
  if (file.node->is_folder()) return -EISDIR;
  const auto done =
      static_cast<int64_t>(file.node->contents.read(offset < 0 ? file.offset : offset, {machine_.data, size}));
  if (offset < 0) file.offset += done;
  return done;
}

void OpenFiles::read_ahead(ObjectId id, const Node& node, size_t size, int64_t offset) {
  ReadAhead& ahead = machine_.read_ahead;
  if (offset < 0 || size >= sizeof ahead.bytes || node.is_folder() || node.contents.is_mapped()) return;
  ahead.file = id;
  ahead.offset = ahead.last_read = offset;
  ahead.size = static_cast<int64_t>(node.contents.read(offset, ahead.bytes));
}

int64_t OpenFiles::write(OpenFile& file, int flags, ByteSpan bytes, int64_t offset) {
  if ((flags & O_ACCMODE) == O_RDONLY) return -EBADF;
  Node& node = *file.node;
  const int64_t begin = (flags & O_APPEND) != 0 ? node.contents.size() : offset < 0 ? file.offset : offset;
  if (begin > Storage::largest_file - std::ssize(bytes)) return -EFBIG;
  const int64_t end = begin + std::ssize(bytes);
  if (const int error = tree_.disk_error(node, end - node.contents.size())) return error;
  node.contents.write(begin, bytes, files_.host().now());
  node.modified = machine_.now + machine_.calendar_offset;
  if (offset < 0) file.offset = end;
  return std::ssize(bytes);
}

int64_t OpenFiles::seek(OpenFile& file, int64_t offset, int whence) {
  const int64_t size = file.node->contents.size();
  if ((whence == SEEK_DATA || whence == SEEK_HOLE) && offset >= size) return -ENXIO;
  if (whence == SEEK_HOLE) offset = size;
  const int64_t base = whence == SEEK_CUR ? file.offset : whence == SEEK_END ? size : 0;
  if (offset > INT64_MAX - base || base + offset < 0) return -EINVAL;
  file.offset = base + offset;
  if (file.offset == 0) file.last_listed.clear();
  return file.offset;
}

// It goes on after the last name that it gave, so names may come and go meanwhile.
int64_t OpenFiles::list(OpenFile& file, size_t room) {
  const Node& folder = *file.node;
  if (!folder.is_folder()) return -ENOTDIR;
  size_t size = 0;
  const auto add = [&](const std::string& name, const Node& node) {
    constexpr size_t head_bytes = offsetof(dirent64, d_name);
    const size_t length = (head_bytes + name.size() + 8) / 8 * 8;
    if (size + length > room) return false;
    dirent64 entry{node.inode, ++file.offset, static_cast<uint16_t>(length), static_cast<uint8_t>(IFTODT(node.mode))};
    name.copy(entry.d_name, NAME_MAX);
    std::memcpy(machine_.data + std::exchange(size, size + length), &entry, length);
    return true;
  };
  if (file.offset == 0 && !(add(".", folder) && add("..", folder))) return -EINVAL;
  for (auto next = folder.entries.upper_bound(file.last_listed);
       next != folder.entries.end() && add(next->first, *next->second); ++next)
    file.last_listed = next->first;
  return static_cast<int64_t>(size);
}

int64_t OpenFiles::give(std::string_view text) {
  std::ranges::copy(text, machine_.data);
  return std::ssize(text);
}

}  // namespace klamm::sim::guest
