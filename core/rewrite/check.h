#pragma once

#include <string_view>

#include "rewrite/history.h"

namespace passlens {

constexpr std::string_view kNeverVaries = "the result never varies with the test inputs";

/// How far new results may be from old ones.
struct Tolerance {
  /// Stored steps of an integer.
  double steps = 0;
  /// For float32, a share of the largest magnitude in the result. Narrower floats get more.
  double share = 0;
  /// Whether floats inside may have moved: a quantised result then gets that share of its type's range, and a label
  /// or an index may be any.
  bool moves_integers = false;
};

struct CheckOptions {
  Tolerance tolerance;
  int subgraph = 0;
  /// Whether a difference is also allowed if the old model moves as far when its inputs' last bits are disturbed.
  bool allows_for_sensitivity = false;
  Progress progress{};
};

/// Runs one subgraph of both models on seeded inputs, several times so that state shows, and compares their outputs.
/// If `after` has a memory plan, it must also hold every value for as long as it is read.
Verdict check_equivalence(const Model& before, const Model& after, const CheckOptions& options);

}  // namespace passlens
