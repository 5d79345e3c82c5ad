#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace passlens::eval {

/// Aligned elements and a share in whatever keeps them alive. Copies refer to the same elements.
template <typename T>
class Array : public std::span<T> {
 public:
  Array() = default;
  Array(std::shared_ptr<const void> owner, T* data, std::size_t size)
      : std::span<T>(data, size), owner_(std::move(owner)) {}
  template <typename Mutable>
    requires std::is_same_v<const Mutable, T>
  Array(const Array<Mutable>& other) : Array(other.owner(), other.data(), other.size()) {}

  const std::shared_ptr<const void>& owner() const { return owner_; }

 private:
  std::shared_ptr<const void> owner_;
};

}  // namespace passlens::eval
