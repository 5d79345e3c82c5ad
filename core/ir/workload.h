#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "ir/model.h"

namespace passlens {

/// What an operator, a graph or a model costs on any target.
struct Workload {
  std::int64_t macs = 0;
  /// Elements and stored bytes of constant operands, through any DEQUANTIZE or DENSIFY. Totals count a buffer once.
  std::int64_t parameters = 0;
  std::int64_t weight_bytes = 0;
  std::int64_t output_bytes = 0;
};

std::int64_t macs_of(const Graph& graph, const Operator& op);
Workload workload_of(const Graph& graph, const Operator& op);
Workload workload_of(const Graph& graph);
Workload workload_of(const Model& model);

/// How many operators there are of each type name.
std::map<std::string, int> count_types(const Graph& graph);

}  // namespace passlens
