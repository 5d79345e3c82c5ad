#pragma once

#include <cstdint>
#include <vector>

#include "diagram/scene.h"
#include "views/canvas/items.h"

namespace passlens::views {

/// Which cards and edges of a scene are selected or highlighted.
class Marks {
 public:
  using Flags = std::uint8_t;
  static constexpr Flags kSelected = 1U << 0U;
  static constexpr Flags kLit = 1U << 1U;
  /// An edge of a selected card.
  static constexpr Flags kTouched = 1U << 2U;

  Marks() = default;
  Marks(const diagram::Scene& scene, const Items& selection, const Items& highlight, bool dim_the_rest);

  Flags of_card(int card) const { return cards_.empty() ? 0 : cards_[card]; }
  Flags of_edge(int edge) const { return edges_.empty() ? 0 : edges_[edge]; }
  bool dims(Flags flags) const { return dim_the_rest_ && flags == 0; }
  /// Whether highlighted items get a halo, rather than just being left undimmed.
  bool glows() const { return !dim_the_rest_; }

 private:
  void mark(const diagram::Scene& scene, const Items& items, Flags flag);

  std::vector<Flags> cards_;
  std::vector<Flags> edges_;
  bool dim_the_rest_ = false;
};

}  // namespace passlens::views
