#include "base/files.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <random>
#include <system_error>

#ifndef _WIN32
#include <unistd.h>
#endif

#include "base/error.h"
#include "base/text.h"

namespace passlens {
namespace {

namespace fs = std::filesystem;

// A fixed table of atomics, since a signal handler may neither lock nor allocate.
std::array<std::atomic<const char*>, 16> temporaries_in_use;

void exchange_temporary(const char* from, const char* to) {
  for (auto& entry : temporaries_in_use) {
    const char* expected = from;
    if (entry.compare_exchange_strong(expected, to)) return;
  }
}

std::string last_error() {
  return std::generic_category().message(errno);
}

bool flush_to_disk([[maybe_unused]] std::FILE* file) {
#ifdef _WIN32
  return true;
#else
  return fsync(fileno(file)) == 0;
#endif
}

}  // namespace

AtomicFile::AtomicFile(Path path) : path_(std::move(path)) {
  std::error_code error;
  // Following links first replaces the file that a link names, and not the link.
  destination_ = fs::weakly_canonical(path_, error);
  if (error) destination_ = path_;
  const fs::file_status status = fs::status(destination_, error);
  if (fs::is_directory(status)) fail("cannot write {}: it is a folder", path_.string());
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    // A pipe or a device cannot be replaced.
    file_ = std::fopen(path_.string().c_str(), "wb");
  } else {
    temporary_ = (destination_.parent_path() / fmt::format(".passlens-{:08x}.tmp", std::random_device()())).string();
    exchange_temporary(nullptr, temporary_.c_str());
    file_ = std::fopen(temporary_.c_str(), "wbx");
  }
  if (file_ == nullptr) {
    exchange_temporary(temporary_.c_str(), nullptr);
    fail_to_write();
  }
  if (fs::is_regular_file(status)) fs::permissions(temporary_, status.permissions(), error);
}

AtomicFile::~AtomicFile() {
  release();
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail_to_write();
  size_ += bytes.size();
}

void AtomicFile::write(std::string_view text) {
  write(std::as_bytes(std::span(text)));
}

void AtomicFile::commit() {
  std::error_code error;
  // Only a file that takes the place of another is worth the wait: a crash must not lose both.
  const bool replaces = !temporary_.empty() && fs::exists(destination_, error);
  if (std::fflush(file_) != 0 || (replaces && !flush_to_disk(file_))) fail_to_write();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail_to_write();
  if (temporary_.empty()) return;
  fs::rename(temporary_, destination_, error);
  if (error) fail("cannot write {}: {}", path_.string(), error.message());
}

void AtomicFile::abandon_all() noexcept {
  for (const auto& entry : temporaries_in_use) {
    if (const char* path = entry.load()) std::remove(path);
  }
}

void AtomicFile::fail_to_write() const {
  const std::string cause = errno == ENOENT ? "its folder does not exist" : last_error();
  fail("cannot write {}: {}", path_.string(), cause);
}

void AtomicFile::release() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
  exchange_temporary(temporary_.c_str(), nullptr);
}

void write_file(const Path& path, std::string_view content) {
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

std::string read_file(const Path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail("cannot read {}: {}", path.string(), last_error());
  if (fs::is_directory(path)) fail("cannot read {}: it is a folder", path.string());
  return {std::istreambuf_iterator<char>(stream), {}};
}

void make_folder(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("cannot make the folder {}: {}", path.string(), error.message());
}

std::string extension_of(const Path& path) {
  return lower_case(path.extension().string());
}

}  // namespace passlens
