#include "views/controls.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

namespace passlens::views {
namespace {

template <typename Widget>
Widget* named(const QString& name) {
  auto* widget = new Widget;
  widget->setObjectName(name);
  widget->setAccessibleName(name);
  return widget;
}

class ArrowKeeper : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() != QEvent::ShortcutOverride) return false;
    const auto* press =
        static_cast<const QKeyEvent*>(event);  // NOLINT(cppcoreguidelines-pro-type-static-cast-downcast)
    if (press->matches(QKeySequence::MoveToNextChar) || press->matches(QKeySequence::MoveToPreviousChar))
      event->accept();
    return false;
  }
};

}  // namespace

QLabel* make_label(const QString& text, Tone tone) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  // Palette roles follow the theme by themselves.
  if (tone == Tone::Muted) label->setForegroundRole(QPalette::PlaceholderText);
  if (tone == Tone::Bad) label->setForegroundRole(QPalette::BrightText);
  return label;
}

QLineEdit* make_field(const QString& name, const QString& placeholder) {
  auto* field = named<QLineEdit>(name);
  field->setPlaceholderText(placeholder);
  return field;
}

QComboBox* make_chooser(const QString& name) {
  auto* chooser = named<QComboBox>(name);
  chooser->setToolTip(name);
  chooser->setFocusPolicy(Qt::TabFocus);
  chooser->setMaxVisibleItems(24);
  chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  return chooser;
}

QToolButton* make_button(QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  return button;
}

QToolButton* make_framed_button(QAction* action) {
  QToolButton* button = make_button(action);
  button->setAutoRaise(false);
  return button;
}

QToolButton* make_menu_button(const QString& name, const QIcon& icon, QMenu* menu) {
  auto* button = named<QToolButton>(name);
  button->setText(name);
  button->setToolTip(name);
  button->setIcon(icon);
  button->setAutoRaise(true);
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  return button;
}

QWidget* make_rule() {
  auto* rule = new QWidget;
  rule->setFixedHeight(1);
  rule->setBackgroundRole(QPalette::Mid);
  rule->setAutoFillBackground(true);
  return rule;
}

QWidget* make_bar(std::initializer_list<QWidget*> controls) {
  auto* bar = new QWidget;
  bar->setBackgroundRole(QPalette::Base);
  bar->setAutoFillBackground(true);
  bar->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(10, 6, 10, 4);
  row->setSpacing(6);
  for (QWidget* control : controls) {
    if (control == nullptr) {
      row->addStretch();
    } else {
      row->addWidget(control);
    }
  }
  return bar;
}

QBoxLayout* stack_in(QWidget* owner, std::initializer_list<QWidget*> widgets) {
  auto* column = new QVBoxLayout(owner);
  column->setContentsMargins({});
  column->setSpacing(0);
  for (QWidget* widget : widgets) column->addWidget(widget);
  return column;
}

void keep_arrow_keys(QWidget* widget) {
  widget->installEventFilter(new ArrowKeeper(widget));
}

}  // namespace passlens::views
