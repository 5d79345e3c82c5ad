#include "app/window/change_stepper.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "app/window/actions.h"
#include "app/window/graph_view.h"
#include "app/window/workspace.h"
#include "base/text.h"
#include "views/controls.h"
#include "views/text.h"

namespace passlens::app {

using views::Glyph;

ChangeStepper::ChangeStepper(Workspace& workspace, GraphView& view, const Menus& menus)
    : workspace_(workspace),
      view_(view),
      next_(add_action(menus.go, {"next-change", "&Next change", "N", Glyph::Down}, [this] { advance(1); })),
      previous_(
          add_action(menus.go, {"previous-change", "&Previous change", "Shift+N", Glyph::Up}, [this] { advance(-1); })),
      count_(views::make_label({}, views::Tone::Muted)) {
  count_->setObjectName("Changes");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(views::make_button(previous_));
  row->addWidget(views::make_button(next_));
  row->addSpacing(4);
  row->addWidget(count_);
  collect();

  connect(&workspace.drawing, &Drawing::changed, this, &ChangeStepper::collect);
  connect(&workspace.navigator, &Navigator::selection_changed, this, &ChangeStepper::show_count);
  connect(&workspace.drawing, &Drawing::finished, this, [this] {
    if (change_due_) show_a_change();
    if (std::exchange(stepped_, false) && seeks_) seek_if_out_of_sight();
  });
  connect(&workspace.navigator, &Navigator::frame_changed, this,
          [this](Navigator::Move move) { stepped_ = move == Navigator::Move::Stepped; });
  add_switch(menus.go, {"seek-changes", "Scroll to a change when none is in sight"}, true,
             [this](bool on) { seeks_ = on; });
}

void ChangeStepper::show_a_change() {
  change_due_ = !workspace_.drawing.is_current();
  if (change_due_) return;
  if (const views::Item item = workspace_.navigator.current(); !item.empty()) {
    workspace_.navigator.follow({item});
  } else {
    advance(1);
  }
}

void ChangeStepper::collect() {
  changes_.clear();
  if (const diagram::ScenePointer& scene = workspace_.drawing.scene(); scene) {
    int index = 0;
    for (const diagram::Card& card : scene->cards) {
      const bool has_operator = card.op.exists() || !card.members.empty();
      const bool is_old_place = card.moved && card.change == diff::Change::Removed;
      if (card.change != diff::Change::Unchanged && has_operator && !is_old_place) changes_.push_back(index);
      ++index;
    }
  }
  show_count();
}

int ChangeStepper::current_card() const {
  const views::Item item = workspace_.navigator.current();
  const diagram::ScenePointer& scene = workspace_.drawing.scene();
  if (item.empty() || !workspace_.drawing.is_current()) return -1;
  return item.is_operator() ? scene->card_of(diagram::OperatorRef{item.side, item.op})
                            : scene->card_of(diagram::TensorRef{item.side, item.tensor});
}

views::Item ChangeStepper::item_of(int card) const {
  const diagram::Card& shown = workspace_.drawing.scene()->cards[static_cast<std::size_t>(card)];
  const diagram::OperatorRef op = shown.op.exists() ? shown.op.in(diagram::View::Diff) : shown.members.front();
  return {workspace_.navigator.frame().subgraph, op.id, TensorId::None, op.side};
}

// A selection is what the user is watching, so it keeps the view where it is.
void ChangeStepper::seek_if_out_of_sight() {
  if (changes_.empty() || !workspace_.drawing.is_current() || !workspace_.navigator.current().empty()) return;
  views::Canvas& canvas = view_.canvas();
  const auto centre_of = [&](int card) {
    return workspace_.drawing.scene()->cards[static_cast<std::size_t>(card)].box.centre();
  };
  const auto in_sight = [&](int card) { return QRectF(canvas.rect()).contains(canvas.to_widget(centre_of(card))); };
  if (std::ranges::any_of(changes_, in_sight)) return;
  const auto distance = [&](int card) {
    return (canvas.to_widget(centre_of(card)) - canvas.rect().center()).manhattanLength();
  };
  canvas.centre_on(centre_of(std::ranges::min(changes_, {}, distance)));
}

void ChangeStepper::advance(int direction) {
  if (changes_.empty() || !workspace_.drawing.is_current()) return;
  const int here = current_card();
  const auto count = std::ssize(changes_);
  const auto place = direction > 0 ? std::ranges::upper_bound(changes_, here) - changes_.begin()
                                   : std::ranges::lower_bound(changes_, here) - changes_.begin() + count - 1;
  workspace_.navigator.follow({item_of(changes_[static_cast<std::size_t>(place % count)])});
}

void ChangeStepper::show_count() {
  const auto here = std::ranges::find(changes_, current_card());
  const std::string total = counted(std::ssize(changes_), "change");
  const std::string place = with_commas(here - changes_.begin() + 1) + " of " + with_commas(std::ssize(changes_));
  count_->setText(changes_.empty() ? QString() : views::shown(here == changes_.end() ? total : place));
  next_->setEnabled(!changes_.empty());
  previous_->setEnabled(!changes_.empty());
}

}  // namespace passlens::app
