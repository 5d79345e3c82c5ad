#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "eval/evaluator.h"

// Whether two models compute the same.
namespace passlens::eval {

struct AgreementOptions {
  std::uint64_t seed = 0;
  /// Consecutive calls, so that state takes part.
  int runs = 6;
  /// The difference allowed, as a share of an output's largest magnitude. Without it, integers must be equal and
  /// floats within kRounding.
  std::optional<double> tolerance{};
  /// How errors name the two models.
  std::string first_name = "the first model";
  std::string second_name = "the second model";
};
constexpr double kRounding = 1e-4;

/// How far one tensor is from its counterpart.
struct Gap {
  std::string tensor;
  Difference difference{};
  /// The figures count steps of stored integers, rather than real values.
  bool in_steps = false;
  bool is_allowed = true;
};

struct Agreement {
  /// Why the models cannot be called alike; the rest is then empty.
  std::string mismatch{};
  /// The worst over all runs.
  std::vector<Gap> outputs{};
  /// If an output differs: the first tensor that does, and the label of its operator in the first model.
  std::optional<Gap> parting{};
  std::string parting_operator{};

  bool holds() const;
};

/// Runs the main graphs, and the other graphs that signatures name, on the same seeded inputs. Inputs and outputs
/// pair by position, and meet as real values where their quantisation differs.
Agreement measure_agreement(const Model& first, const Model& second, const AgreementOptions& options = {});

}  // namespace passlens::eval
