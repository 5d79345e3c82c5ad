#pragma once

#include <string>

#include "diagram/scene.h"

namespace passlens::diagram {

/// Graphviz's language: every card and every edge, with no positions.
std::string dot_text(const Content& content, Direction direction = Direction::TopDown, View view = View::Diff);
std::string dot_text(const Graph& graph, Direction direction = Direction::TopDown);
/// What a scene shows, with the edges behind its stubs in full.
std::string dot_text(const Scene& scene, View view);

}  // namespace passlens::diagram
