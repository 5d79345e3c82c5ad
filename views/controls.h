#pragma once

#include <QString>
#include <initializer_list>

#include "views/style/theme.h"

class QAction;
class QBoxLayout;
class QComboBox;
class QIcon;
class QLabel;
class QLineEdit;
class QMenu;
class QToolButton;
class QWidget;

// Small widgets and layouts, made alike everywhere. A control's name is its object name and its accessible name.
namespace passlens::views {

/// A label that never takes its text for HTML.
QLabel* make_label(const QString& text = {}, Tone tone = Tone::Plain);
QLineEdit* make_field(const QString& name, const QString& placeholder);
QComboBox* make_chooser(const QString& name);
QToolButton* make_button(QAction* action);
/// With an outline, for one that would otherwise pass for a label.
QToolButton* make_framed_button(QAction* action);
QToolButton* make_menu_button(const QString& name, const QIcon& icon, QMenu* menu);

/// A line across a column of widgets.
QWidget* make_rule();
/// A row of controls above a panel's content. A null entry is a stretch.
QWidget* make_bar(std::initializer_list<QWidget*> controls);
/// Fills `owner` with widgets from top to bottom, without margins.
QBoxLayout* stack_in(QWidget* owner, std::initializer_list<QWidget*> widgets);
/// Lets a widget have the Left and Right keys, which otherwise step through the passes.
void keep_arrow_keys(QWidget* widget);

}  // namespace passlens::views
