#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace passlens {

using Ints = std::vector<int>;

/// Sizes, and which of them may change at run time. A dynamic axis keeps the size that the file stored as an
/// example, usually 1, which no guard may rely on.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<int> sizes) : Shape(Ints(sizes)) {}
  /// Throws Error past the limits on rank and elements, and for a negative size.
  explicit Shape(Ints sizes);

  int rank() const { return static_cast<int>(sizes_.size()); }
  const Ints& sizes() const { return sizes_; }
  /// A negative axis counts from the end. Throws Error if there is no such axis.
  int operator[](int axis) const { return sizes_[static_cast<std::size_t>(resolve(axis))]; }
  int resolve(int axis) const {
    if (axis < -rank() || axis >= rank()) fail_axis(axis);
    return axis < 0 ? axis + rank() : axis;
  }
  std::int64_t elements() const;

  bool is_dynamic(int axis) const { return (dynamic_ >> resolve(axis) & 1U) != 0; }
  bool is_static() const { return dynamic_ == 0; }
  /// The sizes with -1 for each dynamic axis.
  Ints signature() const;

  /// A copy with one axis replaced.
  Shape with(int axis, int size, bool dynamic = false) const;
  /// A copy with the example sizes made final.
  Shape frozen() const { return Shape(sizes_); }
  /// Axis i of the result is axis order[i] of this shape.
  Shape permuted(std::span<const int> order) const;
  void append(int size, bool dynamic = false);

  /// "1x224x224x3", "?x10", "scalar".
  std::string text() const;

  bool operator==(const Shape&) const = default;

 private:
  [[noreturn]] void fail_axis(int axis) const;

  Ints sizes_;
  std::uint32_t dynamic_ = 0;
};

/// Row-major distances, in elements, between neighbours along each axis.
std::vector<std::int64_t> strides_of(const Shape& shape);

bool is_permutation(std::span<const int> order);
bool is_identity(std::span<const int> order);
Ints inverse(std::span<const int> order);
/// The one permutation that equals transposing by `first` and then by `second`.
Ints composed(std::span<const int> first, std::span<const int> second);

}  // namespace passlens
