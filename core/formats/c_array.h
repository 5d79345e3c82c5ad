#pragma once

#include <cstdint>

#include "base/files.h"
#include "formats/image.h"

namespace passlens::formats {

/// Whether the extension is that of a C or C++ source or header.
bool is_c_source(const Path& path);

/// Writes the image as an aligned array that is named after the file. An arena size of 0 is left out.
void write_c_array(const Image& image, const Path& path, std::int64_t arena_bytes, const Image::Sink& sink);

}  // namespace passlens::formats
