#pragma once

#include <array>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/progress.h"
#include "diagram/content.h"
#include "diagram/layout/layout.h"
#include "diagram/spatial_index.h"
#include "diagram/text_metrics.h"

namespace passlens::diagram {

struct SceneOptions {
  Direction direction = Direction::TopDown;
  /// Keys from find_blocks() on the graph, or on the graph after. Unknown keys are ignored.
  std::set<std::string> collapsed{};
  /// Frames repetitions and outermost scopes too, and not only the groups that passes made.
  bool outline_blocks = false;
  /// In a comparison, turns each run of operators that is not next to a change into one card.
  bool fold_unchanged = false;
  /// Keys of such runs that have been opened.
  std::set<std::string> unfolded{};
  /// If not empty, only these are drawn, with the tensors that enter and leave them as inputs and outputs.
  std::vector<OperatorRef> only{};

  /// Opens or closes whatever has this Card::key or Frame::key.
  void toggle(const std::string& key);
  bool operator==(const SceneOptions&) const = default;
};

/// An outline around the cards of a block that is open.
struct Frame {
  std::string key;
  std::string title;
  Change change = Change::Unchanged;
  Rect box{};
  Rect title_box{};
};

/// Everything that a drawing shows, and where. It is immutable once built, and feeds every output.
struct Scene : Content {
  /// A scene of one graph has it on both sides.
  std::shared_ptr<const Graph> before;
  std::shared_ptr<const Graph> after;
  /// Whether anything differs between the two.
  bool has_changes = false;
  bool has_moves = false;
  Direction direction = Direction::TopDown;
  std::vector<Frame> frames;
  /// The edges that stubs stand for. They have no route.
  std::vector<Edge> far_edges;
  /// With a margin.
  Rect bounds{};
  /// Cards with their labels, and edges.
  SpatialIndex card_index;
  SpatialIndex edge_index;
  LayoutStatistics statistics;
  /// For each side, by slot().
  std::array<std::vector<int>, 2> operator_cards;

  const Graph& graph(Side side) const { return side == Side::Before ? *before : *after; }
  /// The card that shows or holds an operator, or -1.
  int card_of(OperatorRef op) const;
  /// The card that a tensor comes from; for a constant, the first that has it as a row; or -1.
  int card_of(TensorRef tensor) const;
};

using ScenePointer = std::shared_ptr<const Scene>;

// Both may run on any thread, and throw Cancelled. Pieces of layout are cached from call to call.
// views/canvas/fonts.h has the metrics.

ScenePointer build_scene(std::shared_ptr<const Graph> graph, const TextMetrics& metrics,
                         const SceneOptions& options = {}, const Progress& progress = {});
ScenePointer build_scene(const diff::Comparison& comparison, const TextMetrics& metrics,
                         const SceneOptions& options = {}, const Progress& progress = {});

}  // namespace passlens::diagram
