#pragma once

#include <QString>
#include <functional>
#include <optional>
#include <vector>

#include "views/style/icons.h"

class QAction;
class QMenu;

namespace passlens::app {

/// Each part of the window adds its own commands to these, so that the keyboard reaches them all.
struct Menus {
  QMenu* file;
  QMenu* view;
  QMenu* passes;
  QMenu* go;
  QMenu* selection;
};

struct ActionText {
  /// Its object name, and for a switch its key in the settings.
  const char* name;
  const char* text;
  /// Such as "Ctrl+O".
  const char* keys = "";
  std::optional<views::Glyph> glyph{};
};

QAction* add_action(QMenu* menu, const ActionText& text, std::function<void()> act);
/// A switch that is remembered between runs. `act` is called at once if it does not start off.
QAction* add_switch(QMenu* menu, const ActionText& text, bool on_by_default, const std::function<void(bool)>& act);
/// Of which exactly one is ticked.
std::vector<QAction*> add_choices(QMenu* menu, const std::vector<ActionText>& texts, int chosen,
                                  const std::function<void(int)>& act);
/// A ticked or unticked entry of a menu that is filled afresh whenever it opens.
void add_ticked(QMenu* menu, const QString& text, bool ticked, std::function<void()> act);
/// Has `fill` fill the menu each time that it opens.
void fill_on_demand(QMenu* menu, std::function<void(QMenu*)> fill);

}  // namespace passlens::app
