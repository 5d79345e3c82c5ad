#include "diagram/theme.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace passlens::diagram {
namespace {

double channel(Colour colour, unsigned shift) {
  return colour >> shift & 0xFFU;
}

/// Lightness falls all the way, so that the scale reads without colour too.
Colour heat_colour(double fraction) {
  constexpr std::array<Colour, 5> kStops{0xFDF1CF, 0xFBCF7B, 0xF2963F, 0xD14D2A, 0x7F1420};
  const double position = std::clamp(fraction, 0.0, 1.0) * (kStops.size() - 1);
  const auto stop = std::min(static_cast<std::size_t>(position), kStops.size() - 2);
  return mixed(kStops.at(stop), kStops.at(stop + 1), position - static_cast<double>(stop));
}

}  // namespace

Colour mixed(Colour from, Colour to, double fraction) {
  Colour result = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double level = channel(from, shift) + fraction * (channel(to, shift) - channel(from, shift));
    result |= static_cast<Colour>(level + 0.5) << shift;  // NOLINT(bugprone-incorrect-roundings): never negative.
  }
  return result;
}

Colour ink_on(Colour background) {
  const double luma = 0.299 * channel(background, 16) + 0.587 * channel(background, 8) + 0.114 * channel(background, 0);
  return luma > 140 ? 0x1B212B : 0xFFFFFF;
}

std::string hex(Colour colour) {
  return fmt::format("#{:06x}", colour);
}

const Theme& Theme::light() {
  static constexpr Theme kLight{.background = 0xF6F7F9,
                                .card = 0xFFFFFF,
                                .outline = 0xC3C9D3,
                                .text = 0x1B212B,
                                .muted_text = 0x5C6675,
                                .edge = 0x6F7987,
                                .neutral = 0xE3E7ED,
                                .selection = 0x1668E3,
                                .match = 0xF5B400,
                                .added = 0x16803C,
                                .removed = 0xC8282F,
                                .changed = 0xF0B03A,
                                .moved = 0x7A4FCF};
  return kLight;
}

const Theme& Theme::dark() {
  static constexpr Theme kDark{.background = 0x181B21,
                               .card = 0x252A33,
                               .outline = 0x454D5A,
                               .text = 0xE7EAEF,
                               .muted_text = 0xA0A9B7,
                               .edge = 0x8791A0,
                               .neutral = 0x39414D,
                               .selection = 0x5EA2FF,
                               .match = 0xF5C542,
                               .added = 0x52C878,
                               .removed = 0xF0605F,
                               .changed = 0xF0B03A,
                               .moved = 0xAD8CF0};
  return kDark;
}

Colour Theme::of(Change change) const {
  switch (change) {
    case Change::Added: return added;
    case Change::Removed: return removed;
    case Change::Changed: return changed;
    case Change::Unchanged: break;
  }
  return neutral;
}

Colour colour_of(Category category) {
  switch (category) {
    case Category::Convolution: return 0x2F62B0;
    case Category::Dense: return 0x4F52B5;
    case Category::Recurrent: return 0x724AA8;
    case Category::Pool: return 0x1C7A6E;
    case Category::Activation: return 0xAE4F33;
    case Category::Normalization: return 0x437A38;
    case Category::Arithmetic: return 0x4B5668;
    case Category::Reduction: return 0x22748F;
    case Category::Shape: return 0x7F6C55;
    case Category::Layout: return 0x9A6420;
    case Category::Movement: return 0x687038;
    case Category::Quantization: return 0x94417D;
    case Category::Control: return 0x863A50;
    case Category::State: return 0x56708F;
    case Category::Custom: break;
  }
  return 0x6A6F7A;
}

void Overlay::set(OperatorRef op, Mark mark) {
  auto& by_slot = marks.at(static_cast<std::size_t>(op.side));
  by_slot.resize(std::max(by_slot.size(), slot(op.id) + 1));
  by_slot.at(slot(op.id)) = std::move(mark);
}

const Overlay::Mark* Overlay::find(OperatorRef op) const {
  const auto& by_slot = marks.at(static_cast<std::size_t>(op.side));
  if (slot(op.id) >= by_slot.size()) return nullptr;
  const std::optional<Mark>& mark = by_slot[slot(op.id)];
  return mark ? &*mark : nullptr;
}

Overlay heat_overlay(std::string title, const std::vector<double>& before, const std::vector<double>& after,
                     const std::function<std::string(double)>& format) {
  double most = 0;
  for (const auto* values : {&before, &after}) {
    for (const double value : *values) most = std::max(most, value);
  }
  // By the square root, so that a few large values do not leave all others pale.
  const auto colour = [&](double value) { return heat_colour(most > 0 ? std::sqrt(value / most) : 0); };
  Overlay overlay{.title = std::move(title)};
  for (const double share : {1.0, 0.5, 0.25, 0.05, 0.0}) {
    if (most > 0 || share == 0) overlay.legend.push_back({colour(share * most), format(share * most)});
  }
  for (const Side side : {Side::Before, Side::After}) {
    const std::vector<double>& values = side == Side::Before ? before : after;
    for (std::size_t index = values.size(); index-- > 0;) {
      const double value = values[index];
      if (value >= 0) overlay.set({side, static_cast<OperatorId>(index)}, {colour(value), format(value), value});
    }
  }
  return overlay;
}

}  // namespace passlens::diagram
