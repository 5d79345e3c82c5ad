#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/model.h"

namespace passlens::diff {

enum class Change : std::uint8_t { Unchanged, Changed, Added, Removed };

/// One operator of the union of two graphs. The side on which it is absent is null.
struct Entry {
  const Operator* before = nullptr;
  const Operator* after = nullptr;
  Change change = Change::Unchanged;
  /// A paired operator whose place in the order changed stands twice, once with each side, which keeps the union
  /// acyclic. Each of the two then holds the other's index here, and the change of the pair.
  int moved_to = -1;
};

/// Two graphs as one. It keeps them alive.
struct Comparison {
  std::shared_ptr<const Graph> before;
  std::shared_ptr<const Graph> after;
  /// In an order that agrees with the execution order of both.
  std::vector<Entry> entries;
  /// By slot() of a tensor before: the tensor after that plays its part, or None.
  TensorIds tensor_after;
  /// By slot() of a tensor after: whether it plays the part of one before.
  std::vector<bool> paired_after{};
};

struct Counts {
  int added = 0;
  int removed = 0;
  int changed = 0;
  int unchanged = 0;
};
Counts count_changes(const Comparison& comparison);

/// Two steps of one history, paired by id.
Comparison compare_steps(std::shared_ptr<const Graph> before, std::shared_ptr<const Graph> after);
/// Unrelated graphs, paired by structure.
Comparison compare_graphs(std::shared_ptr<const Graph> before, std::shared_ptr<const Graph> after);
/// Each subgraph with the one of the same index, or with an empty one.
std::vector<Comparison> compare_files(const Model& before, const Model& after);

/// Something that differs between the two sides of an operator.
struct Detail {
  std::string what;
  std::string before;
  std::string after;
};
/// Type, options, operands' names, forms and quantisation, and how far weights differ.
std::vector<Detail> describe_change(const Comparison& comparison, const Entry& entry);

}  // namespace passlens::diff
