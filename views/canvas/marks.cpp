#include "views/canvas/marks.h"

#include <algorithm>
#include <array>

namespace passlens::views {

using diagram::Card;
using diagram::Edge;
using diagram::Role;

Marks::Marks(const diagram::Scene& scene, const Items& selection, const Items& highlight, bool dim_the_rest)
    : dim_the_rest_(dim_the_rest && !highlight.empty()) {
  if (selection.empty() && highlight.empty()) return;
  cards_.resize(scene.cards.size());
  edges_.resize(scene.edges.size());
  mark(scene, selection, kSelected);
  mark(scene, highlight, kLit);
  const auto is_end = [&](int card) {
    return scene.cards[card].role != Role::Operator && scene.cards[card].role != Role::Block;
  };
  for (std::size_t index = 0; index < edges_.size(); ++index) {
    const Edge& edge = scene.edges[index];
    if (((cards_[edge.from] | cards_[edge.to]) & kSelected) != 0 && selection.tensors.empty())
      edges_[index] |= kTouched;
    if (!dim_the_rest_) continue;
    // A trace runs on into the inputs, outputs and stubs at its ends.
    if (is_end(edge.from)) cards_[edge.from] |= cards_[edge.to] & kLit;
    if (is_end(edge.to)) cards_[edge.to] |= cards_[edge.from] & kLit;
    edges_[index] |= cards_[edge.from] & cards_[edge.to] & kLit;
  }
}

void Marks::mark(const diagram::Scene& scene, const Items& items, Flags flag) {
  for (const diagram::OperatorRef op : items.operators) {
    const int card = scene.card_of(op);
    if (card < 0) continue;
    cards_[card] |= flag;
    if (const int twin = scene.card_of(scene.cards[card].twin); twin >= 0) cards_[twin] |= flag;
  }
  if (items.tensors.empty()) return;
  std::array chosen{std::vector<bool>(scene.before->tensor_slots()), std::vector<bool>(scene.after->tensor_slots())};
  for (const diagram::TensorRef tensor : items.tensors) {
    if (scene.graph(tensor.side).has(tensor.id))
      chosen.at(static_cast<std::size_t>(tensor.side))[slot(tensor.id)] = true;
  }
  const auto is_chosen = [&](diagram::Paired<TensorId> tensor) {
    return (tensor.before != TensorId::None && chosen[0][slot(tensor.before)]) ||
           (tensor.after != TensorId::None && chosen[1][slot(tensor.after)]);
  };
  for (std::size_t index = 0; index < edges_.size(); ++index) {
    if (is_chosen(scene.edges[index].tensor)) edges_[index] |= flag;
  }
  for (std::size_t index = 0; index < cards_.size(); ++index) {
    const Card& card = scene.cards[index];
    if (is_chosen(card.tensor) || std::ranges::any_of(card.rows, is_chosen, &diagram::Row::tensor))
      cards_[index] |= flag;
  }
}

}  // namespace passlens::views
