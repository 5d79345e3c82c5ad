#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace passlens {

using Path = std::filesystem::path;

/// A file that appears whole or not at all: until commit() returns, an earlier file of its name is untouched.
/// Every failure is an Error that names the path and the cause.
class AtomicFile {
 public:
  explicit AtomicFile(Path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text);
  std::uint64_t size() const { return size_; }
  void commit();

  /// For a signal handler: removes the temporary files of writes in progress.
  static void abandon_all() noexcept;

 private:
  [[noreturn]] void fail_to_write() const;
  void release();

  Path path_;
  Path destination_;
  std::string temporary_;
  std::FILE* file_ = nullptr;
  std::uint64_t size_ = 0;
};

void write_file(const Path& path, std::string_view content);
std::string read_file(const Path& path);
void make_folder(const Path& path);
/// The extension in lower case, with its dot.
std::string extension_of(const Path& path);

}  // namespace passlens
