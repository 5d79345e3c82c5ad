#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "diagram/geometry.h"
#include "diff/comparison.h"

// What a diagram shows: cards and the edges between them. The geometry in these records is filled in by build_scene().
namespace passlens::diagram {

using diff::Change;

/// Which graph of a comparison an id belongs to. A diagram of one graph has it on both sides.
enum class Side : std::uint8_t { Before, After };
/// All three are drawn on the same coordinates.
enum class View : std::uint8_t { Before, Diff, After };

constexpr bool is_shown(Change change, View view) {
  return !(change == Change::Added && view == View::Before) && !(change == Change::Removed && view == View::After);
}

template <typename Id>
struct Reference {
  Side side = Side::After;
  Id id = Id::None;
  bool operator==(const Reference&) const = default;
};
using OperatorRef = Reference<OperatorId>;
using TensorRef = Reference<TensorId>;

/// One thing's id on each side; None where it is absent.
template <typename Id>
struct Paired {
  Id before = Id::None;
  Id after = Id::None;

  Id& on(Side side) { return side == Side::Before ? before : after; }
  Id on(Side side) const { return side == Side::Before ? before : after; }
  bool exists() const { return before != Id::None || after != Id::None; }
  /// The side that the view shows, or else the one that exists.
  Reference<Id> in(View view) const {
    const bool earlier = after == Id::None || (view == View::Before && before != Id::None);
    return earlier ? Reference<Id>{Side::Before, before} : Reference<Id>{Side::After, after};
  }
};

/// A constant, an option worth seeing, or the fused activation.
struct Row {
  std::string name;
  std::string value;
  Paired<TensorId> tensor{};
  Change change = Change::Unchanged;
  bool is_footer = false;
};

/// Where a result leaves a card.
struct Port {
  /// Whether the label is drawn, and whether it then speaks for all ports of the card.
  enum class Caption : std::uint8_t { None, Own, ForAll };

  Paired<TensorId> tensor{};
  /// Shape and element type.
  std::string label{};
  /// The label before, if it differs.
  std::string old_label{};
  Rect label_box{};
  Caption caption = Caption::None;
  /// A result that leaves only through a stub that it shares takes no room on the card.
  bool idle = false;
};

enum class Role : std::uint8_t {
  Operator,
  Input,
  Output,
  /// A collapsed block, or a folded run of unchanged operators.
  Block,
  /// One end of edges that are not drawn in full.
  Stub,
};

struct Card {
  Role role = Role::Operator;
  Change change = Change::Unchanged;
  /// One of the two places of an operator that moved in the order: Removed is the old place, Added the new.
  bool moved = false;
  Category category = Category::Custom;
  Paired<OperatorId> op{};
  /// If it moved: the operator on the other side, whose card is the other place.
  OperatorRef twin{};
  /// For an input, an output or a stub.
  Paired<TensorId> tensor{};
  Rect box{};
  std::string title{};
  /// The title before, if it differs.
  std::string old_title{};
  /// Small text beside the title, such as "#12".
  std::string tag{};
  std::vector<Row> rows{};
  std::vector<Port> ports{};
  /// For a block: what SceneOptions::toggle() takes.
  std::string key{};
  /// Operators that have no card but this: a block's, or those that only unpack its weights.
  std::vector<OperatorRef> members{};
  /// For a stub: the cards at the other ends.
  std::vector<int> far_cards{};
};

struct Edge {
  int from = 0;
  int from_port = 0;
  int to = 0;
  int to_port = 0;
  /// Unchanged, Added or Removed.
  Change change = Change::Unchanged;
  Paired<TensorId> tensor{};
  Route route{};
  /// How many of the first points lie on another edge of the same tensor, which draws that stretch for both.
  int shared_points = 0;
};

/// Cards are in an order that agrees with the execution order.
struct Content {
  std::vector<Card> cards;
  std::vector<Edge> edges;
};

/// The union of two graphs.
Content content_of(const diff::Comparison& comparison);
Content content_of(const Graph& graph);

}  // namespace passlens::diagram
