#pragma once

#include "base/files.h"
#include "base/progress.h"
#include "diagram/scene.h"
#include "diagram/theme.h"

namespace passlens::views {

/// Writes SVG, dot, PNG or PDF, as the extension says, whole or not at all. It may run on any thread.
/// For a part of a graph, build the scene with SceneOptions::only. Throws Error and Cancelled.
void export_scene(const diagram::Scene& scene, const diagram::Appearance& appearance, const Path& path,
                  const Progress& progress = {});

}  // namespace passlens::views
