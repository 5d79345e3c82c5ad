#include <algorithm>
#include <utility>

#include "diagram/measures.h"
#include "diagram/stages.h"

namespace passlens::diagram {
namespace {

constexpr double kFramePadding = 5;

/// Whether an operator that is not the block's would seem to be inside the frame.
bool holds_a_stranger(const Scene& scene, const FramePlan& plan, const Rect& frame) {
  return std::ranges::any_of(scene.card_index.find(frame), [&](int index) {
    const Card& card = scene.cards[index];
    return card.role == Role::Operator && card.change != Change::Removed && frame.contains(card.box.centre()) &&
           !std::ranges::binary_search(plan.cards, index);
  });
}

}  // namespace

std::vector<FramePlan> plan_frames(const Scene& scene, const std::vector<Block>& blocks, const SceneOptions& options,
                                   const TextMetrics& metrics) {
  std::vector<FramePlan> plans;
  std::vector<bool> taken(scene.cards.size());
  const auto is_free = [&](int card) { return card >= 0 && scene.cards[card].role == Role::Operator && !taken[card]; };
  for (const Block& block : blocks) {
    if (block.source != Block::Source::Group && (!options.outline_blocks || block.parent >= 0)) continue;
    FramePlan plan{.block = &block, .title_box = Rect::at({}, frame_title_size(block.title, metrics))};
    for (const OperatorId op : block.operators) plan.cards.push_back(scene.card_of(OperatorRef{Side::After, op}));
    if (!std::ranges::all_of(plan.cards, is_free)) continue;
    std::ranges::sort(plan.cards);
    for (const int card : plan.cards) taken[card] = true;
    plans.push_back(std::move(plan));
  }
  return plans;
}

void add_frames(Scene& scene, const std::vector<FramePlan>& plans) {
  for (const FramePlan& plan : plans) {
    Frame frame{plan.block->key, plan.block->title, Change::Added, plan.title_box, plan.title_box};
    for (const int card : plan.cards) {
      frame.box = frame.box.united(extent_of(scene.cards[card]));
      if (scene.cards[card].change != Change::Added) frame.change = Change::Unchanged;
    }
    if (holds_a_stranger(scene, plan, frame.box)) continue;
    frame.box = frame.box.grown(kFramePadding);
    scene.bounds = scene.bounds.united(frame.box);
    scene.frames.push_back(std::move(frame));
  }
}

}  // namespace passlens::diagram
