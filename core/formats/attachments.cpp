#include "formats/attachments.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace passlens {
namespace {

/// A few kilobytes of zip can unpack to any size.
constexpr std::uint64_t kLargestAttachment = std::uint64_t{1} << 30;
constexpr std::size_t kLongestFileName = 200;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(const Model& model) {
  const std::span<const std::byte> bytes = model.attachments.bytes();
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  Archive archive(source ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr, zip_discard);
  if (archive) return archive;
  zip_source_free(source);
  fail("the zip of attached files is damaged");
}

AttachedFile describe(const Archive& archive, std::size_t index) {
  zip_stat_t status;
  if (zip_stat_index(archive.get(), index, 0, &status) != 0)
    fail("attached file {}: {}", index, zip_strerror(archive.get()));
  return {status.name, status.size};
}

/// Names such as NUL and COM1 are devices on Windows, whatever follows their first dot.
bool is_device_name(std::string_view name) {
  const std::string stem = lower_case(name.substr(0, name.find('.')));
  const bool is_port =
      stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) && stem[3] >= '0' && stem[3] <= '9';
  return is_port || stem == "con" || stem == "prn" || stem == "aux" || stem == "nul";
}

}  // namespace

std::vector<AttachedFile> attached_files(const Model& model) {
  if (!model.attachments) return {};
  const Archive archive = open_archive(model);
  std::vector<AttachedFile> files(static_cast<std::size_t>(zip_get_num_entries(archive.get(), 0)));
  for (std::size_t index = 0; index < files.size(); ++index) files[index] = describe(archive, index);
  return files;
}

std::string read_attached_file(const Model& model, std::size_t index) {
  const Archive archive = open_archive(model);
  const std::string name = printable(describe(archive, index).name);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive.get(), index, 0), zip_fclose);
  if (!file) fail("the attached file {} cannot be read: {}", name, zip_strerror(archive.get()));
  std::string content;
  std::array<char, 1 << 16> part{};
  while (const zip_int64_t count = zip_fread(file.get(), part.data(), part.size())) {
    if (count < 0) fail("the attached file {} cannot be read: {}", name, zip_file_strerror(file.get()));
    content.append(part.data(), static_cast<std::size_t>(count));
    if (content.size() > kLargestAttachment)
      fail("the attached file {} is over the limit of {}", name, short_bytes(kLargestAttachment));
  }
  return content;
}

std::string safe_file_name(std::string_view name) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  name.remove_prefix(name.size() - std::min(name.size(), kLongestFileName));
  std::string safe = printable(name);
  std::ranges::replace_if(
      safe, [](char letter) { return std::string_view("\\<>:\"|?*").find(letter) != std::string_view::npos; }, '_');
  safe.erase(0, safe.find_first_not_of(". "));
  safe.erase(safe.find_last_not_of(". ") + 1);
  if (safe.empty()) return "attachment";
  return is_device_name(safe) ? "_" + safe : safe;
}

Path save_attached_file(const Model& model, std::size_t index, const Path& folder) {
  const Path path = folder / safe_file_name(describe(open_archive(model), index).name);
  write_file(path, read_attached_file(model, index));
  return path;
}

}  // namespace passlens
