#pragma once

#include "base/error.h"
#include "base/files.h"

namespace passlens::diagram {

enum class FileType { Svg, Dot, Png, Pdf };

/// By the extension. Throws Error.
inline FileType file_type_of(const Path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".svg") return FileType::Svg;
  if (extension == ".dot" || extension == ".gv") return FileType::Dot;
  if (extension == ".png") return FileType::Png;
  if (extension == ".pdf") return FileType::Pdf;
  fail("{}: the name of a diagram must end in .svg, .dot, .png or .pdf", path.string());
}

}  // namespace passlens::diagram
