#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/shape.h"

// An order is a permutation as TRANSPOSE takes it: axis i of the result is axis order[i] of the input.
namespace passlens::passes {

Ints identity_order(int rank);
bool is_unit_axis(const Shape& shape, int axis);
/// The order without the axes of size one, which is all that decides where elements lie.
Ints without_unit_axes(const Shape& shape, const Ints& order);
bool moves_only_unit_axes(const Shape& shape, const Ints& order);

/// An order of `rank` axes that arranges the listed ones as listed, in the places that they occupy now.
Ints order_arranging(const Ints& axes, int rank);

/// If `to` is a reshape of `from`, the order of `to` that lays elements out as `order` does for `from`.
std::optional<Ints> order_across_reshape(const Shape& from, const Shape& to, const Ints& order);

/// Sizes in which a dynamic axis stands as a large prime, so that what divides evenly does so for every batch.
using Sizes = std::vector<std::int64_t>;
std::int64_t product_of(const Sizes& sizes);
Sizes strides_for(const Sizes& sizes);
/// Nothing if the shape is empty or has several dynamic axes.
std::optional<Sizes> sizes_of(const Shape& shape);
/// Likewise, with the dynamic axis taking what is left of a number of elements.
std::optional<Sizes> sizes_of(const Shape& shape, std::int64_t elements);
/// The way back, for a tensor with as many elements as `like`.
Shape shape_of(const Sizes& sizes, const Shape& like);

}  // namespace passlens::passes
