#include "passes/permute/movement.h"

#include <algorithm>

#include "ir/values.h"

namespace passlens::passes {
namespace {

constexpr std::size_t kLongestChain = 8;

/// A GATHER of one constant index.
std::optional<Slice> gather_as_slice(const Graph& graph, const Operator& op) {
  if (op.kind != Kind::Gather || op.attributes.integer("batch_dims") != 0) return std::nullopt;
  if (graph[op.input(1)].shape.elements() != 1) return std::nullopt;
  const auto index = constant_ints(graph, op.input(1));
  const Shape& shape = graph[op.input()].shape;
  const int axis = shape.resolve(op.attributes.integer("axis"));
  if (!index || shape.is_dynamic(axis) || index->front() < 0 || index->front() >= shape[axis]) return std::nullopt;
  Slice slice{op.input(), op.output(), Ints(shape.sizes().size()), shape.sizes(), Ints(shape.sizes().size(), 1)};
  slice.begin[axis] = index->front();
  slice.size[axis] = 1;
  return slice;
}

bool is_reshape(const Graph& graph, const Operator& op) {
  if (const auto reshape = as_reshape(graph, &op)) return reshape->is_fixed;
  return (op.kind == Kind::Pack || op.kind == Kind::Unpack) && op.inputs.size() == 1 && op.outputs.size() == 1;
}

/// Narrows one axis, and returns how far its first element moves.
std::optional<std::int64_t> slice_axis(Runs& runs, std::int64_t begin, std::int64_t count, std::int64_t step) {
  if (count > 1 && runs.size() != 1) return std::nullopt;
  std::int64_t offset = 0;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    offset += begin % run->count * run->stride;
    begin /= run->count;
  }
  runs = count == 1 ? Runs{} : Runs{{count, runs[0].stride * step}};
  return offset;
}

bool follow(const Graph& graph, const Movement& movement, Trace& trace) {
  if (!movement.only_reshapes()) {
    auto axes = runs_by_axis(trace.runs, trace.result);
    if (!axes) return false;
    const Shape& shape = graph[movement.input].shape;
    trace.runs.clear();
    for (const int axis : movement.slice ? identity_order(shape.rank()) : movement.order) {
      Runs& runs = (*axes)[axis];
      if (const auto& slice = movement.slice; slice && slice->size[axis] != shape[axis]) {
        const auto offset = slice_axis(runs, slice->begin[axis], slice->size[axis], slice->stride[axis]);
        if (!offset) return false;
        trace.offset += *offset;
      }
      trace.runs.insert(trace.runs.end(), runs.begin(), runs.end());
    }
    trace.runs = simplified(trace.runs);
  }
  std::int64_t elements = 1;
  for (const Run& run : trace.runs) elements *= run.count;
  const auto sizes = sizes_of(graph[movement.output].shape, elements);
  if (sizes) trace.result = *sizes;
  return sizes.has_value();
}

}  // namespace

std::optional<Movement> as_movement(const Graph& graph, const Operator* op) {
  if (op == nullptr || !has_trait(op->kind, kMovesData) || op->inputs.empty() || op->outputs.empty()) {
    return std::nullopt;
  }
  Movement movement{op, op->input(), op->output()};
  const Tensor& input = graph[movement.input];
  const Tensor& output = graph[movement.output];
  if (!same_encoding(input, output) || input.is_variable || input.quantization.is_per_channel() ||
      bits_of(input.type) == 0 || output.shape.elements() == 0) {
    return std::nullopt;
  }
  if (is_reshape(graph, *op)) return movement;
  if (const auto transpose = as_permutation(graph, op)) {
    movement.order = transpose->order;
    return movement;
  }
  auto slice = op->kind == Kind::Gather ? gather_as_slice(graph, *op) : as_slice(graph, op);
  if (!slice || std::any_of(slice->stride.begin(), slice->stride.end(), [](int step) { return step < 0; })) {
    return std::nullopt;
  }
  slice->stride.resize(slice->size.size(), 1);
  if (slice->size != input.shape.sizes()) movement.slice = slice;
  return movement;
}

