#pragma once

#include "base/files.h"

namespace passlens {

/// Loads a library for the rest of the process and returns one of its C functions. Throws an Error that names it.
void* load_function(const Path& library, const char* name);

/// The file of the library or executable that holds an address.
Path library_holding(const void* address);

}  // namespace passlens
