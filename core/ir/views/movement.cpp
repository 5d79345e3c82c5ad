#include "ir/views/movement.h"

#include <algorithm>
#include <climits>

#include "ir/values.h"

namespace passlens {
namespace {

std::optional<double> stored_scalar(const Tensor& tensor) {
  if (tensor.shape.elements() != 1 || !uniform_value(tensor)) return std::nullopt;
  return is_float(tensor.type) ? real_values(tensor).front() : static_cast<double>(stored_integers(tensor).front());
}

bool read_plain_slice(Slice& view, const Graph& graph, const Operator& op) {
  const Shape& shape = graph[view.input].shape;
  const auto begin = constant_ints(graph, op.input(1));
  const auto size = constant_ints(graph, op.input(2));
  if (!begin || !size || std::ssize(*begin) != shape.rank() || std::ssize(*size) != shape.rank()) return false;
  view.begin = *begin;
  view.size = *size;
  view.stride.assign(shape.rank(), 1);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int start = view.begin[axis];
    int& count = view.size[axis];
    if (start < 0 || start > shape[axis] || (shape.is_dynamic(axis) && (start != 0 || count != -1))) return false;
    if (count == -1) count = shape[axis] - start;
    if (count < 0 || count > shape[axis] - start) return false;
  }
  return true;
}

/// One entry of a STRIDED_SLICE, with its masks applied.
struct Range {
  std::optional<std::int64_t> begin;
  std::optional<std::int64_t> end;
  int stride = 1;
  bool takes_one = false;
};

bool append_range(Slice& view, const Shape& shape, const Range& range) {
  const int axis = static_cast<int>(view.begin.size());
  if (axis >= shape.rank() || range.stride == 0) return false;
  const bool whole =
      range.begin.value_or(0) == 0 && range.end.value_or(INT_MAX) == INT_MAX && range.stride == 1 && !range.takes_one;
  if (shape.is_dynamic(axis) && !whole) return false;
  const std::int64_t size = shape[axis];
  const std::int64_t stride = range.takes_one ? 1 : range.stride;
  const std::int64_t lowest = range.stride > 0 ? 0 : -1;
  const auto resolve = [&](std::optional<std::int64_t> index, bool at_far_end) {
    if (!index) return lowest + (at_far_end ? size : 0);
    return std::clamp(*index < 0 ? *index + size : *index, lowest, lowest + size);
  };
  const std::int64_t begin = resolve(range.begin, range.stride < 0);
  const std::int64_t end = range.takes_one ? begin + 1 : resolve(range.end, range.stride > 0);
  if (range.takes_one && (begin < 0 || begin >= size)) return false;
  view.begin.push_back(static_cast<int>(begin));
  view.size.push_back(
      static_cast<int>(std::max<std::int64_t>((end - begin + stride - (stride > 0 ? 1 : -1)) / stride, 0)));
  view.stride.push_back(static_cast<int>(stride));
  return true;
}

bool read_strided_slice(Slice& view, const Graph& graph, const Operator& op) {
  const Shape& shape = graph[view.input].shape;
  const auto begin = constant_ints(graph, op.input(1));
  const auto end = constant_ints(graph, op.input(2));
  const auto stride = constant_ints(graph, op.input(3));
  if (!begin || !end || !stride || begin->size() != end->size() || end->size() != stride->size() || end->size() > 31)
    return false;
  const auto masked = [&](std::string_view mask, int entry) { return (op.attributes.integer(mask) >> entry & 1) != 0; };
  const int entries = static_cast<int>(begin->size());
  const auto take_whole_until = [&](int axis) {
    while (std::ssize(view.begin) < axis) append_range(view, shape, {});
  };
  for (int entry = 0; entry < entries; ++entry) {
    if (masked("ellipsis_mask", entry)) {
      int axes_after = 0;
      for (int later = entry + 1; later < entries; ++later) axes_after += masked("new_axis_mask", later) ? 0 : 1;
      take_whole_until(shape.rank() - axes_after);
    } else if (!masked("new_axis_mask", entry)) {
      Range range{.stride = (*stride)[entry], .takes_one = masked("shrink_axis_mask", entry)};
      if (!masked("begin_mask", entry)) range.begin = (*begin)[entry];
      if (!masked("end_mask", entry)) range.end = (*end)[entry];
      if (op.attributes.flag("offset") && range.end) {
        if (range.begin.value_or(-1) < 0) return false;
        *range.end += *range.begin;
      }
      if (!append_range(view, shape, range)) return false;
    }
  }
  take_whole_until(shape.rank());
  return true;
}

}  // namespace

