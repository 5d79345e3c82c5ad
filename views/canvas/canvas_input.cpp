#include <QApplication>
#include <QContextMenuEvent>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QNativeGestureEvent>
#include <QToolTip>
#include <QWheelEvent>
#include <algorithm>
#include <cmath>
#include <utility>

#include "views/canvas/canvas_state.h"

namespace passlens::views {
namespace {

using diagram::Role;

constexpr double kEdgeTolerancePixels = 5;
/// For one notch of a mouse wheel, which Qt reports as 120.
constexpr double kScrollPixels = 96;
constexpr double kWheelZoom = 1.18;
constexpr double kNotch = 120;

/// Takes the items out of the selection if the first is in it, and else puts them in.
template <typename Item>
void toggle(std::vector<Item>& selection, const std::vector<Item>& items, bool may_remove) {
  const auto key = [](const Item& item) { return std::pair(item.side, item.id); };
  const bool remove = may_remove && !items.empty() && std::ranges::count(selection, items.front()) > 0;
  std::vector<Item> sorted = items;
  std::ranges::sort(sorted, {}, key);
  std::erase_if(selection, [&](const Item& item) { return std::ranges::binary_search(sorted, key(item), {}, key); });
  if (!remove) selection.insert(selection.end(), items.begin(), items.end());
}

Items combined(Items selection, const Items& items, bool may_remove) {
  toggle(selection.operators, items.operators, may_remove);
  toggle(selection.tensors, items.tensors, may_remove);
  return selection;
}

}  // namespace

Hit Canvas::State::hit_at(QPointF position) const {
  if (!scene || minimap_place().contains(position.toPoint())) return {};
  return picker().at(to_scene(position), kEdgeTolerancePixels / zoom);
}

void Canvas::State::select(Items items) {
  if (items == selection) return;
  selection = std::move(items);
  refresh();
  // A copy, since a listener may set the selection again.
  Q_EMIT canvas.selection_changed(Items(selection));
}

void Canvas::State::select_card(int card, bool extend) {
  if (card < 0) return;
  cursor = card;
  reveal(card);
  const Items items = picker().items_of({&card, 1});
  select(extend ? combined(selection, items, false) : items);
}

void Canvas::State::jump_from_stub(int stub) {
  const diagram::Card& card = scene->cards[stub];
  cursor = card.far_cards.front();
  look_at(scene->cards[cursor].box.centre(), zoom);
  select(picker().items_of({&stub, 1}));
}

void Canvas::State::click(const Hit& hit, bool extend) {
  if (hit.on_frame_title) {
    Q_EMIT canvas.block_toggled(QString::fromStdString(picker().block_key(hit)));
    return;
  }
  if (hit.card >= 0 && scene->cards[hit.card].role == Role::Stub && !extend) {
    jump_from_stub(hit.card);
    return;
  }
  Items items;
  if (hit.card >= 0) picker().add_items(hit.card, items);
  // A row of the selected operator stands for its constant.
  const bool on_tensor = hit.tensor.exists() && (hit.card < 0 || (items == selection && !extend));
  if (on_tensor) items = {.tensors = {hit.tensor.in(appearance.view)}};
  cursor = hit.edge >= 0 ? scene->edges[hit.edge].from : hit.card;
  select(extend ? combined(selection, items, true) : items);
}

void Canvas::State::activate(int card) {
  const Role role = card >= 0 ? scene->cards[card].role : Role::Operator;
  if (role == Role::Block) {
    Q_EMIT canvas.block_toggled(QString::fromStdString(scene->cards[card].key));
  } else if (role == Role::Stub) {
    jump_from_stub(card);
  } else if (card >= 0 && picker().shows(scene->card_of(scene->cards[card].twin))) {
    select_card(scene->card_of(scene->cards[card].twin), false);
  } else if (selection.operators.size() + selection.tensors.size() == 1) {
    Q_EMIT canvas.activated(Items(selection));
  }
}

void Canvas::State::select_next_tensor() {
  const std::vector<diagram::TensorRef> tensors = picker().tensors_of(cursor);
  auto next = selection.tensors.empty() ? tensors.end() : std::ranges::find(tensors, selection.tensors.front());
  next = next == tensors.end() ? tensors.begin() : next + 1;
  select(next == tensors.end() ? picker().items_of({&cursor, 1}) : Items{.tensors = {*next}});
}

void Canvas::State::hover(QPointF position) {
  const Hit hit = hit_at(position);
  const bool is_link =
      hit.on_frame_title || hit.edge >= 0 || (hit.card >= 0 && scene->cards[hit.card].role == Role::Stub);
  canvas.setCursor(is_link ? Qt::PointingHandCursor : Qt::ArrowCursor);
  if (std::exchange(hovered_edge, hit.edge) != hit.edge) canvas.update();
}

bool Canvas::State::move_cursor(const QKeyEvent& event) {
  const int key = event.key();
  const bool shift = event.modifiers().testFlag(Qt::ShiftModifier);
  const bool along = key == Qt::Key_Up || key == Qt::Key_Down;
  const bool across = shift && (key == Qt::Key_Left || key == Qt::Key_Right);
  if (cursor < 0 && !selection.operators.empty()) cursor = scene->card_of(selection.operators.back());
  if (cursor < 0 && !selection.tensors.empty()) cursor = scene->card_of(selection.tensors.back());
  if (key == Qt::Key_Home || key == Qt::Key_End) {
    select_card(picker().extreme(key == Qt::Key_End), false);
  } else if ((along || across) && !picker().shows(cursor)) {
    select_card(picker().nearest(centre, sight()), false);
  } else if (along) {
    select_card(picker().follow_edge(cursor, key == Qt::Key_Down), shift);
  } else if (across) {
    select_card(picker().beside(cursor, key == Qt::Key_Right), false);
  } else if (key == Qt::Key_T && cursor >= 0) {
    select_next_tensor();
  } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    activate(cursor);
  } else if (key == Qt::Key_Escape && !selection.empty()) {
    click({}, false);
  } else {
    return false;
  }
  return true;
}

