#include "app/window/actions.h"

#include <QActionGroup>
#include <QMenu>

#include "app/window/settings.h"
#include "views/text.h"

namespace passlens::app {
namespace {

QAction* new_action(QMenu* menu, const ActionText& text) {
  QAction* action = menu->addAction(text.text);
  action->setObjectName(text.name);
  if (*text.keys != '\0') {
    action->setShortcut(QKeySequence(text.keys, QKeySequence::PortableText));
    action->setToolTip(action->toolTip() + " (" + text.keys + ")");
  }
  if (text.glyph) action->setIcon(views::icon(*text.glyph));
  action->setIconVisibleInMenu(false);
  return action;
}

}  // namespace

QAction* add_action(QMenu* menu, const ActionText& text, std::function<void()> act) {
  QAction* action = new_action(menu, text);
  QObject::connect(action, &QAction::triggered, menu, std::move(act));
  return action;
}

QAction* add_switch(QMenu* menu, const ActionText& text, bool on_by_default, const std::function<void(bool)>& act) {
  QAction* action = new_action(menu, text);
  action->setCheckable(true);
  QObject::connect(action, &QAction::toggled, menu, act);
  QObject::connect(action, &QAction::triggered, menu, [key = text.name](bool on) { remember(key, on); });
  action->setChecked(recall(text.name, on_by_default).toBool());
  return action;
}

std::vector<QAction*> add_choices(QMenu* menu, const std::vector<ActionText>& texts, int chosen,
                                  const std::function<void(int)>& act) {
  auto* group = new QActionGroup(menu);
  std::vector<QAction*> actions;
  for (const ActionText& text : texts) {
    const int index = static_cast<int>(actions.size());
    QAction* action = actions.emplace_back(add_action(menu, text, [act, index] { act(index); }));
    action->setCheckable(true);
    action->setChecked(index == chosen);
    group->addAction(action);
  }
  return actions;
}

void add_ticked(QMenu* menu, const QString& text, bool ticked, std::function<void()> act) {
  QAction* action = menu->addAction(views::menu_text(text));
  action->setCheckable(true);
  action->setChecked(ticked);
  QObject::connect(action, &QAction::triggered, menu, std::move(act));
}

void fill_on_demand(QMenu* menu, std::function<void(QMenu*)> fill) {
  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, fill = std::move(fill)] {
    menu->clear();
    fill(menu);
  });
}

}  // namespace passlens::app
