#pragma once

#include <QWidget>
#include <memory>

#include "ir/records.h"
#include "views/job.h"

class QLabel;
class QStackedWidget;
class QTabBar;
class QToolButton;

namespace passlens::views {

class Chart;
class TableView;

/// A constant's histogram, statistics and values, and any tensor's quantisation channel by channel.
class WeightsView : public QWidget {
  Q_OBJECT

 public:
  explicit WeightsView(QWidget* parent = nullptr);

  static bool has_something_for(const Tensor& tensor);
  void set_tensor(const std::shared_ptr<const Tensor>& tensor);

 Q_SIGNALS:
  void export_requested(const std::shared_ptr<const passlens::Tensor>& tensor);

 private:
  struct Contents;
  void show_contents(const std::shared_ptr<const Contents>& contents);
  void show_nothing(const QString& reason);

  std::shared_ptr<const Tensor> tensor_;
  Job job_{this};
  QTabBar* tabs_;
  QToolButton* export_;
  Chart* histogram_;
  QLabel* statistics_;
  TableView* stored_;
  TableView* channels_;
};

}  // namespace passlens::views
