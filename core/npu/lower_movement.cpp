// Operators that move data: nearly all become copies between parts of buffers.
#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "ir/values.h"
#include "ir/views/layers.h"
#include "ir/views/movement.h"
#include "npu/lowering.h"
#include "npu/operands.h"
#include "npu/weights.h"

namespace passlens::npu {
namespace {

std::size_t resolved(int axis, std::size_t rank) {
  const auto count = static_cast<int>(rank);
  return static_cast<std::size_t>(std::clamp(axis < 0 ? axis + count : axis, 0, std::max(count - 1, 0)));
}

void lower_concatenation(Lowering& lowering, const Operator& op) {
  const Ints sizes = widened(lowering.sizes(op.output()), 1);
  const std::size_t axis = resolved(op.attributes.integer("axis"), sizes.size());
  const Operand output = lowering.result(op);
  std::int64_t offset = 0;
  for (const TensorId id : data_inputs(op)) {
    Ints part = sizes;
    const Ints own = lowering.sizes(id);
    part[axis] = op.kind != Kind::Pack && axis < own.size() ? own[axis] : 1;
    const Box box = box_of(part);
    lowering
        .add(Engine::Copy, {reshaped(lowering.whole(id), box)},
             slice_of(output, box, axis + 1 == sizes.size() ? offset : 0))
        .rescales = !same_encoding(lowering.graph[id], lowering.graph[op.output()]);
    offset += part[axis];
  }
  lowering.finish(op, output);
}

void lower_split(Lowering& lowering, const Operator& op) {
  const TensorId source = data_inputs(op).front();
  const Ints sizes = widened(lowering.sizes(source), 1);
  const Ints named = op.kind == Kind::Unpack
                         ? Ints{op.attributes.integer("axis")}
                         : constant_ints(lowering.graph, op.input(op.kind == Kind::Split ? 0 : 2)).value_or(Ints{});
  const std::size_t axis = resolved(named.empty() ? 0 : named.front(), sizes.size());
  std::int64_t offset = 0;
  for (const TensorId id : op.outputs) {
    Ints part = sizes;
    const Ints own = lowering.sizes(id);
    part[axis] = op.kind != Kind::Unpack && axis < own.size() ? own[axis] : 1;
    const Box box = box_of(part);
    lowering.add(Engine::Copy, {slice_of(lowering.whole(source), box, axis + 1 == sizes.size() ? offset : 0)},
                 reshaped(lowering.whole(id), box));
    offset += part[axis];
  }
}

void lower_slice(Lowering& lowering, const Operator& op) {
  const Operand output = lowering.whole(op.output());
  const auto slice = as_slice(lowering.graph, &op);
  const Shape& stored = lowering.graph[op.output()].shape;
  const bool is_known = slice && !slice->size.empty() && (stored.is_static() || stored[0] == 1);
  const Box box = is_known ? box_of(slice->size) : output.part;
  Operand input = slice_of(lowering.whole(op.input()), box, is_known ? slice->begin.back() : 0);
  input.breaks_bricks |= is_known && slice->stride.size() > 1 && slice->stride[slice->stride.size() - 2] != 1;
  lowering.add(Engine::Copy, {input}, reshaped(output, box));
}

/// Each margin is copied from a constant, or for a mirror from the tensor itself.
void lower_padding(Lowering& lowering, const Operator& op) {
  const Operand input = lowering.whole(op.input());
  const Operand output = lowering.whole(op.output());
  const Ints sizes = lowering.sizes(op.output());
  Ints amounts = constant_ints(lowering.graph, op.input(1)).value_or(Ints{});
  amounts.resize(2 * sizes.size());
  for (std::size_t index = 0; index < amounts.size(); ++index) {
    if (amounts[index] <= 0) continue;
    const std::size_t axis = index / 2;
    Ints margin = sizes;
    margin[axis] = std::min(amounts[index], sizes[axis]);
    const Box box = box_of(margin);
    const std::int64_t first_channel = axis + 1 == sizes.size() && index % 2 == 1 ? sizes[axis] - amounts[index] : 0;
    const bool mirrors = op.kind == Kind::MirrorPad;
    lowering.add(Engine::Copy, {mirrors ? slice_of(input, box, 1) : lowering.constant(box, output.bits)},
                 slice_of(output, box, mirrors ? 1 : first_channel));
  }
  lowering.add(Engine::Copy, {input}, slice_of(output, input.part, amounts.empty() ? 0 : amounts[amounts.size() - 2]));
}

void lower_transpose(Lowering& lowering, const Permutation& permutation) {
  const Ints sizes = lowering.sizes(permutation.input);
  Ints moved;
  for (const int axis : permutation.order)
    if (sizes.at(static_cast<std::size_t>(axis)) > 1) moved.push_back(axis);
  if (std::is_sorted(moved.begin(), moved.end()))
    lowering.alias(permutation.input, permutation.output);
  else
    add_transpose(lowering, lowering.whole(permutation.input), sizes, permutation.order,
                  lowering.whole(permutation.output));
}

/// One job for each axis that grows, run once for each copy along it.
void lower_tile(Lowering& lowering, const Operator& op) {
  const Ints target = lowering.sizes(op.output());
  Ints sizes = widened(lowering.sizes(op.input()), target.size());
  Operand value = lowering.whole(op.input());
  if (sizes == target || sizes.size() != target.size()) return lowering.alias(op.input(), op.output());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] == target[axis]) continue;
    const std::int64_t copies = divide_up(std::max(target[axis], 1), std::max(sizes[axis], 1));
    sizes[axis] = target[axis];
    const Operand grown = sizes == target ? lowering.whole(op.output()) : lowering.temporary(box_of(sizes), value.bits);
    lowering.add(Engine::Copy, {value}, slice_of(grown, value.part, axis + 1 == sizes.size() ? value.part.c : 0))
        .repeats = copies;
    value = grown;
  }
}

