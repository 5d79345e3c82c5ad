#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "eval/elements.h"
#include "eval/scaling.h"
#include "ir/shapes/geometry.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;

/// The input as rows, one for each step of the reduction, that are as long as the output.
template <typename T>
Array<const T> read_rows(const Call& call, std::int32_t offset = 0) {
  const std::vector<bool> reduced = reduced_axes(call);
  Ints order;
  for (const bool wanted : {true, false}) {
    for (int axis = 0; axis < call.shape().rank(); ++axis) {
      if (reduced[axis] == wanted) order.push_back(axis);
    }
  }
  const Array<const T> input = call.read<T>(0, offset);
  call.budget().spend(static_cast<double>(input.size()) * Budget::kElementWork);
  const Array<T> rows = call.make<T>(std::ssize(input));
  gather_strided(rows.data(), input.data(), permuted_walk(call.shape(), order), sizeof(T));
  return rows;
}

template <typename T, typename Combine>
Array<T> fold(const Call& call, T start, Combine combine, std::int32_t offset = 0) {
  const Array<const T> rows = read_rows<T>(call, offset);
  const Array<T> totals = call.make<T>(call.elements());
  std::ranges::fill(totals, start);
  for (std::size_t row = 0; row < rows.size(); row += totals.size()) {
    for (std::size_t index = 0; index < totals.size(); ++index)
      totals[index] = combine(totals[index], rows[row + index]);
  }
  return totals;
}

Integer steps_of(const Call& call) {
  return call.shape().elements() / call.elements();
}

Integer wrapping_sum(Integer a, Integer b) {
  return static_cast<Integer>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

void quantized_sum(Call& call, Integer divisor) {
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output());
  Multiplier factor = quantize_multiplier(double{from.scale} / to.scale);
  const auto divisor_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(divisor))) - 1;
  const int shift = std::min({divisor_bits, 32, 31 + factor.shift});
  factor = {static_cast<std::int32_t>((Integer{factor.value} << shift) / divisor), factor.shift - shift};
  const Array<Integer> totals = fold<Integer>(call, 0, wrapping_sum, from.zero_point);
  for (Integer& total : totals) total = to.store(scaled(total, factor));
  call.write(totals);
}

/// SUM and MEAN.
void sum(Call& call) {
  const Integer divisor = call.kind() == Kind::Mean ? std::max<Integer>(steps_of(call), 1) : 1;
  if (is_scaled(call.input())) return quantized_sum(call, divisor);
  if (is_float(call.input().type)) {
    const Array<float> totals = fold(call, 0.0F, std::plus());
    for (float& total : totals) total /= static_cast<float>(divisor);
    call.write(totals);
  } else {
    const Array<Integer> totals = fold<Integer>(call, 0, wrapping_sum);
    for (Integer& total : totals) total /= divisor;
    call.write(totals);
  }
}

/// LiteRT spreads the output's scale over the steps, so that no partial product overflows.
void quantized_product(Call& call) {
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output());
  const Multiplier factor =
      quantize_multiplier(from.scale / std::pow(double{to.scale}, 1.0 / static_cast<double>(steps_of(call))));
  constexpr Integer kNothingYet = INT64_MIN;
  const auto step = [=](Integer total, Integer x) { return total == kNothingYet ? x : scaled_wide(total * x, factor); };
  const Array<Integer> totals = fold<Integer>(call, kNothingYet, step, from.zero_point);
  for (Integer& total : totals) total = to.store(scaled_wide(total, factor));
  call.write(totals);
}

void product(Call& call) {
  if (is_scaled(call.input())) return quantized_product(call);
  if (is_float(call.input().type)) return call.write(fold(call, 1.0F, std::multiplies()));
  call.write(fold<Integer>(call, 1, [](Integer a, Integer b) { return tosa_scaled(a, b, 0); }));
}

/// The maximum or the minimum, which for booleans are ANY and ALL.
void extreme(Call& call, bool is_maximum) {
  if (is_float(call.input().type)) {
    const bool spreads_nan = call.is_tosa() && call.options().symbol("nan_mode") != "IGNORE";
    const float far = call.is_tosa() ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::max();
    call.write(fold(call, is_maximum ? -far : far, [=](float best, float x) {
      return (is_maximum ? x > best : x < best) || (spreads_nan && std::isnan(x)) ? x : best;
    }));
  } else {
    const IntegerRange range = range_of(call.input().type);
    call.write(fold<Integer>(call, is_maximum ? range.lowest : range.highest,
                             [=](Integer best, Integer x) { return (x > best) == is_maximum ? x : best; }));
  }
}

