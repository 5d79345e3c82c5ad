#include "formats/tflite/zip.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

namespace passlens::formats::lite {
namespace {

// The record that ends a zip, which a comment may follow.
constexpr std::string_view kEndMagic = "PK\x05\x06";
constexpr std::size_t kEndSize = 22;
constexpr std::size_t kEndDirectorySize = 12;
constexpr std::size_t kEndDirectoryOffset = 16;
constexpr std::size_t kLongestComment = 65535;

constexpr std::string_view kZip64LocatorMagic = "PK\x06\x07";
constexpr std::size_t kZip64LocatorSize = 20;

// An entry of the central directory. Its name, extra field and comment follow it.
constexpr std::string_view kEntryMagic = "PK\x01\x02";
constexpr std::size_t kEntrySize = 46;
constexpr std::size_t kEntryNameSize = 28;
constexpr std::size_t kEntryExtraSize = 30;
constexpr std::size_t kEntryCommentSize = 32;
constexpr std::size_t kEntryOffset = 42;

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <typename Number>
Number number_at(std::span<const std::byte> bytes, std::size_t position) {
  Number number{};
  std::memcpy(&number, &bytes[position], sizeof number);
  return number;
}

std::optional<std::size_t> find_end(std::span<const std::byte> file) {
  if (file.size() < kEndSize) return std::nullopt;
  const std::size_t first = file.size() - std::min(file.size(), kEndSize + kLongestComment);
  const std::size_t found = as_text(file).substr(first).rfind(kEndMagic, file.size() - first - kEndSize);
  return found == std::string_view::npos ? std::nullopt : std::optional(first + found);
}

struct Directory {
  std::size_t start = 0;
  /// Where each stored offset is; the first is that of the directory itself.
  std::vector<std::size_t> offset_fields;
};

std::optional<Directory> read_directory(std::span<const std::byte> file, std::size_t end) {
  const std::size_t size = number_at<std::uint32_t>(file, end + kEndDirectorySize);
  if (size > end) return std::nullopt;
  Directory directory{end - size, {end + kEndDirectoryOffset}};
  for (std::size_t at = directory.start; at != end;) {
    if (at + kEntrySize > end || !as_text(file).substr(at).starts_with(kEntryMagic)) return std::nullopt;
    directory.offset_fields.push_back(at + kEntryOffset);
    at += kEntrySize + number_at<std::uint16_t>(file, at + kEntryNameSize) +
          number_at<std::uint16_t>(file, at + kEntryExtraSize) + number_at<std::uint16_t>(file, at + kEntryCommentSize);
  }
  return directory;
}

/// The part of a file from `start` on, with every offset moved.
Bytes moved(std::span<const std::byte> file, std::size_t start, const Directory& directory, std::int64_t by) {
  Bytes zip(file.begin() + static_cast<std::ptrdiff_t>(start), file.end());
  for (const std::size_t field : directory.offset_fields) {
    const auto offset = static_cast<std::uint32_t>(number_at<std::uint32_t>(file, field) + by);
    std::memcpy(&zip[field - start], &offset, sizeof offset);
  }
  return zip;
}

}  // namespace

std::optional<AppendedZip> find_zip(std::span<const std::byte> file, std::uint64_t earliest) {
  const std::span<const std::byte> tail = file.subspan(earliest);
  const std::optional<std::size_t> end = find_end(tail);
  if (!end) return std::nullopt;
  if (*end >= kZip64LocatorSize && as_text(tail).substr(*end - kZip64LocatorSize).starts_with(kZip64LocatorMagic)) {
    return AppendedZip{earliest, {}};
  }
  const std::optional<Directory> directory = read_directory(tail, *end);
  if (!directory) return std::nullopt;

  // Offsets may count from the start of the file or of the zip, so only their differences can be relied on.
  const auto directory_offset = number_at<std::uint32_t>(tail, directory->offset_fields.front());
  std::uint32_t least = directory_offset;
  for (const std::size_t field : directory->offset_fields)
    least = std::min(least, number_at<std::uint32_t>(tail, field));
  if (directory_offset - least > directory->start) return std::nullopt;
  const std::size_t start = directory->start - (directory_offset - least);
  return AppendedZip{earliest + start, moved(tail, start, *directory, -std::int64_t{least})};
}

Bytes zip_placed_at(std::span<const std::byte> zip, std::uint64_t position) {
  const std::optional<std::size_t> end = find_end(zip);
  const std::optional<Directory> directory = end ? read_directory(zip, *end) : std::nullopt;
  // Past 4 GB the offsets go on counting from the start of the zip, which common readers allow for.
  const bool can_move = directory && position + zip.size() < std::numeric_limits<std::uint32_t>::max();
  return can_move ? moved(zip, 0, *directory, static_cast<std::int64_t>(position)) : Bytes(zip.begin(), zip.end());
}

}  // namespace passlens::formats::lite
