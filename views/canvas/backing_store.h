#pragma once

#include <QImage>

#include "views/canvas/scene_painter.h"

namespace passlens::views {

/// The canvas's pixels. A pan moves them and paints only what comes into sight. When painting everything has proved
/// too slow for a frame, a zoom or a jump gets a draft, to be refined once the view is at rest.
class BackingStore {
 public:
  /// Call when the picture has changed.
  void invalidate() { quality_ = Quality::Stale; }
  bool is_draft() const { return quality_ == Quality::Draft; }

  const QImage& render(const Picture& picture, const Projection& projection, QSize size, double pixel_ratio,
                       bool moving);

 private:
  enum class Quality { Stale, Draft, Final };

  bool scroll(const Picture& picture, const Projection& projection, double zoom);
  void draft(const Picture& picture, const Projection& projection);
  void paint(const Picture& picture, const Projection& projection, double zoom, const QRect& area);

  QImage image_;
  Projection projection_;
  Quality quality_ = Quality::Stale;
  /// The last final image, of which drafts show a scaled copy.
  QImage sharp_;
  Projection sharp_projection_;
  PaintCache cache_;
  /// A running estimate, from the paints so far.
  double milliseconds_a_card_ = 0.02;
};

}  // namespace passlens::views
