#pragma once

#include <optional>

#include "views/style/theme.h"

class QMenu;
class QWidget;

namespace passlens::app {

/// Sets the application's style, font and theme. Without a choice, the theme is the remembered one.
void prepare_appearance(std::optional<views::ThemeChoice> choice = {});
/// Also makes the theme follow the desktop while that is the choice.
void add_theme_actions(QMenu* menu, QWidget* window);

}  // namespace passlens::app
