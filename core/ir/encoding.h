#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/constant.h"
#include "ir/data_type.h"

// Numbers to and from the little-endian, bit-packed bytes of both formats. Each throws Error on a type that it cannot
// handle, or on too few bytes.
namespace passlens {

std::vector<std::int64_t> decode_integers(DataType type, std::span<const std::byte> bytes, std::int64_t count);
std::vector<float> decode_floats(DataType type, std::span<const std::byte> bytes, std::int64_t count);

/// Saturates to the type's range.
Bytes encode_integers(DataType type, std::span<const std::int64_t> values);
Bytes encode_floats(DataType type, std::span<const float> values);

}  // namespace passlens
