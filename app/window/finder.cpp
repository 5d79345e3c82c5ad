#include "app/window/finder.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <utility>

#include "app/window/actions.h"
#include "app/window/graph_view.h"
#include "app/window/workspace.h"
#include "base/text.h"
#include "views/controls.h"
#include "views/text.h"

namespace passlens::app {

Finder::Finder(Workspace& workspace, GraphView& view, const Menus& menus)
    : workspace_(workspace),
      view_(view),
      field_(views::make_field("Search", "Search")),
      count_(views::make_label({}, views::Tone::Muted)) {
  field_->addAction(views::icon(views::Glyph::Search), QLineEdit::LeadingPosition);
  field_->setToolTip("A name, a type, #index, a shape or a regular expression (Ctrl+F)");
  count_->setObjectName("Matches");
  count_->setFont(views::interface_font(0.85));
  auto* inside = new QHBoxLayout(field_);
  inside->setContentsMargins(0, 0, 8, 0);
  inside->addWidget(count_, 0, Qt::AlignRight);
  views::stack_in(this, {field_});
  field_->installEventFilter(this);
  setMinimumWidth(120);
  setMaximumWidth(260);

  connect(field_, &QLineEdit::textChanged, this, [this] { search(true); });
  connect(&workspace.drawing, &Drawing::finished, this, [this] {
    if (!field_->text().isEmpty()) search(false);
  });
  add_action(menus.go, {"find", "&Search", "Ctrl+F"}, [this] {
    field_->setFocus();
    field_->selectAll();
  });
  add_action(menus.go, {"next-match", "Next match", "F3"}, [this] { advance(1); });
  add_action(menus.go, {"previous-match", "Previous match", "Shift+F3"}, [this] { advance(-1); });
}

void Finder::find(const QString& query) {
  field_->setText(query);
  advance(1);
}

void Finder::search(bool typed) {
  const auto adopt = [this, typed](const std::vector<views::Item>& matches) {
    matches_ = matches;
    position_ = -1;
    view_.highlight(matches_, views::Canvas::Emphasis::LightMatches);
    if (typed && !matches_.empty()) view_.reveal(matches_.front());
    show_count();
    if (std::exchange(advance_due_, false)) advance(1);
  };
  if (field_->text().trimmed().isEmpty() || !workspace_.navigator.frame()) {
    job_.abandon();
    adopt({});
    return;
  }
  job_.start("Searching",
             [adopt, index = workspace_.search_index(), query = field_->text()](const views::Job::Worker& worker) {
               return [adopt, matches = index->find(query, worker.progress)] { adopt(matches); };
             });
}

void Finder::advance(int direction) {
  advance_due_ = job_.running();
  if (advance_due_ || matches_.empty()) return;
  const int count = static_cast<int>(matches_.size());
  position_ = (std::max(position_, direction < 0 ? 0 : -1) + direction + count) % count;
  workspace_.navigator.follow({matches_[static_cast<std::size_t>(position_)]});
  show_count();
}

void Finder::show_count() {
  const QString total = matches_.empty() ? "none" : views::shown(with_commas(std::ssize(matches_)));
  const QString text = position_ < 0 ? total : QString::number(position_ + 1) + " of " + total;
  count_->setText(field_->text().trimmed().isEmpty() ? QString() : text);
  field_->setTextMargins(0, 0, count_->sizeHint().width() + 4, 0);
}

// The index is built while the user reaches for the first key.
bool Finder::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::FocusIn && workspace_.navigator.frame()) {
    indexing_.start("Indexing", [index = workspace_.search_index()](const views::Job::Worker&) {
      index->prepare();
      return views::Job::Delivery();
    });
  }
  return false;
}

void Finder::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    advance(event->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
  } else if (event->key() == Qt::Key_Escape) {
    field_->clear();
    view_.setFocus();
  } else {
    QWidget::keyPressEvent(event);
  }
}

}  // namespace passlens::app
