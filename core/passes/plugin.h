#pragma once

#include <cstring>
#include <vector>

#include "base/files.h"
#include "rewrite/pass.h"

namespace passlens::passes {

/// A plug-in's one entry point, `passlens_plugin`. It returns the version of Passlens that it was built for, and
/// touches `passes` only if that is `host_version`, since C++ types may differ between versions.
using PluginEntry = const char*(const char* host_version, std::vector<Pass>* passes);

/// Loads a plug-in, once, and returns the passes that it registered. Throws an Error that names the library.
std::vector<const Pass*> load_plugin(const Path& library);
/// The same for an entry point that is already in memory.
std::vector<const Pass*> adopt_plugin(PluginEntry* entry, const Path& library);

}  // namespace passlens::passes

#ifdef _WIN32
#define PASSLENS_PLUGIN_EXPORT __declspec(dllexport)
#else
#define PASSLENS_PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

/// Defines the entry point from a list of Pass values. The plug-in's build defines PASSLENS_VERSION.
#define PASSLENS_PLUGIN(...)                                                                                  \
  extern "C" PASSLENS_PLUGIN_EXPORT const char* passlens_plugin(const char* host_version,                     \
                                                                std::vector<passlens::Pass>* passes) {        \
    if (std::strcmp(host_version, PASSLENS_VERSION) == 0) *passes = std::vector<passlens::Pass>{__VA_ARGS__}; \
    return PASSLENS_VERSION;                                                                                  \
  }
