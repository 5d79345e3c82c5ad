#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "ir/graph.h"

// Values for the inputs of a whole graph.
namespace passlens::eval {

/// A way to make up what a file does not say: which indices are valid, and how long a dynamic axis must be.
struct Guess {
  /// The value of every plain integer of 32 bits or more.
  std::optional<int> index{};
  /// The size of every dynamic axis but the first.
  std::optional<int> size{};
};

/// A seeded value for each input, all different, but for those that are given by their number.
std::vector<Tensor> seeded_inputs(const Graph& graph, std::uint64_t seed, const Guess& guess = {},
                                  const std::map<std::size_t, Tensor>& given = {});

/// Calls `attempt` with one guess after another until it does not blame the inputs; else throws its first Error.
void try_guesses(const Graph& graph, const std::function<void(const Guess&)>& attempt);

/// A value in the type, quantisation and shape of an input. Floats, and integers with a quantisation of their own,
/// are taken as real values; other integers as stored numbers. Throws Error if it does not fit.
Tensor fitted(const Tensor& value, const Tensor& input);

}  // namespace passlens::eval
