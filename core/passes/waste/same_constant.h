#pragma once

#include <cstdint>

#include "ir/records.h"

namespace passlens::passes {

/// Whether a tensor is a constant that is wholly described by its own record.
bool is_plain_constant(const Tensor& tensor);
/// Whether two plain constants hold the same bytes in the same form.
bool is_same_constant(const Tensor& a, const Tensor& b);
/// Equal for the same constants. It reads only a few of the bytes.
std::uint64_t fingerprint(const Tensor& constant);

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value);

}  // namespace passlens::passes
