#include "views/canvas/canvas.h"

#include <QPainter>
#include <QThreadPool>
#include <QtMath>
#include <utility>

#include "diagram/legend.h"
#include "views/canvas/canvas_state.h"
#include "views/canvas/fonts.h"

namespace passlens::views {
namespace {

constexpr int kSettlingMilliseconds = 90;
constexpr double kLegendMargin = 10;

}  // namespace

Canvas::Canvas(QWidget* parent) : QWidget(parent), state_(std::make_unique<State>(*this)) {
  setAttribute(Qt::WA_OpaquePaintEvent);
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setAccessibleName(tr("Graph"));
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  state_->settling.setSingleShot(true);
  state_->settling.setInterval(kSettlingMilliseconds);
  connect(&state_->settling, &QTimer::timeout, this, [this] {
    if (state_->store.is_draft()) update();
  });
}

Canvas::~Canvas() = default;

void Canvas::State::refresh() {
  marks = scene ? Marks(*scene, selection, highlight, emphasis == Emphasis::DimTheRest) : Marks();
  store.invalidate();
  minimap.invalidate();
  canvas.update();
}

QRect Canvas::State::minimap_place() const {
  return shows_minimap ? Minimap::place(scene->bounds, sight(), canvas.size()) : QRect();
}

void Canvas::set_scene(diagram::ScenePointer scene, Continuity continuity) {
  State& state = *state_;
  const bool anchored = state.scene && continuity == Continuity::KeepAnchor;
  const std::vector<int> anchors = anchored ? state.anchors() : std::vector<int>();
  diagram::ScenePointer earlier = std::exchange(state.scene, std::move(scene));
  state.cursor = state.hovered_edge = -1;
  state.refresh();
  if (!state.scene) return;
  if (!earlier || continuity == Continuity::Fresh) {
    state.go_to_start();
  } else if (anchored) {
    state.follow_anchor(*earlier, anchors);
  } else {
    centre_on(centre());
  }
  // Freeing a very large scene takes several frames.
  constexpr std::size_t kLargeScene = 5000;
  if (earlier && earlier->cards.size() > kLargeScene)
    QThreadPool::globalInstance()->start([gone = std::move(earlier)] {});
}

const diagram::ScenePointer& Canvas::scene() const {
  return state_->scene;
}

void Canvas::set_view(diagram::View view) {
  state_->appearance.view = view;
  state_->hovered_edge = -1;
  state_->refresh();
}

void Canvas::set_theme(const diagram::Theme& theme) {
  state_->appearance.theme = theme;
  state_->refresh();
}

void Canvas::set_overlay(diagram::Overlay overlay) {
  state_->appearance.overlay = std::move(overlay);
  state_->refresh();
}

const diagram::Appearance& Canvas::appearance() const {
  return state_->appearance;
}

void Canvas::set_minimap_visible(bool visible) {
  state_->shows_minimap = visible;
  update();
}

void Canvas::set_selection(Items items) {
  if (items == state_->selection) return;
  state_->selection = std::move(items);
  state_->cursor = -1;
  state_->refresh();
}

const Items& Canvas::selection() const {
  return state_->selection;
}

void Canvas::set_highlight(Items items, Emphasis emphasis) {
  state_->highlight = std::move(items);
  state_->emphasis = emphasis;
  state_->refresh();
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
  State& state = *state_;
  const diagram::Theme& theme = state.appearance.theme;
  QPainter painter(this);
  if (!state.scene) {
    painter.fillRect(rect(), to_qt(theme.background));
    return;
  }
  const double ratio = devicePixelRatio();
  const QRect pixels(0, 0, qCeil(width() * ratio), qCeil(height() * ratio));
  const Projection projection = state.projection();
  painter.save();
  painter.scale(1 / ratio, 1 / ratio);
  painter.drawImage(0, 0,
                    state.store.render(state.picture(), projection, pixels.size(), ratio, state.settling.isActive()));
  if (state.hovered_edge >= 0) {
    PainterSurface(painter, projection, pixels, nullptr)
        .arrow(state.scene->edges[state.hovered_edge].route, state.scene->direction, {theme.selection, 2});
  }
  if (const auto legend = diagram::Artist(*state.scene, state.appearance).legend()) {
    const diagram::Size size = legend_size(*legend, text_metrics());
    PainterSurface surface(painter, {ratio}, pixels, &state.legend_cache);
    draw_legend(surface, diagram::Rect::at({kLegendMargin, height() - size.height - kLegendMargin}, size), *legend,
                theme);
  }
  painter.restore();

  if (const QRect place = state.minimap_place(); !place.isEmpty())
    state.minimap.paint(painter, state.picture(), place, state.sight());
  if (state.drag == State::Drag::Band) {
    QColor tint = to_qt(theme.selection);
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(tint);
    tint.setAlphaF(0.12F);
    painter.setBrush(tint);
    painter.drawRect(QRectF(state.pressed_at, state.dragged_to));
  }
}

}  // namespace passlens::views