bool Canvas::State::move_view(const QKeyEvent& event) {
  const bool control = event.modifiers().testFlag(Qt::ControlModifier);
  const QPointF page = 0.85 * (scene->direction == diagram::Direction::TopDown ? QPointF(0, canvas.height())
                                                                               : QPointF(canvas.width(), 0));
  const auto nudge = [&](double across, double down) {
    if (control) pan_by(QPointF(across, down) * kScrollPixels);
    return control;
  };
  switch (event.key()) {
    case Qt::Key_Up: return nudge(0, 1);
    case Qt::Key_Down: return nudge(0, -1);
    case Qt::Key_Left: return nudge(1, 0);
    case Qt::Key_Right: return nudge(-1, 0);
    case Qt::Key_PageUp: pan_by(page); break;
    case Qt::Key_PageDown: pan_by(-page); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: canvas.zoom_in(); break;
    case Qt::Key_Minus: canvas.zoom_out(); break;
    case Qt::Key_0: canvas.set_zoom(1); break;
    case Qt::Key_F:
      if (!control) canvas.fit();
      return !control;
    default: return false;
  }
  return true;
}

void Canvas::keyPressEvent(QKeyEvent* event) {
  State& state = *state_;
  if (!state.scene || event->modifiers().testFlag(Qt::AltModifier)) {
    event->ignore();
  } else if (event->matches(QKeySequence::SelectAll)) {
    state.select({state.picker().items_of(state.picker().cards_in(state.scene->bounds)).operators});
  } else {
    event->setAccepted(state.move_view(*event) || state.move_cursor(*event));
  }
}

