#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "base/files.h"
#include "ir/constant.h"

namespace passlens::formats {

class OpenFile;

/// A model's bytes while it is being read, and the constants that outlive the reading.
///
/// People run their converter again over the open file, so no mapping may last. A file of ordinary size is read whole.
/// A large one is mapped only while this object lives; its constants then read the file on demand, and throw Error
/// if it has changed.
class Source {
 public:
  /// Larger files are read on demand.
  static constexpr std::uint64_t kLargestReadWhole = 64 << 20;

  /// Throws an Error that names the cause.
  explicit Source(const Path& path);
  explicit Source(Bytes bytes);

  std::span<const std::byte> bytes() const { return bytes_; }

  /// A part of bytes(). The same part gives the same storage. Throws Error if it is not within the file.
  Constant constant(std::uint64_t offset, std::uint64_t size);
  Constant constant(std::span<const std::uint8_t> part);
  /// Just past the last byte of any constant so far.
  std::uint64_t reach() const { return reach_; }

 private:
  Constant make_constant(std::uint64_t offset, std::uint64_t size) const;

  std::shared_ptr<const void> owner_;
  std::span<const std::byte> bytes_;
  /// Set only for a large file.
  std::shared_ptr<const OpenFile> file_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Constant> constants_;
  std::uint64_t total_ = 0;
  std::uint64_t reach_ = 0;
};

}  // namespace passlens::formats
