#include "views/panels/pass_list.h"

#include <QDropEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <algorithm>
#include <utility>

#include "views/style/icons.h"
#include "views/text.h"

namespace passlens::views {
namespace {

constexpr int kTextLeft = 32;
constexpr int kPadding = 4;

bool is_idle(const PassRow& row) {
  return row.step > 0 && !row.changed && row.badge.isEmpty();
}

void paint_tick(QPainter& painter, const QRectF& box, const PassRow& row) {
  const bool filled = row.ticked && row.changed;
  paint_rounded(painter, box, filled ? theme().accent : theme().surface,
                filled ? theme().accent : with_alpha(theme().muted, 120), 3);
  if (row.ticked) paint_glyph(painter, Glyph::Check, box, filled ? theme().surface : theme().muted);
}

class PassDelegate : public QStyledItemDelegate {
 public:
  explicit PassDelegate(PassModel* model) : QStyledItemDelegate(model), model_(model) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return {0, option.fontMetrics.height() * (row_at(index).effect.isEmpty() ? 1 : 2) + 2 * kPadding};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const PassRow& row = row_at(index);
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    const bool focused = option.state.testFlag(QStyle::State_HasFocus) && !selected;
    if (selected || focused || option.state.testFlag(QStyle::State_MouseOver)) {
      paint_rounded(*painter, option.rect.adjusted(kPadding, 0, -kPadding, 0),
                    selected ? theme().selection : theme().hover);
    }
    const int height = option.fontMetrics.height();
    QRect line(kTextLeft, option.rect.top() + kPadding, option.rect.width() - kTextLeft - 12, height);
    if (row.editable) paint_tick(*painter, QRectF(11, line.center().y() - 6, 14, 14), row);

    painter->save();
    const auto write = [&](const QString& text, Tone tone, Qt::Alignment alignment, int width) {
      painter->setPen(theme().color(tone));
      painter->drawText(line, static_cast<int>(alignment | Qt::AlignVCenter),
                        painter->fontMetrics().elidedText(text, Qt::ElideRight, width));
    };
    painter->setFont(small_);
    write(row.badge, row.badge_tone, Qt::AlignRight, line.width());
    const int badge_width = row.badge.isEmpty() ? 0 : painter->fontMetrics().horizontalAdvance(row.badge) + 6;
    QFont font = option.font;
    font.setStrikeOut(!row.ticked);
    painter->setFont(font);
    write(row.name, row.changed || selected ? Tone::Plain : Tone::Muted, Qt::AlignLeft, line.width() - badge_width);
    painter->setFont(small_);
    line.translate(0, height);
    write(row.effect, row.effect_tone, Qt::AlignLeft, line.width());
    painter->restore();
  }

  // The list handles the mouse itself.
  bool editorEvent(QEvent* event, QAbstractItemModel* model, const QStyleOptionViewItem& option,
                   const QModelIndex& index) override {
    return event->type() == QEvent::KeyPress && QStyledItemDelegate::editorEvent(event, model, option, index);
  }

 private:
  const PassRow& row_at(const QModelIndex& index) const {
    return model_->rows()[static_cast<std::size_t>(index.row())];
  }

  const PassModel* model_;
  QFont small_ = interface_font(0.88);
};

}  // namespace

void PassModel::set_rows(std::vector<PassRow> rows) {
  if (rows == rows_) return;
  if (rows.size() != rows_.size()) {
    beginResetModel();
    rows_ = std::move(rows);
    endResetModel();
    return;
  }
  rows_ = std::move(rows);
  Q_EMIT dataChanged(index(0), index(rowCount({}) - 1));
}

int PassModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

QVariant PassModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const PassRow& row = rows_[static_cast<std::size_t>(index.row())];
  switch (role) {
    case Qt::DisplayRole: return row.name;
    case Qt::AccessibleDescriptionRole: return row.effect;
    case Qt::ToolTipRole:
      return tool_tip((row.step < 0 ? row.name : QString("Step %1: %2").arg(row.step).arg(row.name)) + '\n' +
                      row.summary);
    case Qt::CheckStateRole: return row.editable ? QVariant(row.ticked ? Qt::Checked : Qt::Unchecked) : QVariant();
    default: return {};
  }
}

bool PassModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::CheckStateRole || !flags(index).testFlag(Qt::ItemIsUserCheckable)) return false;
  Q_EMIT ticked(index.row(), value.toInt() == Qt::Checked);
  return true;
}

