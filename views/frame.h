#pragma once

#include <memory>
#include <optional>

#include "diff/comparison.h"
#include "rewrite/history.h"
#include "views/item.h"

namespace passlens::views {

/// What is on show: one subgraph of a step beside the step before it, or of two files.
struct Frame {
  Snapshot before;
  Snapshot after;
  int subgraph = 0;
  /// Null when comparing files.
  std::shared_ptr<const Step> step;
  /// Whether the sides are different files, whose ids are unrelated.
  bool of_files = false;
  /// Null if both sides are the same graph.
  std::shared_ptr<const diff::Comparison> comparison;

  explicit operator bool() const { return after != nullptr; }
  const Snapshot& model(Side side) const { return side == Side::Before ? before : after; }
  /// An empty graph where that side lacks the subgraph.
  std::shared_ptr<const Graph> graph(Side side) const;
  int graph_count() const;

  /// The item as this frame has it, on the other side if need be; nothing if it is on neither.
  std::optional<Item> find(Item item) const;
  /// The same operator or tensor on the given side, if it is there.
  std::optional<Item> on_side(const Item& item, Side side) const;
  /// Null without a comparison.
  const diff::Entry* entry_of(const Item& item) const;
};

}  // namespace passlens::views
