#pragma once

#include <string_view>
#include <vector>

#include "diagram/blocks.h"
#include "diagram/scene.h"

// The steps of build_scene(), in order.
namespace passlens::diagram {

/// How the keys of folded runs begin.
constexpr std::string_view kFoldKeyPrefix = "unchanged:";

/// Refreshes Scene::operator_cards. Each step that renumbers cards ends with this.
void index_operators(Scene& scene);

void keep_only(Scene& scene, const std::vector<OperatorRef>& operators);
void collapse_blocks(Scene& scene, const std::vector<Block>& blocks, const SceneOptions& options);
void fold_unchanged(Scene& scene, const SceneOptions& options);

/// Replaces each far edge by a stub at both of its ends. `ranks` grows with the cards.
void add_stubs(Scene& scene, const std::vector<bool>& far, std::vector<int>& ranks);

/// A block that is open and may get a frame. Its title is to stand ahead of the first of its cards.
struct FramePlan {
  const Block* block = nullptr;
  std::vector<int> cards{};
  Rect title_box{};
};

/// The titles' boxes have their sizes, but no places yet.
std::vector<FramePlan> plan_frames(const Scene& scene, const std::vector<Block>& blocks, const SceneOptions& options,
                                   const TextMetrics& metrics);
/// Needs the finished geometry and its indices.
void add_frames(Scene& scene, const std::vector<FramePlan>& plans);

}  // namespace passlens::diagram
