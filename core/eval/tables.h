#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "eval/kernel.h"

// Functions of one quantised operand.
namespace passlens::eval {

/// Writes a function of each stored number of the first input. For 8 bits it is called once for each value.
void map_stored(Call& call, const std::function<std::int32_t(std::int32_t)>& function);
/// Writes a real function of a quantised input through a table made as LiteRT makes it: 256 entries for 8 bits,
/// and 513 to interpolate between for 16.
void map_through_table(Call& call, const std::function<float(float)>& function);

/// Entries of 513 for exp(x) on [-10, 0] and for 1 / (1 + x) on [0, 1], in Q0.15, as the int16 softmax uses them.
std::span<const std::int32_t> softmax_exp_table();
std::span<const std::int32_t> softmax_reciprocal_table();
/// Looks up an int16 in 513 entries.
std::int32_t interpolate(std::span<const std::int32_t> table, std::int32_t x);

/// The logistic function and tanh in Q0.15, of x in units of 1 / (3 * 4096).
std::int32_t table_logistic(std::int64_t x);
std::int32_t table_tanh(std::int64_t x);

}  // namespace passlens::eval