Qt::ItemFlags PassModel::flags(const QModelIndex& index) const {
  if (!index.isValid()) return Qt::ItemIsDropEnabled;
  const Qt::ItemFlags basic = QAbstractListModel::flags(index);
  return rows_[static_cast<std::size_t>(index.row())].editable ? basic | Qt::ItemIsUserCheckable | Qt::ItemIsDragEnabled
                                                               : basic;
}

PassList::PassList(QWidget* parent) : QListView(parent), model_(new PassModel(this)) {
  setObjectName("Pass list");
  setAccessibleName("Passes");
  QListView::setModel(model_);
  setItemDelegate(new PassDelegate(model_));
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  setDragDropMode(InternalMove);
  viewport()->setAttribute(Qt::WA_Hover);
  connect(model_, &PassModel::ticked, this, &PassList::ticked);
}

void PassList::set_rows(std::vector<PassRow> rows) {
  const QScopedValueRollback guard(marking_, true);
  model_->set_rows(std::move(rows));
  hide_idle_rows();
}

void PassList::mark_step(int step) {
  const QScopedValueRollback guard(marking_, true);
  const bool unmoved = std::exchange(marked_step_, step) == step && currentIndex().isValid();
  hide_idle_rows();
  const auto row = std::ranges::find(rows(), step, &PassRow::step);
  // The keyboard may be resting on a row that has no step, to tick or move it.
  const bool resting = unmoved && hasFocus() && rows()[static_cast<std::size_t>(currentIndex().row())].step < 0;
  if (step >= 0 && row != rows().end() && !resting)
    setCurrentIndex(model_->index(static_cast<int>(row - rows().begin())));
}

void PassList::set_idle_hidden(bool hidden) {
  idle_hidden_ = hidden;
  hide_idle_rows();
}

int PassList::idle_count() const {
  return static_cast<int>(std::ranges::count_if(rows(), is_idle));
}

void PassList::hide_idle_rows() {
  QSet<QString> names;
  int index = 0;
  for (const PassRow& row : rows()) {
    const bool pending = row.ticked && row.step < 0;
    const bool noteworthy = pending ? noteworthy_.contains(row.name) : !is_idle(row) || row.step == marked_step_;
    if (noteworthy) names.insert(row.name);
    setRowHidden(index++, idle_hidden_ && !noteworthy);
  }
  noteworthy_ = names;
  scheduleDelayedItemsLayout();
}

void PassList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QListView::currentChanged(current, previous);
  if (marking_ || !current.isValid()) return;
  const int step = rows()[static_cast<std::size_t>(current.row())].step;
  if (step >= 0) Q_EMIT step_picked(step);
}

// A click on the box ticks the pass without going to its step.
void PassList::mousePressEvent(QMouseEvent* event) {
  const QModelIndex index = indexAt(event->position().toPoint());
  if (event->position().x() < kTextLeft - 2 && index.flags().testFlag(Qt::ItemIsUserCheckable)) {
    Q_EMIT ticked(index.row(), !rows()[static_cast<std::size_t>(index.row())].ticked);
  } else {
    QListView::mousePressEvent(event);
  }
}

void PassList::keyPressEvent(QKeyEvent* event) {
  if (event->modifiers().testFlag(Qt::ControlModifier) &&
      (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)) {
    const int direction = event->key() == Qt::Key_Up ? -1 : 1;
    int to = currentIndex().row() + direction;
    while (isRowHidden(to)) to += direction;
    request_move(currentIndex().row(), to);
  } else {
    QListView::keyPressEvent(event);
  }
}

void PassList::dropEvent(QDropEvent* event) {
  const QPoint point = event->position().toPoint();
  const QModelIndex under = indexAt(point);
  const int gap =
      under.isValid() ? under.row() + (point.y() > visualRect(under).center().y() ? 1 : 0) : model_->rowCount({});
  const int from = currentIndex().row();
  event->setDropAction(Qt::IgnoreAction);
  stopAutoScroll();
  setState(NoState);
  viewport()->update();
  request_move(from, std::max(gap > from ? gap - 1 : gap, 1));
}

void PassList::request_move(int from, int to) {
  const auto movable = [this](int row) { return model_->flags(model_->index(row)).testFlag(Qt::ItemIsDragEnabled); };
  if (from == to || !movable(from) || !movable(to)) return;
  Q_EMIT moved(from, to);
  const QScopedValueRollback guard(marking_, true);
  setCurrentIndex(model_->index(to));
}

}  // namespace passlens::views
