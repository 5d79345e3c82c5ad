#include "views/panels/welcome_page.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

#include "views/controls.h"
#include "views/style/flat_style.h"
#include "views/style/icons.h"
#include "views/text.h"

namespace passlens::views {
namespace {

constexpr int kColumnWidth = 380;

class EntryButton : public QAbstractButton {
 public:
  explicit EntryButton(const WelcomePage::Entry& entry) : entry_(entry) {
    setObjectName(entry.title);
    setAccessibleName(entry.title);
    setToolTip(tool_tip(entry.remark));
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    const int lines = fontMetrics().horizontalAdvance(entry.remark) > kColumnWidth - 28 ? 3 : 2;
    setFixedSize(kColumnWidth, lines * fontMetrics().height() + 24);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    paint_rounded(painter, rect(), theme().surface, underMouse() || hasFocus() ? theme().accent : theme().border, 7);
    const QRect box = rect().adjusted(14, 10, -14, -10);
    painter.setFont(interface_font(1, QFont::DemiBold));
    painter.setPen(theme().text);
    painter.drawText(box, Qt::AlignTop, painter.fontMetrics().elidedText(entry_.title, Qt::ElideMiddle, box.width()));
    painter.setFont(font());
    painter.setPen(theme().muted);
    painter.drawText(box.adjusted(0, fontMetrics().height() + 4, 0, 2), Qt::AlignTop | Qt::TextWordWrap, entry_.remark);
  }

 private:
  WelcomePage::Entry entry_;
};

}  // namespace

WelcomePage::WelcomePage(const std::vector<Entry>& samples, const std::vector<Entry>& recent, QWidget* parent)
    : QWidget(parent) {
  QLabel* logo = make_label();
  logo->setPixmap(QIcon(":/passlens.png").pixmap(QSize(64, 64), devicePixelRatio()));
  QLabel* title = make_label("Passlens");
  title->setFont(interface_font(2.2, QFont::DemiBold));
  auto* open = new QPushButton("Open a model…");
  open->setObjectName("Open a model");
  open->setProperty(kPrimaryButton, true);
  connect(open, &QPushButton::clicked, this, &WelcomePage::open_requested);
  setFocusProxy(open);

  auto* lists = new QHBoxLayout;
  lists->setSpacing(24);
  lists->addStretch();
  lists->addLayout(list_of("Samples", samples, &WelcomePage::sample_picked));
  if (!recent.empty()) lists->addLayout(list_of("Recent", recent, &WelcomePage::recent_picked));
  lists->addStretch();

  auto* column = new QVBoxLayout(this);
  column->setSpacing(8);
  column->addStretch(2);
  column->addWidget(logo, 0, Qt::AlignHCenter);
  column->addWidget(title, 0, Qt::AlignHCenter);
  column->addWidget(make_label("See what each optimisation does to a model, and what it buys.", Tone::Muted), 0,
                    Qt::AlignHCenter);
  column->addSpacing(14);
  column->addWidget(open, 0, Qt::AlignHCenter);
  column->addWidget(make_label("or drop a .tflite or .tosa file here", Tone::Muted), 0, Qt::AlignHCenter);
  column->addSpacing(26);
  column->addLayout(lists);
  column->addStretch(3);
}

QBoxLayout* WelcomePage::list_of(const QString& heading, const std::vector<Entry>& entries,
                                 void (WelcomePage::*signal)(int)) {
  auto* column = new QVBoxLayout;
  column->setSpacing(8);
  QLabel* label = make_label(heading.toUpper(), Tone::Muted);
  label->setFont(interface_font(0.85, QFont::DemiBold));
  column->addWidget(label);
  int index = 0;
  for (const Entry& entry : entries) {
    auto* button = new EntryButton(entry);
    connect(button, &QAbstractButton::clicked, this, [this, signal, index] { Q_EMIT(this->*signal)(index); });
    column->addWidget(button);
    ++index;
  }
  column->addStretch();
  return column;
}

}  // namespace passlens::views
