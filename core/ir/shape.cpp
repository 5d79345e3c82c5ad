#include "ir/shape.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace passlens {
namespace {

void check_limits(const Ints& sizes) {
  if (sizes.size() > limits::kRank) fail("a tensor has {} axes; the limit is {}", sizes.size(), limits::kRank);
  // Zeros are left out, so that no product of some of the sizes can overflow.
  std::int64_t elements = 1;
  for (const int size : sizes) {
    if (size < 0) fail("the shape {} has a negative size", joined(sizes, "x"));
    if (size > limits::kTensorElements / elements) {
      fail("the shape {} has more than the limit of {} elements", joined(sizes, "x"),
           with_commas(limits::kTensorElements));
    }
    elements *= std::max(size, 1);
  }
}

}  // namespace

Shape::Shape(Ints sizes) : sizes_(std::move(sizes)) {
  check_limits(sizes_);
}

std::int64_t Shape::elements() const {
  std::int64_t product = 1;
  for (const int size : sizes_) product *= size;
  return product;
}

Ints Shape::signature() const {
  Ints result = sizes_;
  for (int axis = 0; axis < rank(); ++axis) {
    if (is_dynamic(axis)) result[axis] = -1;
  }
  return result;
}

Shape Shape::with(int axis, int size, bool dynamic) const {
  Shape result = *this;
  const std::uint32_t bit = 1U << resolve(axis);
  result.sizes_[resolve(axis)] = size;
  result.dynamic_ = dynamic ? dynamic_ | bit : dynamic_ & ~bit;
  check_limits(result.sizes_);
  return result;
}

Shape Shape::permuted(std::span<const int> order) const {
  Shape result;
  result.sizes_.reserve(order.size());
  for (const int axis : order) result.append((*this)[axis], is_dynamic(axis));
  return result;
}

void Shape::append(int size, bool dynamic) {
  sizes_.push_back(size);
  check_limits(sizes_);
  if (dynamic) dynamic_ |= 1U << (rank() - 1);
}

std::string Shape::text() const {
  std::string result = rank() == 0 ? "scalar" : "";
  for (int axis = 0; axis < rank(); ++axis) {
    result.append(axis == 0 ? "" : "x").append(is_dynamic(axis) ? "?" : std::to_string(sizes_[axis]));
  }
  return result;
}

void Shape::fail_axis(int axis) const {
  fail("the shape {} has no axis {}", text(), axis);
}

std::vector<std::int64_t> strides_of(const Shape& shape) {
  std::vector<std::int64_t> strides(shape.sizes().size(), 1);
  for (int axis = shape.rank() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

bool is_permutation(std::span<const int> order) {
  Ints sorted(order.begin(), order.end());
  std::ranges::sort(sorted);
  return is_identity(sorted);
}

bool is_identity(std::span<const int> order) {
  int expected = 0;
  return std::ranges::all_of(order, [&](int axis) { return axis == expected++; });
}

Ints inverse(std::span<const int> order) {
  Ints result(order.size());
  int position = 0;
  for (const int axis : order) result.at(axis) = position++;
  return result;
}

Ints composed(std::span<const int> first, std::span<const int> second) {
  Ints result(second.begin(), second.end());
  for (int& axis : result) axis = first[axis];
  return result;
}

}  // namespace passlens