void maximum(Call& call) {
  extreme(call, true);
}

void minimum(Call& call) {
  extreme(call, false);
}

template <typename T>
void find_extreme(Call& call) {
  const bool is_maximum = call.kind() == Kind::ArgMax || call.kind() == Kind::TosaArgMax;
  const std::vector<bool> reduced = reduced_axes(call);
  const auto [count, step] = walk_of(call.shape())[std::ranges::find(reduced, true) - reduced.begin()];
  if (count == 0) fail("its axis is empty");
  const Array<const T> input = call.read<T>();
  call.budget().spend(static_cast<double>(input.size()) * Budget::kElementWork);
  const auto found = call.make<std::int32_t>(call.elements());
  for (std::int64_t line = 0; line < std::ssize(found); ++line) {
    const T* values = &input[line / step * count * step + line % step];
    T best = values[0];
    found[line] = 0;
    for (std::int32_t index = 1; index < count; ++index) {
      const T x = values[index * step];
      if (is_maximum ? x > best : x < best) {
        best = x;
        found[line] = index;
      }
    }
  }
  call.write(found);
}

void arg_extreme(Call& call) {
  // Floats hold short integers exactly.
  is_float(call.input().type) || bits_of(call.input().type) <= 16 ? find_extreme<float>(call)
                                                                  : find_extreme<Integer>(call);
}

void top_k(Call& call) {
  const Array<const double> input = call.read<double>();
  const Elements elements = read_elements(call);
  const int depth = call.shape()[-1];
  const int count = call.output().shape[-1];
  const MutableElements values = make_elements(call, call.elements());
  const auto indices = call.make<std::int32_t>(call.elements());
  const auto order = call.make<std::int32_t>(depth);
  for (std::int64_t row = 0; row * depth < std::ssize(input); ++row) {
    const auto key = [&](int index) {
      const double value = input[row * depth + index];
      return std::pair(std::isnan(value) ? std::numeric_limits<double>::infinity() : -value, index);
    };
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](int a, int b) { return key(a) < key(b); });
    for (int place = 0; place < count; ++place) {
      indices[row * count + place] = order[place];
      copy_elements(values, row * count + place, elements, row * depth + order[place]);
    }
  }
  write_elements(call, values);
  call.write(indices, 1);
}

template <typename T, typename Add>
void accumulate_along_axis(Call& call, Add add) {
  const auto [count, step] = walk_of(call.shape())[call.shape().resolve(call.integer(1))];
  const bool is_exclusive = call.options().flag("exclusive");
  const bool is_reversed = call.options().flag("reverse");
  const Array<const T> input = call.read<T>();
  const Array<T> sums = call.make<T>(call.elements());
  for (std::int64_t line = 0; line * count < std::ssize(sums); ++line) {
    T total{};
    for (std::int64_t position = 0; position < count; ++position) {
      const std::int64_t at =
          (line / step * count + (is_reversed ? count - 1 - position : position)) * step + line % step;
      const T next = add(total, input[at]);
      sums[at] = is_exclusive ? total : next;
      total = next;
    }
  }
  call.write(sums);
}

void cumulative_sum(Call& call) {
  if (is_scaled(call.input())) call.refuse_types();
  is_float(call.input().type) ? accumulate_along_axis<float>(call, std::plus())
                              : accumulate_along_axis<Integer>(call, wrapping_sum);
}

const Kernels kKernels{
    {Kind::Mean, sum},
    {Kind::Sum, sum},
    {Kind::TosaReduceSum, sum},
    {Kind::ReduceProd, product},
    {Kind::TosaReduceProduct, product},
    {Kind::ReduceMax, maximum},
    {Kind::TosaReduceMax, maximum},
    {Kind::ReduceAny, maximum},
    {Kind::TosaReduceAny, maximum},
    {Kind::ReduceMin, minimum},
    {Kind::TosaReduceMin, minimum},
    {Kind::ReduceAll, minimum},
    {Kind::TosaReduceAll, minimum},
    {Kind::ArgMax, arg_extreme},
    {Kind::ArgMin, arg_extreme},
    {Kind::TosaArgMax, arg_extreme},
    {Kind::TosaArgMin, arg_extreme},
    {Kind::TopKV2, top_k},
    {Kind::Cumsum, cumulative_sum},
};

}  // namespace
}  // namespace passlens::eval
