#pragma once

#include <cstdint>

#include "ir/records.h"

namespace passlens::memory {

/// A count among the FlexBuffer options of a custom operator; 0 if it is absent, damaged or absurd.
std::int64_t custom_count(const Operator& op, const char* name);

}  // namespace passlens::memory