bool skips_elements(const Slice& slice) {
  return std::any_of(slice.stride.begin(), slice.stride.end(), [](int step) { return step != 1; });
}

bool is_only_moved(const Rewriter& rewriter, TensorId tensor, const std::function<bool(const Movement&)>& test) {
  constexpr std::size_t kMostReaders = 16;
  const Graph& graph = rewriter.graph();
  const std::span<const Use> uses = graph.uses(tensor);
  return !rewriter.is_visible(tensor) && uses.size() <= kMostReaders &&
         std::all_of(uses.begin(), uses.end(), [&](const Use& use) {
           const auto reader = as_movement(graph, &graph[use.op]);
           return reader && use.input == 0 && test(*reader);
         });
}

std::vector<Movement> movements_before(const Graph& graph, TensorId tensor) {
  std::vector<Movement> chain;
  while (chain.size() < kLongestChain) {
    const auto movement = as_movement(graph, graph.producer(tensor));
    if (!movement) break;
    chain.insert(chain.begin(), *movement);
    tensor = movement->input;
  }
  return chain;
}

std::size_t private_tail(const Rewriter& rewriter, const std::vector<Movement>& chain) {
  if (chain.empty()) return 0;
  std::size_t first = chain.size() - 1;
  while (first > 0 && rewriter.is_private(chain[first].input, *chain[first].op)) --first;
  return chain.size() - first;
}

Runs simplified(const Runs& runs) {
  Runs joined;
  for (const Run& run : runs) {
    if (run.count == 1) continue;
    if (!joined.empty() && joined.back().stride == run.count * run.stride) {
      joined.back() = {joined.back().count * run.count, run.stride};
    } else {
      joined.push_back(run);
    }
  }
  return joined;
}

Runs by_falling_stride(Runs runs) {
  std::stable_sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.stride > b.stride; });
  return runs;
}

std::optional<std::vector<Runs>> runs_by_axis(const Runs& runs, const Sizes& sizes) {
  std::vector<Runs> axes(sizes.size());
  Runs left = runs;
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    for (std::int64_t missing = sizes[axis]; missing > 1;) {
      if (left.empty()) return std::nullopt;
      Run& run = left.back();
      const std::int64_t count = std::min(missing, run.count);
      if (missing % count != 0 || run.count % count != 0) return std::nullopt;
      axes[axis].insert(axes[axis].begin(), {count, run.stride});
      missing /= count;
      run = {run.count / count, run.stride * count};
      if (run.count == 1) left.pop_back();
    }
  }
  return axes;
}

double slowness_of(const Runs& transpose, DataType type) {
  constexpr double kTileBits = 256;
  if (transpose.empty() || transpose.back().stride == 1) return 1;
  const auto read = std::find_if(transpose.begin(), transpose.end(), [](const Run& run) { return run.stride == 1; });
  const auto waste = [&](const Run& run) {
    return std::max(1.0, kTileBits / std::max(bits_of(type), 1) / static_cast<double>(run.count));
  };
  return waste(transpose.back()) * (read == transpose.end() ? 1 : waste(*read));
}

double slowness_of(const Shape& input, const Ints& order, DataType type) {
  const Sizes sizes = sizes_of(input).value_or(Sizes(input.sizes().begin(), input.sizes().end()));
  const Sizes strides = strides_for(sizes);
  Runs runs;
  for (const int axis : order) runs.push_back({std::max<std::int64_t>(sizes[axis], 1), strides[axis]});
  return slowness_of(simplified(runs), type);
}

std::optional<Trace> trace(const Graph& graph, std::span<const Movement> chain) {
  const auto sizes = sizes_of(graph[chain.front().input].shape);
  if (!sizes) return std::nullopt;
  Trace traced{*sizes, *sizes, 0, simplified({{product_of(*sizes), 1}})};
  for (const Movement& movement : chain) {
    traced.read.push_back(product_of(traced.result));
    if (!follow(graph, movement, traced)) return std::nullopt;
  }
  return traced;
}

}  // namespace passlens::passes
