#include "formats/source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <system_error>

#include "base/error.h"
#include "base/text.h"

namespace passlens::formats {
namespace {

/// Shapes, permutations and the like are needed at once, even of a large file.
constexpr std::uint64_t kLargestCopiedAtOnce = 1024;
/// Distinct constants hardly overlap in a sound file. Without a bound, an export could be of any size.
constexpr std::uint64_t kMostOverlap = 4;

std::string last_error() {
  return std::generic_category().message(errno);
}

std::pair<std::int64_t, std::int64_t> modified(const struct stat& status) {
#ifdef __APPLE__
  return {status.st_mtimespec.tv_sec, status.st_mtimespec.tv_nsec};
#else
  return {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
#endif
}

}  // namespace

/// The file as it was when opened. Renaming another over it leaves this one whole; writing into it does not.
class OpenFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  explicit OpenFile(const Path& path)
      : name_(path.filename().string()), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) fail("cannot be opened: {}", last_error());
    ::fstat(descriptor_, &status_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  bool is_regular() const { return S_ISREG(status_.st_mode); }
  std::size_t size() const { return static_cast<std::size_t>(status_.st_size); }

  void read(std::uint64_t offset, std::span<std::byte> into) const {
    while (!into.empty()) {
      const ssize_t count = ::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) fail("{} cannot be read: {}", printable(name_), last_error());
      if (count == 0) break;
      offset += static_cast<std::uint64_t>(count);
      into = into.subspan(static_cast<std::size_t>(count));
    }
    if (!into.empty() || has_changed()) fail("{} has changed since it was opened; open it again", printable(name_));
  }

  std::shared_ptr<const void> map() const {
    void* start = ::mmap(nullptr, size(), PROT_READ, MAP_PRIVATE, descriptor_, 0);
    if (start == MAP_FAILED) fail("cannot be read: {}", last_error());
    return {start, [size = size()](void* mapped) { ::munmap(mapped, size); }};
  }

 private:
  bool has_changed() const {
    struct stat now{};
    return ::fstat(descriptor_, &now) != 0 || now.st_size != status_.st_size || modified(now) != modified(status_);
  }

  std::string name_;
  int descriptor_;
  struct stat status_{};
};

namespace {

class StorageInFile : public Constant::Storage {
 public:
  StorageInFile(std::shared_ptr<const OpenFile> file, std::uint64_t offset, std::uint64_t size)
      : file_(std::move(file)), offset_(offset), size_(size) {}

  std::uint64_t size() const override { return size_; }

  std::span<const std::byte> bytes() const override {
    const std::scoped_lock lock(mutex_);
    if (loaded_.empty()) {
      Bytes bytes(size_);
      file_->read(offset_, bytes);
      loaded_ = std::move(bytes);
    }
    return loaded_;
  }

  void read(std::uint64_t offset, std::span<std::byte> into) const override { file_->read(offset_ + offset, into); }

 private:
  std::shared_ptr<const OpenFile> file_;
  std::uint64_t offset_;
  std::uint64_t size_;
  mutable std::mutex mutex_;
  mutable Bytes loaded_;
};

}  // namespace

Source::Source(const Path& path) {
  auto file = std::make_shared<const OpenFile>(path);
  if (!file->is_regular()) fail("this is a device or a pipe, not a file");
  if (file->size() > kLargestReadWhole) {
    owner_ = file->map();
    file_ = file;
  } else {
    auto whole = std::make_unique_for_overwrite<std::byte[]>(file->size());
    file->read(0, {whole.get(), file->size()});
    owner_ = std::move(whole);
  }
  bytes_ = {static_cast<const std::byte*>(owner_.get()), file->size()};
}

Source::Source(Bytes bytes) {
  const auto whole = std::make_shared<const Bytes>(std::move(bytes));
  owner_ = whole;
  bytes_ = *whole;
}

Constant Source::constant(std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    fail("the file is cut short or damaged: it has {} bytes, and refers to {} at offset {}", bytes_.size(), size,
         offset);
  }
  Constant& known = constants_[{offset, size}];
  if (known) return known;
  total_ += size;
  if (total_ > kMostOverlap * bytes_.size()) fail("the file is damaged: its buffers overlap");
  reach_ = std::max(reach_, offset + size);
  return known = make_constant(offset, size);
}

Constant Source::constant(std::span<const std::uint8_t> part) {
  return constant(static_cast<std::uint64_t>(std::as_bytes(part).data() - bytes_.data()), part.size());
}

Constant Source::make_constant(std::uint64_t offset, std::uint64_t size) const {
  const std::span<const std::byte> part = bytes_.subspan(offset, size);
  if (!file_) return {owner_, part};
  if (size <= kLargestCopiedAtOnce) return Constant(Bytes(part.begin(), part.end()));
  return Constant(std::make_shared<const StorageInFile>(file_, offset, size));
}

}  // namespace passlens::formats
