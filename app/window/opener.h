#pragma once

#include <QObject>

class QMenu;
class QWidget;

namespace passlens::app {

class Document;

/// The ways to open a file: dialogs, recent files, samples and dropping it on the window.
class Opener : public QObject {
 public:
  Opener(Document& document, QMenu* menu, QWidget* window);

  QWidget* make_welcome_page();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void ask();
  void ask_to_compare();
  void open_sample(int index);
  void fill_recent(QMenu* menu);

  Document& document_;
  QWidget* window_;
};

}  // namespace passlens::app
