#include "ir/constant.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <string_view>

#include "base/error.h"

namespace passlens {
namespace {

constexpr std::uint64_t kPieceBytes = std::uint64_t{1} << 16;

class OwnedBytes : public Constant::Storage {
 public:
  explicit OwnedBytes(Bytes bytes) : bytes_(std::move(bytes)) {}
  std::uint64_t size() const override { return bytes_.size(); }
  std::span<const std::byte> bytes() const override { return bytes_; }

 private:
  Bytes bytes_;
};

class BorrowedBytes : public Constant::Storage {
 public:
  BorrowedBytes(std::shared_ptr<const void> owner, std::span<const std::byte> bytes)
      : owner_(std::move(owner)), bytes_(bytes) {}
  std::uint64_t size() const override { return bytes_.size(); }
  std::span<const std::byte> bytes() const override { return bytes_; }

 private:
  std::shared_ptr<const void> owner_;
  std::span<const std::byte> bytes_;
};

std::string_view read_piece(const Constant& constant, std::uint64_t offset, Bytes& buffer) {
  buffer.resize(std::min(kPieceBytes, constant.size() - offset));
  constant.read(offset, buffer);
  return {reinterpret_cast<const char*>(buffer.data()), buffer.size()};
}

}  // namespace

void Constant::Storage::read(std::uint64_t offset, std::span<std::byte> into) const {
  std::memcpy(into.data(), bytes().data() + offset, into.size());
}

Constant::Constant(Bytes bytes) : storage_(std::make_shared<OwnedBytes>(std::move(bytes))) {}

Constant::Constant(std::shared_ptr<const void> owner, std::span<const std::byte> bytes)
    : storage_(std::make_shared<BorrowedBytes>(std::move(owner), bytes)) {}

void Constant::read(std::uint64_t offset, std::span<std::byte> into) const {
  if (offset > size() || into.size() > size() - offset) fail("a constant of {} bytes is too short", size());
  if (!into.empty()) storage_->read(offset, into);
}

std::uint64_t Constant::hash() const {
  std::uint64_t result = size();
  Bytes buffer;
  for (std::uint64_t offset = 0; offset < size(); offset += kPieceBytes) {
    result = result * 1099511628211U ^ std::hash<std::string_view>()(read_piece(*this, offset, buffer));
  }
  return result;
}

bool Constant::operator==(const Constant& other) const {
  if (storage_ == other.storage_) return true;
  if (size() != other.size()) return false;
  Bytes mine;
  Bytes theirs;
  for (std::uint64_t offset = 0; offset < size(); offset += kPieceBytes) {
    if (read_piece(*this, offset, mine) != read_piece(other, offset, theirs)) return false;
  }
  return true;
}

}  // namespace passlens
