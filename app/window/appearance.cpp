#include "app/window/appearance.h"

#include <QApplication>
#include <QEvent>
#include <QMenu>
#include <algorithm>

#include "app/window/actions.h"
#include "app/window/settings.h"
#include "views/canvas/fonts.h"
#include "views/style/flat_style.h"

namespace passlens::app {
namespace {

using views::ThemeChoice;

constexpr const char* kTheme = "theme";
constexpr double kPointSize = 9;

ThemeChoice chosen = ThemeChoice::Desktop;

class DesktopFollower : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::ThemeChange && chosen == ThemeChoice::Desktop) views::apply_theme(chosen);
    return false;
  }
};

}  // namespace

void prepare_appearance(std::optional<ThemeChoice> choice) {
  views::install_style();
  QFont font(views::bundled_font_family());
  // Someone who has asked the desktop for large text gets it.
  const double desktop_size = QApplication::font().pointSizeF();
  font.setPointSizeF(desktop_size > 12 ? desktop_size - 1 : kPointSize);
  // Shaping Latin text would take a tenth of the start. Scripts that need it still get it.
  font.setStyleStrategy(QFont::PreferNoShaping);
  QApplication::setFont(font);
  chosen = choice.value_or(static_cast<ThemeChoice>(std::clamp(recall(kTheme).toInt(), 0, 2)));
  views::apply_theme(chosen);
}

void add_theme_actions(QMenu* menu, QWidget* window) {
  add_choices(menu, {{"theme-desktop", "&Follow the desktop"}, {"theme-light", "&Light"}, {"theme-dark", "&Dark"}},
              static_cast<int>(chosen), [](int index) {
                chosen = static_cast<ThemeChoice>(index);
                remember(kTheme, index);
                views::apply_theme(chosen);
              });
  window->installEventFilter(new DesktopFollower(window));
}

}  // namespace passlens::app
