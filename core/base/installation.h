#pragma once

#include <string_view>

#include "base/files.h"

namespace passlens {

std::string_view version();

/// The folder of the core library, which also holds the window module and the layout worker.
Path private_folder();

}  // namespace passlens
