#include "views/panels/banner.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include "views/controls.h"
#include "views/style/icons.h"

namespace passlens::views {

Banner::Banner(const QString& name, QWidget* parent)
    : QWidget(parent), label_(make_label()), choices_(new QHBoxLayout) {
  setObjectName(name);
  label_->setWordWrap(true);
  label_->setMinimumWidth(1);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* dismiss = new QAction(icon(Glyph::Close), "Dismiss", this);
  connect(dismiss, &QAction::triggered, this, [this] {
    hide();
    Q_EMIT dismissed();
  });

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(38, 6, 6, 7);
  row->addWidget(label_, 1);
  row->addLayout(choices_);
  row->addWidget(make_button(dismiss));
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  hide();
}

void Banner::tell(const QString& text, Tone tone, const std::vector<Choice>& choices) {
  tone_ = tone;
  label_->setText(text);
  while (const QLayoutItem* item = choices_->takeAt(0)) {
    item->widget()->hide();
    item->widget()->deleteLater();
    delete item;
  }
  for (const Choice& choice : choices) {
    auto* button = new QPushButton(choice.text);
    connect(button, &QPushButton::clicked, this, choice.act);
    choices_->addWidget(button);
  }
  show();
  update();
}

QString Banner::text() const {
  return label_->text();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QColor color = theme().color(tone_);
  painter.fillRect(rect(), theme().surface);
  painter.fillRect(rect(), with_alpha(color, 26));
  painter.fillRect(0, height() - 1, width(), 1, with_alpha(color, 90));
  paint_glyph(painter, tone_ == Tone::Bad ? Glyph::Warning : Glyph::Check, QRectF(12, 0, 16, height()), color);
}

}  // namespace passlens::views
