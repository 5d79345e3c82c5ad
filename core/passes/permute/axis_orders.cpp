#include "passes/permute/axis_orders.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace passlens::passes {
namespace {

constexpr std::int64_t kDynamicSize = 1'000'003;

std::int64_t static_elements(const Shape& shape) {
  std::int64_t elements = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) elements *= shape.is_dynamic(axis) ? 1 : shape[axis];
  return elements;
}

/// The fewest neighbouring axes on each side of a reshape that hold the same elements. Unit axes are in none.
struct Block {
  Ints from;
  Ints to;
};

std::vector<Block> blocks_of(const Sizes& from, const Sizes& to) {
  std::vector<Block> blocks;
  std::int64_t from_elements = 1;
  std::int64_t to_elements = 1;
  std::size_t next_to = 0;
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) continue;
    if (from_elements == to_elements) blocks.emplace_back();
    blocks.back().from.push_back(static_cast<int>(axis));
    from_elements *= from[axis];
    for (; to_elements < from_elements; ++next_to) {
      if (to[next_to] > 1) blocks.back().to.push_back(static_cast<int>(next_to));
      to_elements *= to[next_to];
    }
  }
  return blocks;
}

}  // namespace

Ints identity_order(int rank) {
  Ints order(static_cast<std::size_t>(rank));
  std::iota(order.begin(), order.end(), 0);
  return order;
}

bool is_unit_axis(const Shape& shape, int axis) {
  return shape[axis] == 1 && !shape.is_dynamic(axis);
}

Ints without_unit_axes(const Shape& shape, const Ints& order) {
  Ints kept = order;
  std::erase_if(kept, [&](int axis) { return is_unit_axis(shape, axis); });
  return kept;
}

bool moves_only_unit_axes(const Shape& shape, const Ints& order) {
  const Ints kept = without_unit_axes(shape, order);
  return std::is_sorted(kept.begin(), kept.end());
}

Ints order_arranging(const Ints& axes, int rank) {
  Ints places = axes;
  std::sort(places.begin(), places.end());
  Ints order = identity_order(rank);
  for (std::size_t index = 0; index < axes.size(); ++index) order[places[index]] = axes[index];
  return order;
}

std::optional<Ints> order_across_reshape(const Shape& from, const Shape& to, const Ints& order) {
  const auto from_sizes = sizes_of(from);
  const auto to_sizes = from_sizes ? sizes_of(to, product_of(*from_sizes)) : std::nullopt;
  if (!from_sizes || !to_sizes) return std::nullopt;
  const std::vector<Block> blocks = blocks_of(*from_sizes, *to_sizes);
  const Ints wanted = without_unit_axes(from, order);
  Ints arranged;
  for (auto next = wanted.begin(); next != wanted.end();) {
    const auto block = std::find_if(blocks.begin(), blocks.end(), [&](const Block& b) { return b.from[0] == *next; });
    if (block == blocks.end()) return std::nullopt;
    const auto [unmatched, after] = std::mismatch(block->from.begin(), block->from.end(), next, wanted.end());
    if (unmatched != block->from.end()) return std::nullopt;
    arranged.insert(arranged.end(), block->to.begin(), block->to.end());
    next = after;
  }
  return order_arranging(arranged, to.rank());
}

std::int64_t product_of(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies<>());
}

Sizes strides_for(const Sizes& sizes) {
  Sizes strides(sizes.size(), 1);
  for (std::size_t axis = sizes.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * sizes[axis];
  return strides;
}

std::optional<Sizes> sizes_of(const Shape& shape) {
  if (shape.elements() == 0) return std::nullopt;
  return sizes_of(shape, static_elements(shape) * (shape.is_static() ? 1 : kDynamicSize));
}

std::optional<Sizes> sizes_of(const Shape& shape, std::int64_t elements) {
  const Ints signature = shape.signature();
  if (shape.elements() == 0 || std::count(signature.begin(), signature.end(), -1) > 1) return std::nullopt;
  const std::int64_t rest = elements / static_elements(shape);
  Sizes sizes;
  for (const int size : signature) sizes.push_back(size < 0 ? rest : size);
  const auto is_dynamic = [](std::int64_t size) { return size % kDynamicSize == 0; };
  const auto dynamic_axes = std::count_if(sizes.begin(), sizes.end(), is_dynamic);
  if (product_of(sizes) != elements || dynamic_axes != (shape.is_static() ? 0 : 1)) return std::nullopt;
  return sizes;
}

Shape shape_of(const Sizes& sizes, const Shape& like) {
  Shape shape;
  for (const std::int64_t size : sizes) {
    const bool is_dynamic = size % kDynamicSize == 0;
    const std::int64_t example = is_dynamic ? like.elements() / (product_of(sizes) / size) : size;
    shape.append(static_cast<int>(std::max<std::int64_t>(example, 1)), is_dynamic);
  }
  return shape;
}

}  // namespace passlens::passes
