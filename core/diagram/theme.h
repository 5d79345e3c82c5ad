#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "diagram/content.h"

namespace passlens::diagram {

/// 0xRRGGBB.
using Colour = std::uint32_t;

/// From `from` at 0 to `to` at 1.
Colour mixed(Colour from, Colour to, double fraction);
/// Near black or white, whichever reads better on the colour.
Colour ink_on(Colour background);
/// "#1f2937".
std::string hex(Colour colour);

struct Theme {
  Colour background;
  Colour card;
  Colour outline;
  Colour text;
  Colour muted_text;
  Colour edge;
  /// The title band of what has no colour of its own, and of what did not change in a diff.
  Colour neutral;
  Colour selection;
  Colour match;
  Colour added;
  Colour removed;
  Colour changed;
  Colour moved;

  static const Theme& light();
  static const Theme& dark();
  /// `neutral` for Unchanged.
  Colour of(Change change) const;
};

/// The title band of an operator; the same in both themes.
Colour colour_of(Category category);

/// Colours operators by something other than their category. It needs no new layout.
struct Overlay {
  struct Mark {
    Colour colour = 0;
    /// Up to about seven characters, shown in place of the operator's index; may be empty.
    std::string badge{};
    /// The mark with the greatest weight stands for a collapsed block.
    double weight = 0;
  };
  struct LegendEntry {
    Colour colour = 0;
    std::string text;
    /// Pale with a dashed outline, as removed cards are.
    bool hollow = false;
  };

  /// Heads the legend. An overlay without one is off.
  std::string title{};
  std::vector<LegendEntry> legend{};
  /// For each side, by slot(). Operators without a mark are neutral.
  std::array<std::vector<std::optional<Mark>>, 2> marks{};

  void set(OperatorRef op, Mark mark);
  const Mark* find(OperatorRef op) const;
};

/// A scale from pale to dark red, with its legend, shared by both sides. Values are by slot(); a negative one is
/// left without a mark. `format` writes a value for badges and the legend.
Overlay heat_overlay(std::string title, const std::vector<double>& before, const std::vector<double>& after,
                     const std::function<std::string(double)>& format);

/// How a scene is to look.
struct Appearance {
  View view = View::Diff;
  Theme theme = Theme::light();
  Overlay overlay{};
};

}  // namespace passlens::diagram
