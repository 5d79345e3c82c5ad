#pragma once

#include <QString>
#include <span>
#include <string>
#include <vector>

#include "diagram/scene.h"
#include "views/canvas/items.h"

// What lies at a point of a scene, and next to a card.
namespace passlens::views {

/// Indices into the scene, or -1.
struct Hit {
  int card = -1;
  int edge = -1;
  int frame = -1;
  bool on_frame_title = false;
  /// The tensor of an edge, a label or a row.
  diagram::Paired<TensorId> tensor{};

  bool is_item() const { return card >= 0 || tensor.exists(); }
};

/// A scene as one view shows it.
class Picker {
 public:
  Picker(const diagram::Scene& scene, diagram::View view) : scene_(scene), view_(view) {}

  bool shows(int card) const { return card >= 0 && is_shown(scene_.cards[card].change, view_); }
  /// An edge counts within `tolerance` of the point.
  Hit at(diagram::Point point, double tolerance) const;
  /// Those that meet the area, in the scene's order.
  std::vector<int> cards_in(const diagram::Rect& area) const;
  /// Rich text, in which names from the model are escaped; empty for nothing.
  QString tooltip(const Hit& hit) const;
  std::string block_key(const Hit& hit) const;

  /// A card's operator, a block's operators, or the tensor of an input, output or stub.
  void add_items(int card, Items& items) const;
  Items items_of(std::span<const int> cards) const;
  /// The card's results, then its operands.
  std::vector<diagram::TensorRef> tensors_of(int card) const;

  /// Each of these gives a card, or -1.
  int follow_edge(int card, bool downstream) const;
  int beside(int card, bool after) const;
  int extreme(bool last) const;
  int nearest(diagram::Point point, const diagram::Rect& area) const;

 private:
  Hit on_card(diagram::Point point) const;
  QString describe(diagram::TensorRef tensor) const;

  const diagram::Scene& scene_;
  diagram::View view_;
};

}  // namespace passlens::views
