#include "diagram/legend.h"

#include <algorithm>
#include <cmath>

#include "diagram/measures.h"

namespace passlens::diagram {

Size legend_size(const Overlay& legend, const TextMetrics& metrics) {
  double width = metrics.width(legend.title, Font::Title);
  for (const auto& entry : legend.legend) width = std::max(width, kSwatch + 7 + metrics.width(entry.text, Font::Body));
  return {std::ceil(width) + 2 * kPadding, kHeadHeight + static_cast<double>(legend.legend.size()) * kRowHeight + 7};
}

void draw_legend(Surface& surface, const Rect& box, const Overlay& legend, const Theme& theme) {
  surface.plate(box, {.radius = kRadius, .body = theme.card, .outline = {theme.outline}});
  const double left = box.left + kPadding;
  surface.text({left, baseline(box.top + kHeadHeight / 2 + 1, Font::Title)}, legend.title, {Font::Title, theme.text});
  double middle = box.top + kHeadHeight + kRowHeight / 2;
  for (const auto& entry : legend.legend) {
    surface.plate(Rect::at({left, std::round(middle - kSwatch / 2)}, {kSwatch, kSwatch}),
                  {.radius = 2,
                   .body = mixed(theme.card, entry.colour, entry.hollow ? kHollow : 1),
                   .outline = {mixed(entry.colour, theme.text, 0.2), 1, entry.hollow}});
    surface.text({left + kSwatch + 7, baseline(middle, Font::Body)}, entry.text, {Font::Body, theme.text});
    middle += kRowHeight;
  }
}

Sheet::Sheet(const Scene& scene, const Artist& artist, const TextMetrics& metrics)
    : bounds(scene.bounds), legend(artist.legend()) {
  if (!legend) return;
  constexpr double kInset = 16;
  legend_box = Rect::at({bounds.right, bounds.top + kInset}, legend_size(*legend, metrics));
  bounds = bounds.united(legend_box.grown(kInset));
}

}  // namespace passlens::diagram
