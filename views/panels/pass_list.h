#pragma once

#include <QAbstractListModel>
#include <QListView>
#include <QSet>
#include <vector>

#include "views/style/theme.h"

namespace passlens::views {

struct PassRow {
  QString name;
  QString summary{};
  /// Unticked passes do not run.
  bool ticked = true;
  /// Whether it may be unticked and moved.
  bool editable = true;
  /// Its step in the history, or -1 if it has not run.
  int step = -1;
  bool changed = false;
  /// On the right, such as "−210".
  QString badge{};
  Tone badge_tone = Tone::Muted;
  /// Under the name of a pass that changed something.
  QString effect{};
  Tone effect_tone = Tone::Muted;

  bool operator==(const PassRow&) const = default;
};

class PassModel : public QAbstractListModel {
  Q_OBJECT

 public:
  using QAbstractListModel::QAbstractListModel;

  const std::vector<PassRow>& rows() const { return rows_; }
  void set_rows(std::vector<PassRow> rows);

  int rowCount(const QModelIndex& parent) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  /// Only emits ticked(): the rows change when their owner says so.
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  Qt::DropActions supportedDropActions() const override { return Qt::MoveAction; }

 Q_SIGNALS:
  void ticked(int row, bool on);

 private:
  std::vector<PassRow> rows_;
};

/// The passes with their effects. Rows can be ticked, and moved by dragging or with Ctrl+Up and Ctrl+Down.
class PassList : public QListView {
  Q_OBJECT

 public:
  explicit PassList(QWidget* parent = nullptr);

  const std::vector<PassRow>& rows() const { return model_->rows(); }
  void set_rows(std::vector<PassRow> rows);
  /// Selects the row of a step without emitting step_picked().
  void mark_step(int step);
  /// Hides the passes that have nothing to say. One that is running again stays as it was meanwhile.
  void set_idle_hidden(bool hidden);
  /// How many ran and have nothing to say.
  int idle_count() const;

 Q_SIGNALS:
  void step_picked(int step);
  void ticked(int row, bool on);
  /// `to` is the row that it is to have afterwards.
  void moved(int from, int to);

 protected:
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void request_move(int from, int to);
  void hide_idle_rows();

  PassModel* model_;
  int marked_step_ = -1;
  bool marking_ = false;
  bool idle_hidden_ = false;
  QSet<QString> noteworthy_;
};

}  // namespace passlens::views
