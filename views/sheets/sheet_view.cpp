#include "views/sheets/sheet_view.h"

#include <QEvent>

namespace passlens::views {
namespace {

QString style_sheet() {
  QString css = QString(
                    "p { margin-top: 0; margin-bottom: 5px }"
                    "td { padding: 2px 6px 2px 0 }"
                    "table { margin-top: 2px }"
                    "td.label { padding: 5px 0 0 0 }"
                    "a { color: %1; text-decoration: none }"
                    ".title { font-size: large; font-weight: 600 }"
                    ".heading { color: %2; font-size: small; font-weight: 600; margin-top: 13px; margin-bottom: 3px }"
                    ".code { font-family: monospace; font-size: small; white-space: pre-wrap }")
                    .arg(theme().accent.name(), theme().muted.name());
  for (const Tone tone : {Tone::Muted, Tone::Accent, Tone::Good, Tone::Bad}) {
    css += QString(".tone%1 { color: %2 }").arg(static_cast<int>(tone)).arg(theme().color(tone).name());
  }
  return css;
}

}  // namespace

SheetView::SheetView(QWidget* parent) : QTextBrowser(parent) {
  setFrameShape(QFrame::NoFrame);
  setOpenLinks(false);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  document()->setDocumentMargin(12);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& address) {
    // A copy, since following it replaces the sheet.
    const Link link = sheet_.links().at(address.toString().toUInt());
    Q_EMIT followed(link);
  });
}

void SheetView::set_sheet(Sheet sheet) {
  const bool same_text = sheet.html() == sheet_.html();
  sheet_ = std::move(sheet);
  if (!same_text) render_sheet();
}

void SheetView::render_sheet() {
  document()->setDefaultStyleSheet(style_sheet());
  setHtml(sheet_.html());
}

void SheetView::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) render_sheet();
}

}  // namespace passlens::views
