#pragma once

#include <optional>

#include "diagram/drawing.h"

namespace passlens::diagram {

Size legend_size(const Overlay& legend, const TextMetrics& metrics);
void draw_legend(Surface& surface, const Rect& box, const Overlay& legend, const Theme& theme);

/// The whole picture in a file: the scene, and its legend beside the start of it.
struct Sheet {
  Sheet(const Scene& scene, const Artist& artist, const TextMetrics& metrics);

  Rect bounds;
  std::optional<Overlay> legend;
  Rect legend_box;
};

}  // namespace passlens::diagram
