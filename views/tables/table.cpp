#include "views/tables/table.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>

#include "views/text.h"

namespace passlens::views {
namespace {

QVariant alignment_of(const Column& column) {
  return (Qt::AlignVCenter | (column.numeric ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

}  // namespace

void TableModel::set_table(Table table) {
  beginResetModel();
  table_ = std::move(table);
  endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : table_.rows;
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Column& column = table_.columns[static_cast<std::size_t>(index.column())];
  const auto cell = [&] { return table_.cell(index.row(), index.column()); };
  switch (role) {
    case Qt::DisplayRole: return cell().text;
    case Qt::ForegroundRole: return theme().color(cell().tone);
    case Qt::ToolTipRole: return column.numeric || cell().text.isEmpty() ? QVariant() : tool_tip(cell().text);
    case Qt::TextAlignmentRole: return alignment_of(column);
    default: return {};
  }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation == Qt::Vertical)
    return role == Qt::DisplayRole && table_.row_title ? table_.row_title(section) : QVariant();
  if (section < 0 || section >= columnCount({})) return {};
  const Column& column = table_.columns[static_cast<std::size_t>(section)];
  if (role == Qt::TextAlignmentRole) return alignment_of(column);
  return role == Qt::DisplayRole ? column.title : QVariant();
}

TableView::TableView(const QString& name, QWidget* parent) : QTableView(parent), model_(new TableModel(this)) {
  setObjectName(name);
  setAccessibleName(name);
  QTableView::setModel(model_);
  setFrameShape(QFrame::NoFrame);
  setShowGrid(false);
  setTextElideMode(Qt::ElideMiddle);
  setWordWrap(false);
  setTabKeyNavigation(false);
  setCornerButtonEnabled(false);
  setSelectionBehavior(SelectRows);
  setSelectionMode(SingleSelection);
  setHorizontalScrollMode(ScrollPerPixel);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setFixedHeight(fontMetrics().height() + 11);
  horizontalHeader()->setMinimumSectionSize(44);
  verticalHeader()->setHighlightSections(false);
  verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
  verticalHeader()->setResizeContentsPrecision(0);
  verticalHeader()->hide();
}

void TableView::set_table(Table table, const QString& placeholder) {
  const QScopedValueRollback guard(marking_, true);
  const bool same_columns = table.columns == model_->table().columns;
  placeholder_ = placeholder;
  verticalHeader()->setVisible(static_cast<bool>(table.row_title));
  if (table.row_title && table.rows > 0)
    verticalHeader()->setFixedWidth(fontMetrics().horizontalAdvance(table.row_title(table.rows - 1) + "000"));
  horizontalHeader()->setVisible(table.rows > 0);
  model_->set_table(std::move(table));
  if (!same_columns) size_columns();
}

void TableView::size_columns() {
  int index = 0;
  for (const Column& column : model_->table().columns) {
    horizontalHeader()->setSectionResizeMode(index,
                                             column.width == 0 ? QHeaderView::Stretch : QHeaderView::Interactive);
    if (column.width > 0) setColumnWidth(index, (column.width + 3) * fontMetrics().horizontalAdvance('0'));
    ++index;
  }
}

void TableView::mark_row(int row) {
  const QScopedValueRollback guard(marking_, true);
  if (row < 0) {
    selectionModel()->clear();
  } else if (row != currentIndex().row() || !selectionModel()->hasSelection()) {
    setCurrentIndex(model_->index(row, 0));
  }
}

void TableView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTableView::currentChanged(current, previous);
  if (!marking_ && current.isValid() && current.row() != previous.row()) Q_EMIT picked(current.row());
}

// Qt would make the first row current, which must not count as the user's choice.
void TableView::focusInEvent(QFocusEvent* event) {
  const QScopedValueRollback guard(marking_, true);
  QTableView::focusInEvent(event);
}

void TableView::paintEvent(QPaintEvent* event) {
  QTableView::paintEvent(event);
  if (model_->table().rows > 0) return;
  QPainter painter(viewport());
  painter.setPen(theme().muted);
  painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
}

}  // namespace passlens::views
