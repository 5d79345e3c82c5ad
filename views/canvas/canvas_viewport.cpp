#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "diagram/measures.h"
#include "views/canvas/canvas_state.h"

namespace passlens::views {
namespace {

using diagram::Point;
using diagram::Rect;

constexpr double kLargestZoom = 4;
constexpr double kZoomStep = 1.25;
constexpr double kLeastReadableZoom = 0.6;
/// In pixels: a card this near to the widget's edge is not well in sight.
constexpr double kComfortMargin = 24;

Point anchor_of(const diagram::Card& card, diagram::Direction direction) {
  return direction == diagram::Direction::TopDown ? Point{card.box.centre().x, card.box.top}
                                                  : Point{card.box.left, card.box.centre().y};
}

/// The card of `later` that shows what a card of an earlier scene showed, or -1.
int same_card(const diagram::Card& card, const diagram::Scene& later) {
  const diagram::OperatorRef op =
      card.op.exists() || card.members.empty() ? card.op.in(diagram::View::After) : card.members.front();
  for (const diagram::Side side : {op.side, diagram::Side::After, diagram::Side::Before}) {
    if (const int found = later.card_of(diagram::OperatorRef{side, op.id}); found >= 0) return found;
  }
  return -1;
}

}  // namespace

Projection Canvas::State::projection() const {
  const double ratio = canvas.devicePixelRatio();
  const double scale = zoom * ratio;
  return {scale,
          {std::round(centre.x * scale - canvas.width() * ratio / 2),
           std::round(centre.y * scale - canvas.height() * ratio / 2)}};
}

Point Canvas::State::to_scene(QPointF position) const {
  return {centre.x + (position.x() - canvas.width() / 2.0) / zoom,
          centre.y + (position.y() - canvas.height() / 2.0) / zoom};
}

Rect Canvas::State::sight() const {
  return Rect::between(to_scene({}), to_scene(QRectF(canvas.rect()).bottomRight()));
}

double Canvas::State::zoom_to_fit(const Rect& area) const {
  return std::min({1.0, std::max(canvas.width(), 1) / area.width(), std::max(canvas.height(), 1) / area.height()});
}

void Canvas::State::look_at(Point point, double new_zoom) {
  if (scene) {
    new_zoom = std::clamp(new_zoom, std::min(zoom_to_fit(scene->bounds), kLeastZoomForText), kLargestZoom);
    // Far enough that anything can be put anywhere, but not so far that the graph is lost.
    const double across = std::max(0.0, canvas.width() / 2.0 - kComfortMargin) / new_zoom;
    const double down = std::max(0.0, canvas.height() / 2.0 - kComfortMargin) / new_zoom;
    point = {std::clamp(point.x, scene->bounds.left - across, scene->bounds.right + across),
             std::clamp(point.y, scene->bounds.top - down, scene->bounds.bottom + down)};
  }
  for (Canvas* view : {&canvas, twin.data()}) {
    if (view == nullptr) continue;
    State& state = *view->state_;
    state.at_start = false;
    if (state.centre == point && state.zoom == new_zoom) continue;
    state.centre = point;
    state.zoom = new_zoom;
    state.settling.start();
    view->update();
  }
}

void Canvas::State::zoom_about(QPointF position, double factor) {
  if (!scene) return;
  const Point fixed = to_scene(position);
  const double new_zoom =
      std::clamp(zoom * factor, std::min(zoom_to_fit(scene->bounds), kLeastZoomForText), kLargestZoom);
  const double ratio = zoom / new_zoom;
  look_at({fixed.x + (centre.x - fixed.x) * ratio, fixed.y + (centre.y - fixed.y) * ratio}, new_zoom);
}

void Canvas::State::pan_by(QPointF pixels) {
  look_at({centre.x - pixels.x() / zoom, centre.y - pixels.y() / zoom}, zoom);
}

void Canvas::State::go_to_start() {
  const int first = picker().extreme(false);
  const Rect& bounds = scene->bounds;
  const Point start = first < 0 ? bounds.centre() : scene->cards[first].box.centre();
  // On each axis: the middle if it all fits, and else as near to the first card as leaves no empty space.
  const auto settle = [](double wanted, double low, double high, double room) {
    return high - low <= room ? (low + high) / 2 : std::min(std::max(wanted, low + room / 2), high - room / 2);
  };
  look_at({settle(start.x, bounds.left, bounds.right, canvas.width()),
           settle(start.y, bounds.top, bounds.bottom, canvas.height())},
          1);
  at_start = true;
  if (twin) twin->state_->at_start = true;
}

std::vector<int> Canvas::State::anchors() const {
  const Rect area = sight();
  std::vector<int> cards = picker().cards_in(area.grown(area.height()));
  const auto cost = [&](int card) {
    const Rect& box = scene->cards[card].box;
    const bool chosen = (card == cursor || (marks.of_card(card) & Marks::kSelected) != 0) && box.intersects(area);
    return std::pair(!chosen, std::hypot(box.centre().x - centre.x, box.centre().y - centre.y));
  };
  constexpr std::ptrdiff_t kMostTried = 400;
  const auto tried = std::min(kMostTried, std::ssize(cards));
  std::ranges::partial_sort(cards, cards.begin() + tried, {}, cost);
  cards.resize(tried);
  return cards;
}

void Canvas::State::follow_anchor(const diagram::Scene& earlier, const std::vector<int>& anchors) {
  for (const int anchor : anchors) {
    const int card = same_card(earlier.cards[anchor], *scene);
    if (card < 0) continue;
    const Point from = anchor_of(earlier.cards[anchor], earlier.direction);
    const Point to = anchor_of(scene->cards[card], scene->direction);
    look_at({centre.x + to.x - from.x, centre.y + to.y - from.y}, zoom);
    break;
  }
  if (picker().cards_in(sight()).empty()) go_to_start();
}

bool Canvas::State::reveal(int card) {
  if (card < 0) return false;
  const Rect& box = scene->cards[card].box;
  const Rect comfortable = sight().grown(-kComfortMargin / zoom);
  if (zoom < kLeastReadableZoom) {
    look_at(box.centre(), 1);
  } else if (comfortable.united(box) != comfortable) {
    look_at(box.centre(), zoom);
  }
  return true;
}

bool Canvas::reveal(diagram::OperatorRef op) {
  return scene() && state_->reveal(scene()->card_of(op));
}

bool Canvas::reveal(diagram::TensorRef tensor) {
  return scene() && state_->reveal(scene()->card_of(tensor));
}

void Canvas::frame(const Items& items) {
  if (!scene()) return;
  const Marks chosen(*scene(), items, {}, false);
  std::optional<Rect> area;
  const auto include = [&](const Rect& box) { area = area.value_or(box).united(box); };
  for (int card = 0; std::cmp_less(card, scene()->cards.size()); ++card) {
    if (chosen.of_card(card) != 0) include(extent_of(scene()->cards[card]));
  }
  for (int edge = 0; std::cmp_less(edge, scene()->edges.size()); ++edge) {
    const diagram::Route& route = scene()->edges[edge].route;
    if ((chosen.of_edge(edge) & Marks::kSelected) != 0) include(Rect::between(route.front(), route.back()));
  }
  if (area) state_->look_at(area->centre(), state_->zoom_to_fit(area->grown(2 * kComfortMargin)));
}

double Canvas::zoom() const {
  return state_->zoom;
}

void Canvas::set_zoom(double zoom) {
  state_->look_at(centre(), zoom);
}

void Canvas::zoom_in() {
  set_zoom(zoom() * kZoomStep);
}

void Canvas::zoom_out() {
  set_zoom(zoom() / kZoomStep);
}

void Canvas::fit() {
  if (scene()) state_->look_at(scene()->bounds.centre(), state_->zoom_to_fit(scene()->bounds));
}

Point Canvas::centre() const {
  return state_->centre;
}

void Canvas::centre_on(Point point) {
  state_->look_at(point, zoom());
}

QPointF Canvas::to_widget(Point point) const {
  return QPointF(point.x - centre().x, point.y - centre().y) * zoom() + QRectF(rect()).center();
}

QRectF Canvas::rect_of(diagram::OperatorRef op) const {
  const int card = scene() ? scene()->card_of(op) : -1;
  if (card < 0) return {};
  const Rect& box = scene()->cards[card].box;
  return {to_widget({box.left, box.top}), to_widget({box.right, box.bottom})};
}

void Canvas::link_with(Canvas* other) {
  if (state_->twin) state_->twin->state_->twin = nullptr;
  state_->twin = other;
  if (other == nullptr) return;
  other->state_->twin = this;
  centre_on(centre());
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
  if (scene() && state_->at_start) state_->go_to_start();
}

}  // namespace passlens::views
