#include "app/window/drawing.h"

#include <utility>

#include "views/canvas/fonts.h"

namespace passlens::app {

using Move = Navigator::Move;
using views::Side;

diagram::ScenePointer scene_of(const views::Frame& frame, const diagram::SceneOptions& options,
                               const Progress& progress) {
  return frame.comparison ? diagram::build_scene(*frame.comparison, views::text_metrics(), options, progress)
                          : diagram::build_scene(frame.graph(Side::After), views::text_metrics(), options, progress);
}

Drawing::Drawing(const Navigator& navigator, QObject* parent) : QObject(parent), navigator_(navigator) {
  connect(&navigator, &Navigator::frame_changed, this, &Drawing::follow_frame);
  connect(&job_, &views::Job::failed, this, &Drawing::failed);
  connect(&job_, &views::Job::stopped, this, [this] {
    // After a cancelled layout the old scene would pass for the new frame's.
    if (stale_) adopt(nullptr);
    Q_EMIT finished();
  });
}

void Drawing::edit(Edit change) {
  edits_.push_back(std::move(change));
  if (navigator_.frame()) rebuild();
}

void Drawing::follow_frame(Move move) {
  const views::Frame& frame = navigator_.frame();
  if (move != Move::Stepped) move_ = move;
  if (move == Move::Elsewhere) options_.collapsed.clear();
  options_.unfolded.clear();
  stale_ = !scene_ || scene_->before != frame.graph(Side::Before) || scene_->after != frame.graph(Side::After);
  if (frame && (stale_ || !edits_.empty())) {
    rebuild();
    return;
  }
  job_.abandon();
  if (!frame) adopt(nullptr);
  move_ = Move::Stepped;
  Q_EMIT finished();
}

void Drawing::rebuild() {
  job_.start("Laying out", [this, frame = navigator_.frame(), options = options_,
                            edits = edits_](const views::Job::Worker& worker) mutable {
    for (const Edit& change : edits) change(options, *frame.graph(Side::After));
    return [this, options, scene = scene_of(frame, options, worker.progress)] {
      options_ = options;
      edits_.clear();
      adopt(scene);
    };
  });
}

void Drawing::adopt(diagram::ScenePointer scene) {
  const bool first = scene_ == nullptr;
  scene_ = std::move(scene);
  stale_ = false;
  const Move move = std::exchange(move_, Move::Stepped);
  Q_EMIT changed(first ? Move::Elsewhere : move);
}

}  // namespace passlens::app
