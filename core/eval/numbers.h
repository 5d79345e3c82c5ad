#pragma once

#include <cstdint>

#include "eval/budget.h"

// Kernels compute in float, double, int32 or int64 whatever the tensors hold, so that each is compiled only once.
namespace passlens::eval {

/// The stored numbers of a dense value, less `offset`. Borrows the data where it can. Integers that do not fit wrap.
/// Throws Error on reading floats as integers.
template <typename T>
Array<const T> decode(Budget& budget, const Tensor& value, std::int32_t offset = 0);

/// The data of a value of that type. Integers wrap; floats are not turned into integers.
template <typename T>
Constant encode(Budget& budget, Array<const T> numbers, DataType type);

/// The bytes of a value, which are checked to cover its shape.
Array<const std::byte> bytes_of(const Tensor& value);

}  // namespace passlens::eval
