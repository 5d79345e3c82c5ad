#include "app/window/graph_view.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QSplitter>

#include "app/window/workspace.h"
#include "views/controls.h"

namespace passlens::app {
namespace {

using views::Canvas;
using views::Item;
using views::Items;
using views::Side;

Items refs_of(const std::vector<Item>& items) {
  Items refs;
  for (const Item& item : items) {
    if (item.is_operator()) refs.operators.push_back({item.side, item.op});
    if (item.is_tensor()) refs.tensors.push_back({item.side, item.tensor});
  }
  return refs;
}

std::vector<Item> items_of(const Items& refs, int subgraph) {
  std::vector<Item> items;
  for (const auto& tensor : refs.tensors) items.push_back({subgraph, OperatorId::None, tensor.id, tensor.side});
  for (const auto& op : refs.operators) items.push_back({subgraph, op.id, TensorId::None, op.side});
  return items;
}

const diagram::Theme& canvas_theme() {
  return views::theme().dark ? diagram::Theme::dark() : diagram::Theme::light();
}

Canvas::Continuity continuity_of(Navigator::Move move) {
  if (move == Navigator::Move::Elsewhere) return Canvas::Continuity::Fresh;
  return move == Navigator::Move::Stepped ? Canvas::Continuity::KeepAnchor : Canvas::Continuity::KeepViewport;
}

QWidget* caption(const char* text) {
  return views::make_bar({nullptr, views::make_label(text, views::Tone::Muted), nullptr});
}

}  // namespace

GraphView::GraphView(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      workspace_(workspace),
      main_(make_canvas("Graph")),
      before_column_(new QWidget),
      after_caption_(caption("After")) {
  auto* after_column = new QWidget;
  views::stack_in(after_column, {after_caption_, main_})->setStretch(1, 1);
  auto* columns = new QSplitter;
  columns->setChildrenCollapsible(false);
  columns->addWidget(before_column_);
  columns->addWidget(after_column);
  views::stack_in(this, {columns});
  setFocusProxy(main_);
  set_mode(Mode::Diff);
  show_scene(Navigator::Move::Elsewhere);

  connect(&workspace.drawing, &Drawing::changed, this, &GraphView::show_scene);
  connect(&workspace.drawing, &Drawing::finished, this, &GraphView::reveal_if_ready);
  connect(&workspace, &Workspace::circumstances_changed, this, &GraphView::show_overlay);
  connect(&workspace.navigator, &Navigator::selection_changed, this, &GraphView::show_selection);
  connect(&workspace.navigator, &Navigator::frame_changed, this, [this] { show_cut({}); });
  connect(&workspace.navigator, &Navigator::reveal_requested, this, [this] {
    reveal_due_ = true;
    reveal_if_ready();
  });
}

Canvas* GraphView::make_canvas(const char* name) {
  auto* canvas = new Canvas;
  canvas->setObjectName(name);
  canvas->setAccessibleName(name);
  canvas->set_theme(canvas_theme());
  connect(canvas, &Canvas::selection_changed, this, &GraphView::take_selection);
  connect(canvas, &Canvas::activated, this, &GraphView::enter);
  connect(canvas, &Canvas::context_menu_requested, this, &GraphView::context_menu_requested);
  connect(canvas, &Canvas::block_toggled, this, [this](const QString& key) {
    workspace_.drawing.edit(
        [name = key.toStdString()](diagram::SceneOptions& options, const Graph&) { options.toggle(name); });
  });
  return canvas;
}

std::vector<Canvas*> GraphView::canvases() const {
  return before_ == nullptr ? std::vector{main_} : std::vector{main_, before_};
}

void GraphView::set_mode(Mode mode) {
  mode_ = mode;
  const bool both = mode == Mode::SideBySide;
  if (both && before_ == nullptr) {
    before_ = make_canvas("Graph before");
    before_->set_view(diagram::View::Before);
    before_->set_minimap_visible(false);
    before_->set_overlay(main_->appearance().overlay);
    views::stack_in(before_column_, {caption("Before"), before_})->setStretch(1, 1);
    before_->set_scene(main_->scene());
    main_->link_with(before_);
    show_selection();
  }
  before_column_->setVisible(both);
  after_caption_->setVisible(both);
  if (both) findChild<QSplitter*>()->setSizes({width(), width()});
  main_->set_view(both ? diagram::View::After : static_cast<diagram::View>(mode));
}

void GraphView::set_colouring(views::Colouring colouring) {
  colouring_ = colouring;
  show_overlay();
}

void GraphView::set_minimap_visible(bool visible) {
  main_->set_minimap_visible(visible);
}

void GraphView::highlight(const std::vector<Item>& items, Canvas::Emphasis emphasis) {
  const bool any = !items.empty();
  for (Canvas* canvas : canvases())
    canvas->set_highlight(refs_of(any ? items : kept_), any ? emphasis : Canvas::Emphasis::DimTheRest);
}

void GraphView::show_cut(std::vector<Item> kept) {
  kept_ = std::move(kept);
  highlight({}, Canvas::Emphasis::DimTheRest);
}

void GraphView::reveal(const Item& item) {
  const bool one_side = mode_ == Mode::Before || mode_ == Mode::After;
  if (one_side && !workspace_.navigator.frame().on_side(item, mode_ == Mode::Before ? Side::Before : Side::After))
    Q_EMIT diff_needed();
  Canvas* canvas = mode_ == Mode::SideBySide && item.side == Side::Before ? before_ : main_;
  if (item.is_operator()) canvas->reveal(diagram::OperatorRef{item.side, item.op});
  if (item.is_tensor()) canvas->reveal(diagram::TensorRef{item.side, item.tensor});
}

void GraphView::reveal_if_ready() {
  if (!reveal_due_ || !workspace_.drawing.is_current()) return;
  reveal_due_ = false;
  if (const Item item = workspace_.navigator.current(); !item.empty()) reveal(item);
}

void GraphView::show_scene(Navigator::Move move) {
  if (before_ != nullptr) before_->set_scene(workspace_.drawing.scene(), Canvas::Continuity::KeepViewport);
  main_->set_scene(workspace_.drawing.scene(), continuity_of(move));
  show_selection();
}

void GraphView::show_selection() {
  const diagram::ScenePointer& scene = main_->scene();
  // Until the frame's own scene arrives, the old selection is what anchors the view.
  if (!scene || scene->after != workspace_.navigator.frame().graph(Side::After)) return;
  for (Canvas* canvas : canvases()) canvas->set_selection(refs_of(workspace_.navigator.selection()));
}

void GraphView::show_overlay() {
  const auto apply = [this](const diagram::Overlay& overlay) {
    for (Canvas* canvas : canvases()) canvas->set_overlay(overlay);
  };
  if (colouring_ == views::Colouring::Kind) {
    colouring_job_.abandon();
    if (!main_->appearance().overlay.title.empty()) apply({});
    return;
  }
  colouring_job_.start(
      "Colouring", [apply, colouring = colouring_, around = workspace_.circumstances()](const views::Job::Worker&) {
        return [apply, overlay = views::overlay_of(colouring, around.cost_before.get(), around.cost_after.get(),
                                                   around.frame.subgraph)] { apply(overlay); };
      });
}

void GraphView::take_selection(const Items& items) {
  workspace_.navigator.select(items_of(items, workspace_.navigator.frame().subgraph));
}

void GraphView::enter(const Items& items) {
  const views::Frame& frame = workspace_.navigator.frame();
  for (const Item& item : items_of(items, frame.subgraph)) {
    const auto present = frame.find(item);
    if (!present) continue;
    const auto graph = frame.graph(present->side);
    if (present->is_tensor()) {
      if (const Operator* producer = graph->producer(present->tensor))
        workspace_.navigator.follow({present->with(producer->id)});
    } else if (const Ints called = called_subgraphs((*graph)[present->op]); !called.empty()) {
      workspace_.navigator.show_subgraph(called.back());
    }
  }
}

void GraphView::changeEvent(QEvent* event) {
  QWidget::changeEvent(event);
  if (event->type() != QEvent::PaletteChange) return;
  for (Canvas* canvas : canvases()) canvas->set_theme(canvas_theme());
}

}  // namespace passlens::app
