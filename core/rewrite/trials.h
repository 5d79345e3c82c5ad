#pragma once

#include <vector>

#include "ir/graph.h"

namespace passlens {

/// How to make one set of inputs for a check.
struct Trial {
  std::uint64_t seed = 0;
  /// Sizes for a dynamic first axis and for other dynamic axes; 0 keeps the stored one.
  int batch = 0;
  int other_size = 0;
  /// If not negative, 8-bit inputs count upward from this level.
  int first_level = -1;
};

/// Fewer for a costly graph. Dynamic axes get two sizes, and small 8-bit elementwise graphs every level.
/// `inputs` are the forms that both sides of the check accept.
std::vector<Trial> plan_trials(const Graph& graph, const std::vector<Tensor>& inputs);
std::vector<Tensor> make_inputs(const std::vector<Tensor>& inputs, const Trial& trial);
/// The same values, with the last bits of float32 ones disturbed.
std::vector<Tensor> disturbed(std::vector<Tensor> values);

}  // namespace passlens