void Canvas::mousePressEvent(QMouseEvent* event) {
  State& state = *state_;
  if (!state.scene || (event->button() != Qt::LeftButton && event->button() != Qt::MiddleButton)) {
    event->ignore();
    return;
  }
  state.pressed_at = state.dragged_to = event->position();
  state.drag = event->button() == Qt::LeftButton ? State::Drag::Undecided : State::Drag::Pan;
  if (state.minimap_place().contains(event->pos())) {
    state.drag = State::Drag::Minimap;
    mouseMoveEvent(event);
  }
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
  using Drag = State::Drag;
  State& state = *state_;
  const QPointF position = event->position();
  if (!state.scene || event->buttons() == Qt::NoButton) state.drag = Drag::None;
  if (state.drag == Drag::Undecided) {
    if ((position - state.pressed_at).manhattanLength() < QApplication::startDragDistance() / 2.0) return;
    state.drag = event->modifiers().testFlag(Qt::ShiftModifier) ? Drag::Band : Drag::Pan;
    setCursor(state.drag == Drag::Band ? Qt::CrossCursor : Qt::ClosedHandCursor);
  }
  const QPointF step = position - std::exchange(state.dragged_to, position);
  if (state.drag == Drag::None) {
    state.hover(position);
  } else if (state.drag == Drag::Pan) {
    state.pan_by(step);
  } else if (state.drag == Drag::Band) {
    update();
  } else if (const QRect place = state.minimap_place(); !place.isEmpty()) {
    centre_on(Minimap::to_scene(state.scene->bounds, place, position));
  }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
  State& state = *state_;
  const State::Drag drag = std::exchange(state.drag, State::Drag::None);
  if (!state.scene) return;
  const bool control = event->modifiers().testFlag(Qt::ControlModifier);
  unsetCursor();
  if (drag == State::Drag::Undecided) {
    state.click(state.hit_at(state.pressed_at), control || event->modifiers().testFlag(Qt::ShiftModifier));
  } else if (drag == State::Drag::Band) {
    const auto area = diagram::Rect::between(state.to_scene(state.pressed_at), state.to_scene(event->position()));
    const Items items{state.picker().items_of(state.picker().cards_in(area)).operators};
    state.cursor = -1;
    update();
    state.select(control ? combined(state.selection, items, false) : items);
  }
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
  const Hit hit = state_->hit_at(event->position());
  if (event->button() == Qt::LeftButton && hit.is_item()) {
    // The first click of the two has usually done this.
    if (selection().empty()) state_->click(hit, false);
    if (scene()) state_->activate(hit.card);
  } else if (!hit.on_frame_title) {
    mousePressEvent(event);
  }
}

void Canvas::wheelEvent(QWheelEvent* event) {
  const QPointF notches = QPointF(event->angleDelta()) / kNotch;
  if (!scene()) return;
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    state_->zoom_about(event->position(), std::pow(kWheelZoom, notches.y()));
    return;
  }
  // A plain wheel goes along the flow, and with Shift across it. A touchpad goes where it is pushed.
  const bool touchpad = !event->pixelDelta().isNull() && event->deviceType() == QInputDevice::DeviceType::TouchPad;
  const bool sideways = event->modifiers().testFlag(Qt::ShiftModifier) !=
                        (!touchpad && scene()->direction == diagram::Direction::LeftToRight);
  const QPointF pixels = touchpad ? QPointF(event->pixelDelta()) : notches * kScrollPixels;
  state_->pan_by(sideways ? pixels.transposed() : pixels);
}

void Canvas::contextMenuEvent(QContextMenuEvent* event) {
  State& state = *state_;
  if (!state.scene) return;
  Hit hit{.card = state.cursor};
  QPoint position = event->globalPos();
  if (event->reason() == QContextMenuEvent::Mouse) {
    hit = state.hit_at(event->pos());
  } else if (hit.card >= 0) {
    position = mapToGlobal(to_widget(state.scene->cards[hit.card].box.centre()).toPoint());
  }
  const QString key = QString::fromStdString(state.picker().block_key(hit));
  if (hit.card >= 0 && (state.marks.of_card(hit.card) & Marks::kSelected) == 0) {
    state.cursor = hit.card;
    state.select(state.picker().items_of({&hit.card, 1}));
  } else if (hit.card < 0 && hit.is_item() &&
             std::ranges::count(state.selection.tensors, hit.tensor.in(state.appearance.view)) == 0) {
    state.click(hit, false);
  }
  Q_EMIT context_menu_requested(position, key);
}

bool Canvas::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip && scene()) {
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), state_->picker().tooltip(state_->hit_at(help->pos())), this);
    return true;
  }
  if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture) state_->zoom_about(gesture->position(), 1 + gesture->value());
    return true;
  }
  if (event->type() == QEvent::Leave && std::exchange(state_->hovered_edge, -1) >= 0) update();
  return QWidget::event(event);
}

}  // namespace passlens::views
