// A cascade runs a chain of jobs a strip of rows at a time, so that the tensors between them are never whole.
#pragma once

#include <cstdint>

#include "npu/schedule.h"

namespace passlens::npu {

/// Puts jobs into cascades of the thinnest strips, where that helps to keep SRAM below `goal`.
void form_cascades(const Program& program, const Target& target, std::int64_t goal, Schedule& schedule);
/// Makes the strips of each cascade as tall as `limit` allows, since thin strips read their weights more often.
void widen_cascades(const Program& program, const Target& target, std::int64_t limit, Schedule& schedule);

}  // namespace passlens::npu
