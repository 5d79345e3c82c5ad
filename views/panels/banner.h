#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "views/style/theme.h"

class QBoxLayout;
class QLabel;

namespace passlens::views {

/// A message across the top of the window that does not stop the user, with buttons for what to do next.
class Banner : public QWidget {
  Q_OBJECT

 public:
  struct Choice {
    QString text;
    std::function<void()> act;
  };

  explicit Banner(const QString& name, QWidget* parent = nullptr);

  void tell(const QString& text, Tone tone, const std::vector<Choice>& choices = {});
  QString text() const;

 Q_SIGNALS:
  void dismissed();

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QLabel* label_;
  QBoxLayout* choices_;
  Tone tone_ = Tone::Accent;
};

}  // namespace passlens::views
