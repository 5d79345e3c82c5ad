#pragma once

#include <QObject>
#include <functional>
#include <vector>

#include "app/window/navigator.h"
#include "diagram/scene.h"
#include "views/job.h"

namespace passlens::app {

/// The scene of the current frame, laid out in the background.
class Drawing : public QObject {
  Q_OBJECT

 public:
  /// Runs in the background, since it may have to search the graph for blocks.
  using Edit = std::function<void(diagram::SceneOptions&, const Graph&)>;

  Drawing(const Navigator& navigator, QObject* parent);

  /// Null without a file.
  const diagram::ScenePointer& scene() const { return scene_; }
  const diagram::SceneOptions& options() const { return options_; }
  /// Whether the scene is that of the navigator's step.
  bool is_current() const { return scene_ && navigator_.is_settled() && !job_.running(); }
  void edit(Edit change);

 Q_SIGNALS:
  void changed(passlens::app::Navigator::Move move);
  /// With or without a new scene.
  void finished();
  void failed(const QString& message);

 private:
  void follow_frame(Navigator::Move move);
  void rebuild();
  void adopt(diagram::ScenePointer scene);

  const Navigator& navigator_;
  diagram::SceneOptions options_;
  std::vector<Edit> edits_;
  diagram::ScenePointer scene_;
  bool stale_ = false;
  Navigator::Move move_ = Navigator::Move::Elsewhere;
  views::Job job_{this};
};

/// Any thread may call it.
diagram::ScenePointer scene_of(const views::Frame& frame, const diagram::SceneOptions& options,
                               const Progress& progress);

}  // namespace passlens::app