/// A COPY with an offset writes one part of a result, whose earlier parts are its second operand.
void lower_copy(Lowering& lowering, const Operator& op) {
  const Operand input = lowering.whole(op.input());
  const Ints offset = op.attributes.integers("offset");
  if (op.input(1) != TensorId::None) lowering.rename(op.input(1), op.output());
  const Operand output = lowering.whole(op.output());
  lowering.add(Engine::Copy, {input},
               offset.empty() ? reshaped(output, input.part) : slice_of(output, input.part, offset.back()));
}

void lower_variable(Lowering& lowering, const Operator& op) {
  if (op.kind == Kind::ReadVariable) {
    const Operand value = lowering.whole(op.output());
    lowering.add(Engine::Copy, {lowering.state(op.input(), value.part, value.bits)}, value);
  } else {
    const Operand value = lowering.whole(op.input(1));
    lowering.add(Engine::Copy, {value}, lowering.state(op.input(), value.part, value.bits)).has_effects = true;
  }
}

/// Doubling with half-pixel centres: a copy with a border, then one 2x2 kernel for each of the four phases.
void add_centred_doubling(Lowering& lowering, const Operand& input, const Operand& output) {
  const Box& box = input.part;
  const Operand bordered = lowering.temporary({box.h + 2, box.w + 2, box.c}, input.bits);
  lowering.add(Engine::Copy, {input}, slice_of(bordered, box, 1));
  for (const Box& edge : {Box{1, box.w, box.c}, Box{box.h + 2, 1, box.c}})
    lowering.add(Engine::Copy, {slice_of(input, edge.clipped_to(box))}, slice_of(bordered, edge)).repeats = 2;
  Job& job = lowering.add(Engine::Depthwise, {slice_of(bordered, {box.h + 1, box.w + 1, box.c})},
                          slice_of(output, {2 * box.h - 1, 2 * box.w - 1, box.c}, 1));
  job.sweep = {2, 2};
  job.repeats = 4;
  job.weights = {uniform_statistics(4 * box.c), 1, false, false};
}

}  // namespace

void add_transpose(Lowering& lowering, const Operand& input, const Ints& sizes, const Ints& order,
                   const Operand& output) {
  Ints shape = widened(sizes, 4);
  const std::size_t rank = shape.size();
  Ints wanted(rank);
  std::iota(wanted.begin(), wanted.end(), 0);
  Ints held = wanted;
  const auto added = static_cast<int>(rank - order.size());
  std::transform(order.begin(), order.end(), wanted.begin() + added, [&](int axis) { return axis + added; });

  const bool is_3d =
      std::equal(held.begin(), held.end() - 3, wanted.begin()) && product(std::span(shape).first(rank - 3)) == 1;
  if (lowering.on_u85() && is_3d) {
    Ints result;
    for (const int axis : wanted) result.push_back(shape[static_cast<std::size_t>(axis)]);
    lowering.add(Engine::Transpose, {reshaped(input, box_of(shape))}, reshaped(output, box_of(result))).turns_rows =
        wanted[rank - 3] != held[rank - 3] && wanted[rank - 1] != held[rank - 2];
    return;
  }
  // Otherwise two axes trade places at a time. Unless they are neighbours or both among the last three, they first
  // have to be brought together, and back afterwards.
  Operand value = input;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const auto other = static_cast<std::size_t>(std::find(held.begin(), held.end(), wanted[axis]) - held.begin());
    if (other == axis) continue;
    const bool is_inner = axis + 3 >= rank;
    const auto view = [&] {
      return is_inner ? box_of(shape)
                      : Box{shape[axis], box_around(shape, other).h / shape[axis] * shape[other],
                            box_around(shape, other).c};
    };
    shape[axis] = std::max(shape[axis], 1);
    shape[other] = std::max(shape[other], 1);
    const Box from = view();
    std::swap(shape[axis], shape[other]);
    std::swap(held[axis], held[other]);
    const Operand to = held == wanted ? reshaped(output, view()) : lowering.temporary(view(), input.bits);
    lowering.add(Engine::Transpose, {reshaped(value, from)}, to).repeats = is_inner || other == axis + 1 ? 1 : 3;
    value = to;
  }
}