std::optional<Permutation> as_permutation(const Graph& graph, const Operator* op) {
  if (op == nullptr || (op->kind != Kind::Transpose && op->kind != Kind::TosaTranspose)) return std::nullopt;
  auto order = op->kind == Kind::Transpose ? constant_ints(graph, op->input(1)) : op->attributes.integers("perms");
  const int rank = graph[op->input()].shape.rank();
  if (!order || std::ssize(*order) != rank) return std::nullopt;
  for (int& axis : *order) axis += axis < 0 ? rank : 0;
  if (!is_permutation(*order)) return std::nullopt;
  return Permutation{op->input(), op->output(), std::move(*order)};
}

std::optional<Reshape> as_reshape(const Graph& graph, const Operator* op) {
  if (op == nullptr || !has_trait(op->kind, kMemoryOnly)) return std::nullopt;
  return Reshape{op->input(), op->output(), op->input(1) == TensorId::None || constant_ints(graph, op->input(1))};
}

std::optional<std::array<Margin, 2>> Padding::spatial() const {
  if (margins.size() != 4 || margins[0] != Margin{} || margins[3] != Margin{}) return std::nullopt;
  return std::array{margins[1], margins[2]};
}

std::optional<Padding> as_padding(const Graph& graph, const Operator* op) {
  if (op == nullptr || (op->kind != Kind::Pad && op->kind != Kind::PadV2 && op->kind != Kind::TosaPad))
    return std::nullopt;
  const auto cells = constant_ints(graph, op->input(1));
  if (!cells || cells->size() != 2 * graph[op->input()].shape.sizes().size()) return std::nullopt;
  if (std::ranges::any_of(*cells, [](int count) { return count < 0; })) return std::nullopt;
  const Tensor& output = graph[op->output()];
  const auto zero = static_cast<double>(output.is_quantized() ? output.quantization.zero_point() : 0);
  const auto fill = op->input(2) == TensorId::None ? zero : stored_scalar(graph[op->input(2)]);
  if (!fill) return std::nullopt;
  Padding view{op->input(), op->output(), {}, *fill};
  for (std::size_t i = 0; i < cells->size(); i += 2) view.margins.push_back({(*cells)[i], (*cells)[i + 1]});
  return view;
}

std::optional<Slice> as_slice(const Graph& graph, const Operator* op) {
  if (op == nullptr) return std::nullopt;
  Slice view{op->input(), op->output()};
  const bool plain = op->kind == Kind::Slice || op->kind == Kind::TosaSlice;
  const bool read = plain ? read_plain_slice(view, graph, *op)
                          : op->kind == Kind::StridedSlice && read_strided_slice(view, graph, *op);
  return read ? std::optional(std::move(view)) : std::nullopt;
}

std::optional<Concatenation> as_concatenation(const Graph& graph, const Operator* op) {
  if (op == nullptr || (op->kind != Kind::Concatenation && op->kind != Kind::TosaConcat)) return std::nullopt;
  const int rank = graph[op->output()].shape.rank();
  const int axis = op->attributes.integer("axis");
  if (axis < -rank || axis >= rank) return std::nullopt;
  return Concatenation{op->inputs, op->output(), axis < 0 ? axis + rank : axis, fused_activation(*op)};
}

}  // namespace passlens
