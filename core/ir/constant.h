#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace passlens {

using Bytes = std::vector<std::byte>;

/// Immutable bytes, shared by every tensor and snapshot that holds them. Safe to use from any thread.
class Constant {
 public:
  /// Where the bytes live. A large file supplies its own, which reads on demand.
  class Storage {
   public:
    virtual ~Storage() = default;
    virtual std::uint64_t size() const = 0;
    /// All the bytes, which then stay in memory. They need not be aligned.
    virtual std::span<const std::byte> bytes() const = 0;
    /// Copies a part without keeping anything.
    virtual void read(std::uint64_t offset, std::span<std::byte> into) const;
  };

  Constant() = default;
  explicit Constant(Bytes bytes);
  /// A part of something that `owner` keeps alive, such as a file read whole.
  Constant(std::shared_ptr<const void> owner, std::span<const std::byte> bytes);
  explicit Constant(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {}

  explicit operator bool() const { return storage_ != nullptr; }
  std::uint64_t size() const { return storage_ ? storage_->size() : 0; }
  std::span<const std::byte> bytes() const { return storage_ ? storage_->bytes() : std::span<const std::byte>(); }
  void read(std::uint64_t offset, std::span<std::byte> into) const;

  /// Tensors that share a buffer share this, so it serves as the key of a cache.
  const std::shared_ptr<const Storage>& storage() const { return storage_; }
  /// A hash of the content, read in pieces.
  std::uint64_t hash() const;
  /// Compares the content, read in pieces.
  bool operator==(const Constant& other) const;

 private:
  std::shared_ptr<const Storage> storage_;
};

}  // namespace passlens
