// Comparisons, selection, and operations on bits.
#include <algorithm>
#include <bit>
#include <compare>

#include "eval/elements.h"
#include "eval/scaling.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;

/// Writes whether the operands are in an order that it `accepts`.
void compare_with(Call& call, bool (*accepts)(std::partial_ordering)) {
  if (is_float(call.input().type)) {
    call.zip<float>([=](float a, float b) { return std::int32_t{accepts(a <=> b)}; });
  } else if (is_scaled(call.input()) && bits_of(call.input().type) == 8) {
    const auto levels_of = [&](std::size_t index) {
      const Scaling scaling = scaling_of(call.input(index));
      return [scaling, factor = quantize_multiplier(scaling.scale)](Integer x) {
        return scaled((x - scaling.zero_point) << 8, factor);
      };
    };
    call.zip<std::int32_t>([=, left = levels_of(0), right = levels_of(1)](Integer a, Integer b) {
      return std::int32_t{accepts(left(a) <=> right(b))};
    });
  } else {
    call.zip<Integer>([=](Integer a, Integer b) { return std::int32_t{accepts(a <=> b)}; });
  }
}

void compare(Call& call) {
  switch (call.kind()) {
    case Kind::Less: return compare_with(call, [](std::partial_ordering order) { return std::is_lt(order); });
    case Kind::LessEqual: return compare_with(call, [](std::partial_ordering order) { return std::is_lteq(order); });
    case Kind::Greater:
    case Kind::TosaGreater: return compare_with(call, [](std::partial_ordering order) { return std::is_gt(order); });
    case Kind::GreaterEqual:
    case Kind::TosaGreaterEqual:
      return compare_with(call, [](std::partial_ordering order) { return std::is_gteq(order); });
    case Kind::NotEqual: return compare_with(call, [](std::partial_ordering order) { return std::is_neq(order); });
    default: return compare_with(call, [](std::partial_ordering order) { return std::is_eq(order); });
  }
}

void choose(Call& call) {
  const Shape& shape = call.output().shape;
  const auto repeated = [&](std::size_t index) {
    MutableElements all = make_elements(call, shape.elements());
    gather_strided(all.at(0), read_elements(call, index).at(0), broadcast_walk(call.shape(index), shape), all.width);
    return all;
  };
  // The older SELECT takes a condition for each index of the first axis.
  const auto conditions =
      call.kind() == Kind::Select ? call.read<std::int32_t>() : call.read_broadcast<std::int32_t>(0);
  const std::int64_t run = shape.elements() / std::ssize(conditions);
  const MutableElements chosen = repeated(1);
  const MutableElements result = repeated(2);
  for (std::int64_t index = 0; index < std::ssize(conditions); ++index) {
    if (conditions[index] != 0) copy_elements(result, index * run, {chosen.bytes, chosen.width}, index * run, run);
  }
  write_elements(call, result);
}

void on_bits(Call& call, Integer (*function)(Integer, Integer)) {
  call.zip<Integer>(function);
}

void bitwise_and(Call& call) {
  on_bits(call, [](Integer a, Integer b) { return a & b; });
}

void bitwise_or(Call& call) {
  on_bits(call, [](Integer a, Integer b) { return a | b; });
}

void bitwise_xor(Call& call) {
  on_bits(call, [](Integer a, Integer b) { return a ^ b; });
}

void logical_not(Call& call) {
  call.map<std::int32_t>([](std::int32_t x) { return std::int32_t{x == 0}; });
}

void shift(Call& call) {
  const Kind kind = call.kind();
  const int bits = bits_of(call.input().type);
  const bool rounds = call.options().flag("round");
  if (bits == 0 || bits > 32) call.refuse_types();
  call.zip<Integer>([=](Integer x, Integer amount) {
    amount = std::clamp<Integer>(amount, 0, bits - 1);
    if (kind == Kind::TosaLogicalLeftShift) return x << amount;
    if (kind == Kind::TosaLogicalRightShift) return (x & ((Integer{1} << bits) - 1)) >> amount;
    return (x >> amount) + (rounds && amount > 0 ? x >> (amount - 1) & 1 : 0);
  });
}

void count_leading_zeros(Call& call) {
  call.map<std::int32_t>([](std::int32_t x) { return std::countl_zero(static_cast<std::uint32_t>(x)); });
}

const Kernels kKernels{
    {Kind::Less, compare},
    {Kind::LessEqual, compare},
    {Kind::Greater, compare},
    {Kind::GreaterEqual, compare},
    {Kind::Equal, compare},
    {Kind::NotEqual, compare},
    {Kind::TosaEqual, compare},
    {Kind::TosaGreater, compare},
    {Kind::TosaGreaterEqual, compare},
    {Kind::Select, choose},
    {Kind::SelectV2, choose},
    {Kind::TosaSelect, choose},
    {Kind::LogicalAnd, bitwise_and},
    {Kind::TosaLogicalAnd, bitwise_and},
    {Kind::TosaBitwiseAnd, bitwise_and},
    {Kind::LogicalOr, bitwise_or},
    {Kind::TosaLogicalOr, bitwise_or},
    {Kind::TosaBitwiseOr, bitwise_or},
    {Kind::BitwiseXor, bitwise_xor},
    {Kind::TosaLogicalXor, bitwise_xor},
    {Kind::TosaBitwiseXor, bitwise_xor},
    {Kind::LogicalNot, logical_not},
    {Kind::TosaLogicalNot, logical_not},
    {Kind::TosaBitwiseNot, [](Call& call) { call.map<std::int32_t>([](std::int32_t x) { return ~x; }); }},
    {Kind::RightShift, shift},
    {Kind::TosaArithmeticRightShift, shift},
    {Kind::TosaLogicalLeftShift, shift},
    {Kind::TosaLogicalRightShift, shift},
    {Kind::TosaClz, count_leading_zeros},
};

}  // namespace
}  // namespace passlens::eval
