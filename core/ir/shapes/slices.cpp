#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/limits.h"
#include "ir/shapes/geometry.h"
#include "ir/shapes/rules.h"

namespace passlens {
namespace {

using Range = SliceRanges::Range;

SliceRanges plain_slice(const Operands& in) {
  const Shape& shape = in.shape();
  in.expect_elements(2, shape.rank());
  const Ints begins = in.ints(1, shape.rank());
  const Ints counts = in.ints(2, shape.rank());
  SliceRanges slice;
  Sizes sizes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t begin = begins[axis];
    const bool to_end = counts[axis] == -1;
    const Size size = to_end ? Size{shape[axis] - begin, shape.is_dynamic(axis)} : Size{counts[axis]};
    if (begin < 0 || (!shape.is_dynamic(axis) && begin + size.value > shape[axis])) {
      fail("a slice of {} from {} leaves an axis of {}", counts[axis], begin, shape[axis]);
    }
    sizes.push_back(size);
    slice.ranges.push_back({begins[axis], static_cast<int>(size.value)});
  }
  slice.output = shape_of(sizes);
  return slice;
}

/// One entry of a STRIDED_SLICE's lists. A masked end is the furthest that the axis allows.
struct Entry {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  int stride = 1;
  bool begin_is_masked = true;
  bool end_is_masked = true;
  bool end_is_offset = false;
};

Range resolve(const Entry& entry, std::int64_t size) {
  if (entry.stride == 0) fail("a stride is 0");
  const bool forward = entry.stride > 0;
  const std::int64_t low = forward ? 0 : -1;
  const std::int64_t high = low + size;
  const auto place = [&](std::int64_t index) { return std::clamp(index < 0 ? index + size : index, low, high); };
  std::int64_t begin = forward ? low : high;
  std::int64_t end = forward ? high : low;
  if (!entry.begin_is_masked) begin = place(entry.begin);
  if (!entry.end_is_masked) end = entry.end_is_offset ? std::clamp(begin + entry.end, low, high) : place(entry.end);
  const std::int64_t count = (end - begin + entry.stride + (forward ? -1 : 1)) / entry.stride;
  return {static_cast<int>(begin), static_cast<int>(std::max<std::int64_t>(count, 0)), entry.stride};
}

Range single_index(const Entry& entry, Size size) {
  std::int64_t index = entry.begin_is_masked ? 0 : entry.begin;
  if (index < 0) index += size.value;
  if (!size.dynamic && (index < 0 || index >= size.value)) {
    fail("index {} is outside an axis of {}", entry.begin, size.value);
  }
  return {static_cast<int>(index), 1};
}

SliceRanges strided_slice(const Operands& in) {
  const Shape& shape = in.shape();
  const int entries = in.shape(1, 1)[0];
  if (entries >= limits::kRank) fail("a slice has {} entries", entries);
  const Ints begins = in.ints(1, entries);
  const Ints ends = in.ints(2, entries);
  const Ints strides = in.ints(3, entries);
  const auto mask = [&](std::string_view name) {
    return static_cast<unsigned>(in.options().integer(name)) & ((1U << entries) - 1);
  };
  const unsigned ellipsis = mask("ellipsis_mask");
  const unsigned new_axes = mask("new_axis_mask") & ~ellipsis;
  const int skipped = shape.rank() - entries + std::popcount(ellipsis | new_axes);
  if (skipped < 0 || std::popcount(ellipsis) > 1) fail("the slice does not fit an input of rank {}", shape.rank());

  SliceRanges slice;
  Sizes sizes;
  const auto take = [&](const Entry& entry, bool shrinks) {
    const Size size = size_of(shape, static_cast<int>(slice.ranges.size()));
    slice.ranges.push_back(shrinks ? single_index(entry, size) : resolve(entry, size.value));
    if (!shrinks) sizes.push_back({slice.ranges.back().count, size.dynamic});
  };
  for (int index = 0; index < entries; ++index) {
    const auto has = [index](unsigned bits) { return (bits >> index & 1U) != 0; };
    if (has(ellipsis)) {
      for (int axis = 0; axis < skipped; ++axis) take({}, false);
    } else if (has(new_axes)) {
      sizes.push_back({1});
    } else {
      take({begins[index], ends[index], strides[index], has(mask("begin_mask")), has(mask("end_mask")),
            in.options().flag("offset")},
           has(mask("shrink_axis_mask")));
    }
  }
  while (std::ssize(slice.ranges) < shape.rank()) take({}, false);
  slice.output = shape_of(sizes);
  return slice;
}

shapes::Shapes sliced(const Operands& in) {
  return {slice_ranges(in).output};
}

const shapes::Rules kRules{{Kind::Slice, sliced}, {Kind::StridedSlice, sliced}, {Kind::TosaSlice, sliced}};

}  // namespace

SliceRanges slice_ranges(const Operands& in) {
  return in.kind() == Kind::StridedSlice ? strided_slice(in) : plain_slice(in);
}

}  // namespace passlens
