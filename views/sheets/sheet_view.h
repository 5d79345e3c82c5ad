#pragma once

#include <QTextBrowser>

#include "views/sheets/sheet.h"

namespace passlens::views {

/// Shows a Sheet. Its text can be copied, and Tab and Enter reach its links.
class SheetView : public QTextBrowser {
  Q_OBJECT

 public:
  explicit SheetView(QWidget* parent = nullptr);

  void set_sheet(Sheet sheet);

 Q_SIGNALS:
  void followed(const passlens::views::Link& link);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void render_sheet();

  Sheet sheet_;
};

}  // namespace passlens::views
