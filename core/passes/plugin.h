#pragma once

#include <vector>

#include "base/files.h"
#include "rewrite/pass.h"

namespace passlens::passes {

/// Loads a plug-in, once, and returns the passes that it registered. Throws an Error that names the library.
std::vector<const Pass*> load_plugin(const Path& library);

}  // namespace passlens::passes
