#include "passes/permute/route.h"

#include <algorithm>

namespace passlens::passes {
namespace {

/// A run that stays within one axis of the source, with its stride counted along that axis.
struct Piece {
  int axis = 0;
  Run run;
};

std::optional<std::vector<Piece>> cut_at_axes(const Runs& runs, const Sizes& sizes) {
  const Sizes strides = strides_for(sizes);
  std::vector<Piece> pieces;
  for (Run run : runs) {
    const auto outermost = std::ssize(pieces);
    for (int axis = static_cast<int>(sizes.size()) - 1; axis >= 0 && run.count > 1; --axis) {
      if (run.stride >= strides[axis] * sizes[axis]) continue;
      if (run.stride % strides[axis] != 0) return std::nullopt;
      const std::int64_t step = run.stride / strides[axis];
      const bool fits = (run.count - 1) * step < sizes[axis];
      const std::int64_t count = fits ? run.count : sizes[axis] / step;
      if (run.count % count != 0 || (!fits && sizes[axis] % step != 0)) return std::nullopt;
      pieces.insert(pieces.begin() + outermost, {axis, {count, step}});
      run = {run.count / count, run.stride * count};
    }
    if (run.count > 1) return std::nullopt;
  }
  return pieces;
}

/// The slice of the source that holds just the traced elements. The trace then starts from that slice.
std::optional<Slice> take_slice(Trace& trace, const Shape& source) {
  const auto pieces = cut_at_axes(trace.runs, trace.source);
  if (!pieces) return std::nullopt;
  const Sizes strides = strides_for(trace.source);
  Slice slice;
  for (int axis = 0; axis < source.rank(); ++axis) {
    Runs runs;
    for (const Piece& piece : *pieces) {
      if (piece.axis == axis) runs.push_back(piece.run);
    }
    runs = simplified(by_falling_stride(runs));
    const Run run = runs.empty() ? Run{} : runs[0];
    const std::int64_t size = trace.source[axis];
    const std::int64_t begin = trace.offset / strides[axis] % size;
    if (runs.size() > 1 || begin + (run.count - 1) * run.stride >= size) return std::nullopt;
    if (source.is_dynamic(axis) && run.count != size) return std::nullopt;
    slice.begin.push_back(static_cast<int>(begin));
    slice.size.push_back(run.count == size ? source[axis] : static_cast<int>(run.count));
    slice.stride.push_back(static_cast<int>(run.stride));
    trace.source[axis] = run.count;
  }
  const Sizes sliced_strides = strides_for(trace.source);
  trace.runs.clear();
  for (const auto& [axis, run] : *pieces) {
    trace.runs.push_back({run.count, run.stride / slice.stride[axis] * sliced_strides[axis]});
  }
  trace.runs = simplified(trace.runs);
  return slice;
}

/// A transpose of the source as it is shaped. Its unit axes go where the result has them, if that saves a reshape.
bool transpose_source(const Trace& trace, Route& route) {
  const auto pieces = cut_at_axes(trace.runs, trace.source);
  Ints units;
  for (std::size_t axis = 0; axis < trace.source.size(); ++axis) {
    if (trace.source[axis] == 1) units.push_back(static_cast<int>(axis));
  }
  if (!pieces || pieces->size() + units.size() != trace.source.size()) return false;
  auto piece = pieces->begin();
  auto unit = units.begin();
  Sizes sizes;
  for (std::size_t axis = 0; axis < trace.source.size(); ++axis) {
    const bool wants_unit = axis < trace.result.size() && trace.result[axis] == 1;
    const bool takes_unit = piece == pieces->end() || (wants_unit && unit != units.end());
    route.order.push_back(takes_unit ? *unit++ : (piece++)->axis);
    sizes.push_back(trace.source[route.order.back()]);
  }
  route.reshapes_after = sizes != trace.result;
  return true;
}

/// A reshape to one axis for each run, and a transpose of that.
void transpose_runs(const Runs& runs, Route& route) {
  Ints stored = identity_order(static_cast<int>(runs.size()));
  std::stable_sort(stored.begin(), stored.end(), [&](int a, int b) { return runs[a].stride > runs[b].stride; });
  Sizes sizes;
  for (const int index : stored) sizes.push_back(runs[index].count);
  route.reshape_before = sizes;
  route.order = inverse(stored);
}

/// The same with the axes of the result, so that no reshape need follow.
bool transpose_to_result(const Trace& trace, Route& route) {
  const auto axes = runs_by_axis(trace.runs, trace.result);
  if (!axes) return false;
  Runs runs;
  for (const Runs& axis : *axes) {
    if (axis.size() > 1) return false;
    runs.push_back(axis.empty() ? Run{1, product_of(trace.result)} : axis[0]);
  }
  transpose_runs(runs, route);
  return true;
}

}  // namespace

int Route::operators() const {
  return (slice ? 1 : 0) + (reshape_before ? 1 : 0) + (order.empty() ? 0 : 1) + (reshapes_after ? 1 : 0);
}

std::optional<Route> route_for(const Trace& trace, const Shape& source) {
  Route route;
  Trace rest = trace;
  if (product_of(trace.result) < product_of(trace.source)) {
    route.slice = take_slice(rest, source);
    if (!route.slice) return std::nullopt;
  }
  route.runs = rest.runs;
  if (rest.runs.size() <= 1) {
    route.reshapes_after = rest.source != rest.result;
  } else if (!transpose_source(rest, route) && !transpose_to_result(rest, route)) {
    transpose_runs(rest.runs, route);
    route.reshapes_after = true;
  }
  return route;
}

void take_route(Edit& edit, const Route& route, TensorId source, const Operator& last) {
  const Shape& result = edit.graph()[last.output()].shape;
  int left = route.operators();
  if (left == 0) edit.forward(last.output(), source);
  const auto step = [&](auto view) {
    view.input = source;
    if (--left > 0) {
      source = edit.emit(view);
    } else {
      view.output = last.output();
      edit.replace(last, operator_for(edit, view));
    }
  };
  if (route.slice) step(*route.slice);
  if (route.reshape_before) step(ReshapeTo{.shape = shape_of(*route.reshape_before, result)});
  if (!route.order.empty()) step(Permutation{.order = route.order});
  if (route.reshapes_after) step(ReshapeTo{.shape = result});
}

}  // namespace passlens::passes
