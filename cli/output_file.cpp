#include "cli/output_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "scenarios/model/place.h"

namespace klamm::cli {
namespace {

namespace fs = std::filesystem;
using scenarios::BadInput;

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
}

std::string resolved(const std::string& path) {
  std::error_code error;
  const fs::path full = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : full.string();
}

}  // namespace

void OutputFile::Close::operator()(std::FILE* file) const {
  if (file != stdout) std::fclose(file);
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (is_standard_output(path_)) {
    file_.reset(stdout);
  } else if (is_stream(path_) || path_ == "/dev/stderr") {
    file_.reset(std::fopen(path_.c_str(), "ab"));
    if (!file_) fail();
  } else {
    destination_ = resolved(path_);
    if (access(destination_.c_str(), W_OK) != 0 && errno != ENOENT) fail();
    // What is written waits in a file with no name, so that an interrupted run leaves nothing behind.
    std::string name;
    file_ = create_sibling(name);
    std::remove(name.c_str());
  }
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail();
}

void OutputFile::commit() {
  if (std::fflush(file_.get()) != 0) fail();
  if (destination_.empty()) return;
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) fail();
  std::string name;
  const std::unique_ptr<std::FILE, Close> copy = create_sibling(name);
  if (struct stat old{}; stat(destination_.c_str(), &old) == 0) fchmod(fileno(copy.get()), old.st_mode & ACCESSPERMS);
  std::string buffer(1 << 16, '\0');
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file_.get())) {
    if (std::fwrite(buffer.data(), 1, count, copy.get()) != count) break;
  }
  if (std::ferror(file_.get()) != 0 || std::ferror(copy.get()) != 0 || std::fflush(copy.get()) != 0 ||
      std::rename(name.c_str(), destination_.c_str()) != 0) {
    const int cause = errno;
    std::remove(name.c_str());
    errno = cause;
    fail();
  }
}

void OutputFile::fail() const {
  throw BadInput({path_}, fmt::format("cannot write the file: {}", std::strerror(errno)));
}

std::unique_ptr<std::FILE, OutputFile::Close> OutputFile::create_sibling(std::string& name) const {
  for (int attempt = 0;; ++attempt) {
    name = (fs::path{destination_}.parent_path() / fmt::format(".klamm-{}-{}", getpid(), attempt)).string();
    std::unique_ptr<std::FILE, Close> file{std::fopen(name.c_str(), "w+bx")};
    if (file) return file;
    if (errno != EEXIST) fail();
  }
}

std::optional<OutputFile> open_if_asked(const std::optional<std::string>& path) {
  return path ? std::optional<OutputFile>{*path} : std::nullopt;
}

bool check_outputs(const std::vector<std::optional<std::string>>& outputs, const std::vector<std::string>& inputs) {
  std::vector<std::string> taken;
  for (const std::optional<std::string>& output : outputs) {
    if (!output || (!is_standard_output(*output) && is_stream(*output))) continue;
    const std::string place = is_standard_output(*output) ? "-" : resolved(*output);
    if (std::count(taken.begin(), taken.end(), place) > 0) {
      throw BadInput({"klamm"},
                     fmt::format("two outputs cannot both go to {}", place == "-" ? "standard output" : *output));
    }
    taken.push_back(place);
    for (const std::string& input : inputs) {
      std::error_code ignored;
      if (place != "-" && fs::equivalent(input, place, ignored))
        throw BadInput({*output}, "this output would overwrite the scenario, or another input");
    }
  }
  return std::count(taken.begin(), taken.end(), "-") > 0;
}

void write_whole(const std::string& path, std::string_view text) {
  OutputFile file{path};
  file.write(text);
  file.commit();
}

void check_folder(const std::string& folder, const std::string& remedy) {
  std::error_code error;
  fs::path existing = fs::absolute(folder, error);
  while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
  if (!fs::is_directory(existing, error) || access(existing.c_str(), W_OK) != 0) {
    throw BadInput({folder}, "cannot write here; " + remedy);
  }
}

void make_folder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw BadInput({folder}, "cannot make the folder: " + error.message());
}

}  // namespace klamm::cli
