#pragma once

#include <cstddef>
#include <span>

#include "ir/kind.h"

namespace passlens::formats {

/// The format that a file's identifier names. For any other file, throws an Error that says what it seems to be.
Format identify(std::span<const std::byte> bytes);

/// Whether the bytes are text: no control characters but white space.
bool is_text(std::span<const std::byte> bytes);

}  // namespace passlens::formats
