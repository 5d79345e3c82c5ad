// The NPU's operations on stored integers. Those on two operands scale down by the option `shift`, add the option
// `offset`, saturate to the output's type, and look the result up if they have a table as their third operand.
#include <algorithm>
#include <bit>
#include <numeric>

#include "eval/fixed_point.h"
#include "eval/tables.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;

/// round(x / 2^bits), with halves going up.
Integer shifted_right(Integer x, Integer bits) {
  bits = std::clamp<Integer>(bits, 0, 62);
  return bits == 0 ? x : ((x >> (bits - 1)) + 1) >> 1;
}

/// The output stage rounds twice for a shift past 31, as TFLite does.
Integer scaled_down(Integer x, int shift) {
  return rounding_shift(shifted_right(x, std::min(shift, 31)), shift - 31);
}

/// A table has 513 entries to interpolate between, or one for each of -255 to 0.
std::int32_t looked_up(std::span<const std::int32_t> table, std::int32_t x) {
  if (table.size() == 513) return interpolate(table, x);
  if (table.size() != 256) fail("its table has {} entries", table.size());
  return table[std::clamp(x, -255, 0) + 255];
}

void binary(Call& call, Integer (*function)(Integer, Integer)) {
  const int shift = call.options().integer("shift");
  const int offset = call.options().integer("offset");
  const IntegerRange range = range_of(call.output().type);
  const Array<const std::int32_t> table = call.find(2) ? call.read<std::int32_t>(2) : Array<const std::int32_t>();
  call.zip<std::int32_t>([&](std::int32_t a, std::int32_t b) {
    const std::int32_t result = saturated(scaled_down(function(a, b), shift) + offset, range);
    return table.empty() ? result : looked_up(table, result);
  });
}

void reduce_depth(Call& call) {
  const Array<const std::int32_t> values = call.read<std::int32_t>();
  const Array<std::int32_t> results = call.make<std::int32_t>(call.elements());
  const std::size_t depth = values.size() / results.size();
  if (depth == 0) fail("its rows are empty");
  for (std::size_t index = 0; index < results.size(); ++index) {
    const auto row = values.subspan(index * depth, depth);
    results[index] = call.kind() == Kind::NpuReduceMax
                         ? *std::max_element(row.begin(), row.end())
                         : saturated(std::accumulate(row.begin(), row.end(), Integer{0}), kInt32Range);
  }
  call.write(results);
}

void count_leading_zeros(Call& call) {
  call.map<std::int32_t>([](std::int32_t x) { return std::countl_zero(static_cast<std::uint32_t>(x)); });
}

const Kernels kKernels{
    {Kind::NpuAdd, [](Call& call) { binary(call, [](Integer a, Integer b) { return a + b; }); }},
    {Kind::NpuSub, [](Call& call) { binary(call, [](Integer a, Integer b) { return a - b; }); }},
    {Kind::NpuMul, [](Call& call) { binary(call, [](Integer a, Integer b) { return a * b; }); }},
    {Kind::NpuShiftLeft, [](Call& call) { binary(call, [](Integer a, Integer b) { return a << (b & 31); }); }},
    {Kind::NpuShiftRight, [](Call& call) { binary(call, shifted_right); }},
    {Kind::NpuReduceMax, reduce_depth},
    {Kind::NpuReduceSum, reduce_depth},
    {Kind::NpuClz, count_leading_zeros},
};

}  // namespace
}  // namespace passlens::eval
