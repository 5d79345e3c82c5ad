#pragma once

#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QTemporaryDir>
#include <QTextBlock>
#include <QTextBrowser>

#include "app/window/appearance.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "base/error.h"
#include "formats/model_file.h"
#include "samples/samples.h"
#include "views/canvas/canvas.h"
#include "views/panels/banner.h"
#include "views/text.h"

namespace passlens::test {

/// The real window, used as a person would. Each act returns once the window has nothing left to work out.
/// What cannot be done throws, which fails the test.
class Driver {
 public:
  explicit Driver(app::PassRequest request = {}) : workspace(prepared(std::move(request))) {
    window.resize(1440, 900);
    window.show();
    activate();
  }

  Path path(const char* name) const { return views::to_path(folder_.filePath(name)); }

  Path saved(const Model& model, const char* name = "model.tflite") const {
    save_model(model, path(name));
    return path(name);
  }

  void open(const Model& model) {
    workspace.document.open(saved(model));
    settle();
  }
  void open_sample(std::string_view name) { open(samples::find(name).make()); }

  static void wait_until(const std::function<bool()>& condition) {
    constexpr int kPatience = 300'000;
    if (!QTest::qWaitFor(condition, kPatience)) fail("the window did not get there in time");
  }
  void settle() const {
    wait_until([this] { return workspace.is_idle(); });
    QApplication::processEvents();
  }

  template <typename Widget = QWidget>
  Widget& the(const char* name) const {
    auto* found = window.findChild<Widget*>(name);
    if (found == nullptr) fail("the window has no '{}'", name);
    return *found;
  }
  views::Canvas& canvas() const { return the<views::Canvas>("Graph"); }
  const views::Frame& frame() const { return workspace.navigator.frame(); }
  QString text_of(const char* sheet) const { return the<QTextBrowser>(sheet).toPlainText(); }
  QString banner(const char* name = "Banner") const {
    return the(name).isVisible() ? the<views::Banner>(name).text() : QString();
  }
  QString cell(const char* table, int row, int column) const {
    return the<QAbstractItemView>(table).model()->index(row, column).data().toString();
  }
  int rows(const char* table) const { return the<QAbstractItemView>(table).model()->rowCount(); }

  /// Such as "Ctrl+E", on whatever has the focus.
  void press(const char* keys) {
    const QKeyCombination key = QKeySequence(keys)[0];
    QTest::keyClick(QApplication::focusWidget() != nullptr ? QApplication::focusWidget() : &window, key.key(),
                    key.keyboardModifiers());
    settle();
  }

  void type(const char* field, const QString& text) {
    auto& edit = the<QLineEdit>(field);
    edit.setFocus();
    edit.selectAll();
    QTest::keyClick(&edit, Qt::Key_Delete);
    QTest::keyClicks(&edit, text);
    settle();
  }

  void trigger(const char* action) {
    if (!the<QAction>(action).isEnabled()) fail("'{}' is disabled", action);
    the<QAction>(action).trigger();
    settle();
  }

  void choose(const char* chooser, const QString& text) {
    auto& box = the<QComboBox>(chooser);
    const int index = box.findText(text, Qt::MatchContains);
    if (index < 0) fail("'{}' does not offer '{}'", chooser, text.toStdString());
    box.setCurrentIndex(index);
    Q_EMIT box.activated(index);
    settle();
  }

  /// Picks an entry of a menu that is filled when it opens.
  void pick_from(const QString& title, const QString& entry) {
    for (QMenu* menu : window.findChildren<QMenu*>()) {
      if (menu->menuAction()->iconText() != title) continue;
      Q_EMIT menu->aboutToShow();
      for (QAction* action : menu->actions()) {
        if (action->text() != entry) continue;
        action->trigger();
        settle();
        return;
      }
    }
    fail("no menu '{}' offers '{}'", title.toStdString(), entry.toStdString());
  }

  void click(QWidget& widget, const QPointF& point, Qt::KeyboardModifiers modifiers = {}) {
    QTest::mouseClick(&widget, Qt::LeftButton, modifiers, point.toPoint());
    settle();
  }

  void click_cell(const char* table, int row, int column = 0) {
    auto& view = the<QAbstractItemView>(table);
    const QModelIndex index = view.model()->index(row, column);
    view.scrollTo(index);
    click(*view.viewport(), view.visualRect(index).center());
  }

  void click_operator(int id, Qt::KeyboardModifiers modifiers = {}) {
    const diagram::OperatorRef op{diagram::Side::After, OperatorId{id}};
    canvas().reveal(op);
    canvas().setFocus();
    click(canvas(), canvas().rect_of(op).topLeft() + QPointF(14, 8), modifiers);
  }

  void click_link(const char* sheet, const QString& text) {
    auto& browser = the<QTextBrowser>(sheet);
    QTextCursor cursor;
    do {
      cursor = browser.document()->find(text, cursor, QTextDocument::FindCaseSensitively);
    } while (!cursor.isNull() && !cursor.charFormat().isAnchor());
    if (cursor.isNull()) fail("no link '{}' in: {}", text.toStdString(), browser.toPlainText().toStdString());
    cursor.setPosition(cursor.selectionStart() + 1);
    browser.setTextCursor(cursor);
    browser.ensureCursorVisible();
    click(*browser.viewport(), browser.cursorRect(cursor).center());
  }

  /// Answers the file dialog that is open.
  Path answer(const char* name) {
    QDialog* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr) fail("no file dialog is open");
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(folder_.filePath(name));
    dialog->accept();
    activate();
    return path(name);
  }

  app::Workspace workspace;
  app::MainWindow window{workspace};

 private:
  static app::PassRequest prepared(app::PassRequest request) {
    app::prepare_appearance();
    return request;
  }

  void activate() {
    window.activateWindow();
    wait_until([this] { return QApplication::activeWindow() == &window; });
    settle();
  }

  QTemporaryDir folder_;
};

}  // namespace passlens::test
