#pragma once

#include <QWidget>
#include <vector>

class QBoxLayout;

namespace passlens::views {

/// What the window shows without a model: a way to open one, the samples and recent files.
class WelcomePage : public QWidget {
  Q_OBJECT

 public:
  struct Entry {
    QString title;
    QString remark;
  };

  WelcomePage(const std::vector<Entry>& samples, const std::vector<Entry>& recent, QWidget* parent = nullptr);

 Q_SIGNALS:
  void open_requested();
  void sample_picked(int index);
  void recent_picked(int index);

 private:
  QBoxLayout* list_of(const QString& heading, const std::vector<Entry>& entries, void (WelcomePage::*signal)(int));
};

}  // namespace passlens::views
