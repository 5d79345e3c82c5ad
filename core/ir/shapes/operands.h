#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ir/records.h"

namespace passlens {

/// The length of one axis. A dynamic one is only an example, so it agrees with every other.
struct Size {
  std::int64_t value = 1;
  bool dynamic = false;
};
using Sizes = std::vector<Size>;

Size size_of(const Shape& shape, int axis);
Sizes sizes_of(const Shape& shape);
/// Throws Error if a static size is negative or any is too large.
Shape shape_of(const Sizes& sizes);
/// The size that two axes share. Throws an Error that names `what` if they differ.
Size matched(Size a, Size b, std::string_view what);
Shape matched(const Shape& a, const Shape& b);
Shape broadcast(const Shape& a, const Shape& b);
/// A negative `axis` counts from the end of the result.
Shape with_new_axis(const Shape& shape, int axis, Size size);
Shape without_axis(const Shape& shape, int axis);

/// Thrown by Operands::ints() for a value that only a run can tell.
struct UnknownValue {};

/// An operator and its inputs, with accessors that throw Error rather than read what is not there.
class Operands {
 public:
  Operands(const Operator& op, std::span<const Tensor* const> inputs) : op_(op), inputs_(inputs) {}

  const Operator& op() const { return op_; }
  Kind kind() const { return op_.declared_kind(); }
  bool is_tosa() const { return family_of(kind()) == Family::Tosa; }
  const Attributes& options() const { return op_.attributes; }

  std::size_t count() const { return inputs_.size(); }
  /// Null if the input is absent.
  const Tensor* find(std::size_t index) const { return index < count() ? inputs_[index] : nullptr; }
  const Tensor& input(std::size_t index = 0) const;
  const Shape& shape(std::size_t index = 0) const { return input(index).shape; }
  const Shape& shape(std::size_t index, int rank) const;
  /// Throws unless the input holds that many elements, or has a dynamic axis.
  void expect_elements(std::size_t index, std::int64_t elements) const;

  /// The values of an integer input, saturated to int.
  Ints ints(std::size_t index) const;
  Ints ints(std::size_t index, std::int64_t elements) const;
  int integer(std::size_t index) const { return ints(index, 1).front(); }

 private:
  const Operator& op_;
  std::span<const Tensor* const> inputs_;
};

}  // namespace passlens
