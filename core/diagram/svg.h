#pragma once

#include <string>

#include "base/files.h"
#include "diagram/scene.h"
#include "diagram/theme.h"

namespace passlens::diagram {

/// OpenType files in base64, to be embedded so that the text fits its cards wherever the file is opened.
struct EmbeddedFonts {
  std::string regular;
  std::string semi_bold;
};

/// Each operator is one `<g class="operator">` with real text. The caller commits the file.
void write_svg(AtomicFile& file, const Scene& scene, const Appearance& appearance, const TextMetrics& metrics,
               const EmbeddedFonts& fonts, const Progress& progress);

}  // namespace passlens::diagram
