#pragma once

#include <QAbstractTableModel>
#include <QTableView>
#include <functional>
#include <vector>

#include "views/style/theme.h"

namespace passlens::views {

struct Column {
  QString title;
  /// In characters; 0 takes the room that is left.
  int width = 0;
  bool numeric = false;

  bool operator==(const Column&) const = default;
};

struct Cell {
  Cell(QString words = {}, Tone manner = Tone::Plain) : text(std::move(words)), tone(manner) {}

  QString text;
  Tone tone;
};

/// Cells are made when they are shown, so a table may have millions.
struct Table {
  std::vector<Column> columns;
  int rows = 0;
  std::function<Cell(int row, int column)> cell;
  /// If set, rows have headers.
  std::function<QString(int row)> row_title{};
};

class TableModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  const Table& table() const { return table_; }
  void set_table(Table table);

  int rowCount(const QModelIndex& parent) const override;
  int columnCount(const QModelIndex& parent) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  Table table_;
};

class TableView : public QTableView {
  Q_OBJECT

 public:
  explicit TableView(const QString& name, QWidget* parent = nullptr);

  /// `placeholder` stands in for the rows if there are none.
  void set_table(Table table, const QString& placeholder = {});
  /// Selects a row, or none for -1, without emitting picked().
  void mark_row(int row);

 Q_SIGNALS:
  /// The user moved to a row.
  void picked(int row);

 protected:
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
  void paintEvent(QPaintEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;

 private:
  void size_columns();

  TableModel* model_;
  QString placeholder_;
  bool marking_ = false;
};

}  // namespace passlens::views
