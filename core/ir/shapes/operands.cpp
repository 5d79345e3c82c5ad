#include "ir/shapes/operands.h"

#include <algorithm>
#include <climits>

#include "base/error.h"
#include "ir/values.h"

namespace passlens {
namespace {

Size broadcast(Size a, Size b) {
  if (a.value == 1 && !a.dynamic) return b;
  if (b.value == 1 && !b.dynamic) return a;
  return matched(a, b, "sizes to broadcast");
}

}  // namespace

Size size_of(const Shape& shape, int axis) {
  return {shape[axis], shape.is_dynamic(axis)};
}

Sizes sizes_of(const Shape& shape) {
  Sizes sizes(shape.rank());
  for (int axis = 0; axis < shape.rank(); ++axis) sizes[axis] = size_of(shape, axis);
  return sizes;
}

Shape shape_of(const Sizes& sizes) {
  Ints values;
  values.reserve(sizes.size());
  for (const Size& size : sizes) {
    if (size.value > INT_MAX || (size.value < 0 && !size.dynamic)) fail("an axis would have size {}", size.value);
    values.push_back(static_cast<int>(size.dynamic ? std::max<std::int64_t>(size.value, 1) : size.value));
  }
  Shape shape(std::move(values));
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (sizes[axis].dynamic) shape = shape.with(axis, shape[axis], true);
  }
  return shape;
}

Size matched(Size a, Size b, std::string_view what) {
  if (a.dynamic && b.dynamic) return {std::max(a.value, b.value), true};
  if (a.dynamic || b.dynamic) return a.dynamic ? b : a;
  if (a.value != b.value) fail("{} differ: {} and {}", what, a.value, b.value);
  return a;
}

Shape matched(const Shape& a, const Shape& b) {
  if (a == b) return a;
  if (a.rank() != b.rank() || (a.is_static() && b.is_static())) fail("shapes {} and {} differ", a.text(), b.text());
  Sizes sizes = sizes_of(a);
  for (int axis = 0; axis < a.rank(); ++axis) sizes[axis] = matched(sizes[axis], size_of(b, axis), "sizes");
  return shape_of(sizes);
}

Shape broadcast(const Shape& a, const Shape& b) {
  if (a.rank() < b.rank()) return broadcast(b, a);
  if (a == b) return a;
  Sizes sizes = sizes_of(a);
  for (int axis = -b.rank(); axis < 0; ++axis) {
    sizes[a.resolve(axis)] = broadcast(size_of(a, axis), size_of(b, axis));
  }
  return shape_of(sizes);
}

Shape with_new_axis(const Shape& shape, int axis, Size size) {
  if (axis < -shape.rank() - 1 || axis > shape.rank()) fail("{} cannot gain an axis at {}", shape.text(), axis);
  Sizes sizes = sizes_of(shape);
  sizes.insert(axis < 0 ? sizes.end() + (axis + 1) : sizes.begin() + axis, size);
  return shape_of(sizes);
}

Shape without_axis(const Shape& shape, int axis) {
  Sizes sizes = sizes_of(shape);
  sizes.erase(sizes.begin() + shape.resolve(axis));
  return shape_of(sizes);
}

const Tensor& Operands::input(std::size_t index) const {
  const Tensor* tensor = find(index);
  if (tensor == nullptr) fail("input {} is missing", index);
  return *tensor;
}

const Shape& Operands::shape(std::size_t index, int rank) const {
  const Shape& found = shape(index);
  if (found.rank() != rank) fail("input {} has rank {}, not {}", index, found.rank(), rank);
  return found;
}

void Operands::expect_elements(std::size_t index, std::int64_t elements) const {
  const Shape& found = shape(index);
  if (found.is_static() && found.elements() != elements) {
    fail("input {} has {} elements, not {}", index, found.elements(), elements);
  }
}

Ints Operands::ints(std::size_t index) const {
  const Tensor& tensor = input(index);
  if (!is_integer(tensor.type) && tensor.type != DataType::Shape) {
    fail("input {} is {}, not an integer", index, name_of(tensor.type));
  }
  if (tensor.shape.is_static() && tensor.shape.elements() == 0) return {};
  if (!tensor.is_constant()) throw UnknownValue();
  if (tensor.sparsity) fail("input {} may not be sparse", index);
  Ints values;
  for (const std::int64_t value : stored_integers(tensor)) {
    values.push_back(static_cast<int>(std::clamp<std::int64_t>(value, INT_MIN, INT_MAX)));
  }
  return values;
}

Ints Operands::ints(std::size_t index, std::int64_t elements) const {
  expect_elements(index, elements);
  Ints values = ints(index);
  if (std::ssize(values) != elements) fail("input {} has {} elements, not {}", index, values.size(), elements);
  return values;
}

}  // namespace passlens
