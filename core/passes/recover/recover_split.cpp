// Slices that cut one axis of a tensor into equal parts   =>   one SPLIT, or an UNPACK if they also drop that axis
#include <algorithm>
#include <map>
#include <utility>

#include "ir/values.h"
#include "passes/never_worse.h"
#include "passes/permute/movement.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// XNNPACK takes any number of plain slices, but no wider SPLIT.
constexpr std::size_t kMostParts = 4;

/// A way to cut a tensor.
struct Cut {
  int axis = 0;
  int length = 0;
  bool drops_axis = false;
  auto operator<=>(const Cut&) const = default;
};

/// The cut of which a slice is one part.
std::optional<Cut> cut_of(const Graph& graph, const Slice& slice) {
  const Shape& shape = graph[slice.input].shape;
  const auto narrowed = std::mismatch(slice.size.begin(), slice.size.end(), shape.sizes().begin()).first;
  const auto axis = static_cast<int>(narrowed - slice.size.begin());
  const Shape part = shape.with(axis, *narrowed);
  if (skips_elements(slice) || slice.size != part.sizes()) return std::nullopt;
  if (shape[axis] % *narrowed != 0 || slice.begin[axis] % *narrowed != 0) return std::nullopt;
  const Ints result = graph[slice.output].shape.signature();
  Ints sizes = part.signature();
  if (result == sizes) return Cut{axis, *narrowed, false};
  sizes.erase(sizes.begin() + axis);
  return *narrowed == 1 && result == sizes ? std::optional(Cut{axis, 1, true}) : std::nullopt;
}

Operator cutter(Edit& edit, const Tensor& source, const Cut& cut, const TensorIds& parts) {
  const std::int64_t count = std::ssize(parts);
  if (cut.drops_axis) {
    return {.kind = Kind::Unpack,
            .inputs = {source.id},
            .outputs = parts,
            .attributes = {{"num", count}, {"axis", std::int64_t{cut.axis}}}};
  }
  Tensor axis = reshaped(make_ints({cut.axis}), {});
  axis.name = source.name + "/axis";
  return {.kind = Kind::Split,
          .inputs = {edit.add(std::move(axis)), source.id},
          .outputs = parts,
          .attributes = {{"num_splits", count}}};
}

void recover(Rewriter& rewriter, const Tensor& source) {
  const Graph& graph = rewriter.graph();
  std::map<Cut, std::map<int, const Operator*>> cuts;
  for (const Use& use : graph.uses(source.id)) {
    const auto movement = use.input == 0 ? as_movement(graph, &graph[use.op]) : std::nullopt;
    if (!movement || !movement->slice) continue;
    if (const auto cut = cut_of(graph, *movement->slice)) cuts[*cut][movement->slice->begin[cut->axis]] = movement->op;
  }
  for (const auto& entry : cuts) {
    const Cut& cut = entry.first;
    if (entry.second.size() < 2) continue;
    const Operator* first = entry.second.begin()->second;
    TensorIds parts;
    for (const auto& [begin, op] : entry.second) {
      parts.push_back(op->output());
      if (graph.precedes(op->id, first->id)) first = op;
    }
    const bool is_whole = std::ssize(parts) * cut.length == source.shape[cut.axis];
    if (rewriter.require(is_whole, *first, "the slices do not cover the axis") &&
        rewriter.require(cut.drops_axis || parts.size() <= kMostParts, *first,
                         "XNNPACK does not take so wide a SPLIT")) {
      rewrite_unless_worse(rewriter, *first, {}, [&](Edit& edit) {
        for (const auto& part : entry.second) {
          if (part.second != first) edit.remove(*part.second);
        }
        edit.replace(*first, cutter(edit, source, cut, parts));
      });
    }
  }
}

void run(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  if (rewriter.format() != Format::Tflite) return;
  for (const Tensor* tensor : graph.tensors()) {
    if (!graph.has(tensor->id) || tensor->data || graph.uses(tensor->id).size() < 2) continue;
    // LiteRT's SPLIT and UNPACK take fewer types than its slices.
    if (tensor->type == DataType::Float32 || tensor->type == DataType::Int32 || tensor->type == DataType::Int16 ||
        tensor->type == DataType::Int8) {
      recover(rewriter, *tensor);
    }
  }
}

const Registration kPass({"recover-split", "Make slices that cut an axis into equal parts one SPLIT or UNPACK", run});

}  // namespace
}  // namespace passlens::passes
