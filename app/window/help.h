#pragma once

class QMenu;
class QWidget;

namespace passlens::app {

/// The list of keys, read from the window's own actions, and the version.
void add_help_actions(QMenu* menu, QWidget* window);

}  // namespace passlens::app