void lower_resize(Lowering& lowering, const Operator& op) {
  Operand value = lowering.whole(op.input());
  const Operand output = lowering.whole(op.output());
  if (value.part == output.part) {
    lowering.add(Engine::Copy, {value}, output);
  } else if (lowering.on_u85()) {
    lowering.add(Engine::Resize, {value}, output);
  } else if (value.part.area() == 1) {
    // One pixel is spread by adding it to an image of zeros.
    lowering.add(Engine::Add, {value, lowering.constant(output.part, value.bits)}, output);
  } else if (is_bilinear(op) && op.attributes.flag("half_pixel_centers")) {
    add_centred_doubling(lowering, value, output);
  } else {
    // The input is doubled as it is read, as often as needed, and the last pass averages.
    const Box from = value.part;
    const auto most =
        static_cast<std::uint64_t>(std::max(divide_up(output.part.h, from.h), divide_up(output.part.w, from.w)));
    const auto factor = static_cast<std::int64_t>(std::min<std::uint64_t>(std::bit_ceil(most), 8));
    const auto grown = [&](std::int64_t size, std::int64_t by) { return size > 1 ? size * by : 1; };
    for (std::int64_t done = 2; done <= factor; done *= 2) {
      const Operand next =
          done == factor ? output : lowering.temporary({grown(from.h, done), grown(from.w, done), from.c}, value.bits);
      Job& job = lowering.add(Engine::AveragePool, {value}, next);
      if (done == factor && (is_bilinear(op) || op.attributes.flag("align_corners"))) {
        job.sweep = {from.h > 1 ? factor : 1, from.w > 1 ? factor : 1};
        if (!is_bilinear(op)) job.engine = Engine::Depthwise;
        if (!is_bilinear(op)) job.weights = {uniform_statistics(from.c)};
      }
      job.sweep.upscale = Sweep::Upscale::Repeat;
      value = next;
    }
  }
}

bool lower_movement(Lowering& lowering, const Operator& op) {
  if (has_trait(op.kind, kMemoryOnly)) {
    lowering.alias(op.input(), op.output());
    return true;
  }
  switch (op.kind) {
    case Kind::Concatenation:
    case Kind::Pack:
    case Kind::TosaConcat: lower_concatenation(lowering, op); break;
    case Kind::Split:
    case Kind::SplitV:
    case Kind::Unpack: lower_split(lowering, op); break;
    case Kind::Slice:
    case Kind::StridedSlice:
    case Kind::TosaSlice: lower_slice(lowering, op); break;
    case Kind::Pad:
    case Kind::PadV2:
    case Kind::MirrorPad:
    case Kind::TosaPad: lower_padding(lowering, op); break;
    case Kind::Transpose:
    case Kind::TosaTranspose:
      lower_transpose(lowering, as_permutation(lowering.graph, &op).value_or(Permutation{}));
      break;
    case Kind::Tile:
    case Kind::TosaTile: lower_tile(lowering, op); break;
    case Kind::ResizeBilinear:
    case Kind::ResizeNearestNeighbor:
    case Kind::TosaResize: lower_resize(lowering, op); break;
    case Kind::ReadVariable:
    case Kind::AssignVariable: lower_variable(lowering, op); break;
    case Kind::Copy: lower_copy(lowering, op); break;
    case Kind::VarHandle: break;
    case Kind::Gather:
    case Kind::ScatterNd:
    case Kind::TosaGather:
    case Kind::TosaScatter: lowering.add(Engine::Gather, lowering.operands(op), lowering.whole(op.output())); break;
    default: return false;
  }
  return true;
}

}  // namespace passlens::npu
