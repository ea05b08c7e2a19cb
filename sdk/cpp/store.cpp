#include "klamm/store.h"

#include <charconv>

#include "protocol/events/common.h"
#include "sdk/cpp/machine.h"
#include "sim/disk.h"

namespace klamm {
namespace sdk {
namespace {

// Each piece comes after its length, so that a reader can tell where a write was cut short.
void append_piece(std::string& whole, std::string_view piece) {
  whole.append(std::to_string(piece.size())).append(":").append(piece);
}

// Nothing, if the rest does not begin with a whole piece.
std::optional<std::string_view> take_piece(std::string_view& rest) {
  size_t size = 0;
  const auto [colon, error] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
  const size_t start = colon - rest.data() + 1;
  if (error != std::errc{} || start > rest.size() || *colon != ':' || size > rest.size() - start) return std::nullopt;
  const std::string_view piece = rest.substr(start, size);
  rest.remove_prefix(start + size);
  return piece;
}

std::string checksum_of(std::string_view entry) { return std::to_string(protocol::events::content_hash(entry)); }

}  // namespace

std::string StoreLog::encode(const Store::Changes& changes) {
  std::string entry;
  for (const auto& [key, value] : changes) {
    append_piece(entry, key);
    append_piece(entry, value ? "=" + *value : "");
  }
  std::string framed;
  append_piece(framed, entry);
  append_piece(framed, checksum_of(entry));
  return framed;
}

void StoreLog::catch_up() {
  const std::string_view file = sim::as_text(host_.disk().inspect(path_));
  const std::tuple life{host_.incarnation(), host_.running(), host_.powered()};
  if (std::exchange(life_, life) != life || file.size() < bytes_read_) {
    entries_.clear();
    bytes_read_ = 0;
  }
  std::string_view rest = file.substr(bytes_read_);
  while (std::optional<std::string_view> entry = take_piece(rest)) {
    if (take_piece(rest) != checksum_of(*entry)) return;
    while (const std::optional<std::string_view> key = take_piece(*entry)) {
      if (const std::string_view value = take_piece(*entry).value(); value.empty()) {
        entries_.erase(std::string{*key});
      } else {
        entries_.insert_or_assign(std::string{*key}, value.substr(1));
      }
    }
    bytes_read_ = file.size() - rest.size();
  }
}

const Entries& StoreLog::entries() {
  catch_up();
  return entries_;
}

size_t StoreLog::intact_bytes() {
  catch_up();
  return bytes_read_;
}

}  // namespace sdk

Store::Store(Host& host, const std::string& name)
    : file_(host.open(sdk::StoreLog::path_of(name))), log_(host.machine().store(name)) {
  if (log_.intact_bytes() < file_.size()) file_.truncate(log_.intact_bytes());
  // A process that was killed may have left a write in the page cache. What is read now must not vanish later.
  file_.sync();
}

std::optional<std::string> Store::get(const std::string& key) const {
  const Entries& all = log_.entries();
  const auto found = all.find(key);
  return found == all.end() ? std::nullopt : std::optional{found->second};
}

Entries Store::entries(const std::string& prefix) const {
  const Entries& all = log_.entries();
  auto end = all.lower_bound(prefix);
  while (end != all.end() && end->first.starts_with(prefix)) ++end;
  return {all.lower_bound(prefix), end};
}

void Store::write(const Changes& changes) {
  file_.append(sdk::StoreLog::encode(changes));
  file_.sync();
}

}  // namespace klamm
