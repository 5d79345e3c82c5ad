#pragma once

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace passlens::views {

/// Names the oldest running job once it has taken a noticeable time, with its progress and a button to cancel it.
class ActivityBar : public QWidget {
 public:
  explicit ActivityBar(QWidget* parent = nullptr);

 private:
  void show_job();

  QLabel* label_;
  QProgressBar* progress_;
  QTimer ticks_;
};

}  // namespace passlens::views
