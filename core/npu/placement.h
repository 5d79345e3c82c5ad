#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/graph.h"
#include "npu/target.h"

namespace passlens::npu {

enum class Unit : std::uint8_t {
  Npu,
  Cpu,
  /// It stops the compilation: Vela has no CPU fallback for TOSA, nor for a few types in a .tflite.
  Unsupported,
};

/// "npu", "cpu" or "unsupported".
std::string_view unit_name(Unit unit);

/// Where an operator runs and, if not on the NPU, why.
struct Placement {
  Unit unit = Unit::Npu;
  /// What the NPU needs, such as "strides must be at most 3".
  std::string_view rule{};
  /// What the operator has instead, such as "the stride is 4x4".
  std::string value{};
  /// The pass that mends such operators, if there is one.
  std::string_view fix{};

  bool on_npu() const { return unit == Unit::Npu; }
  /// The rule and the value in one sentence; empty on the NPU.
  std::string reason() const;
};

/// Cheap, and independent of every operator but the neighbours.
Placement place(const Graph& graph, const Operator& op, const Target& target);

}  // namespace passlens::npu
