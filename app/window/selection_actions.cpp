#include "app/window/selection_actions.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <algorithm>

#include "app/window/actions.h"
#include "app/window/graph_view.h"
#include "app/window/workspace.h"
#include "diagram/blocks.h"
#include "views/trace.h"

namespace passlens::app {
namespace {

using diagram::Block;
using diagram::SceneOptions;
using views::Flow;
using views::Glyph;
using views::Item;
using Emphasis = views::Canvas::Emphasis;

Drawing::Edit collapse_all(Block::Source source) {
  return [source](SceneOptions& options, const Graph& graph) {
    for (const Block& block : diagram::find_blocks(graph)) {
      // A scope around nearly everything would leave one card and nothing to read.
      const bool is_everything =
          source == Block::Source::Scope && 10 * std::ssize(block.operators) > 9 * graph.operator_count();
      if (block.source == source && !is_everything) options.collapsed.insert(block.key);
    }
  };
}

Drawing::Edit collapse_around(OperatorId op) {
  return [op](SceneOptions& options, const Graph& graph) {
    const std::vector<Block> blocks = diagram::find_blocks(graph);
    for (const Block* block : diagram::blocks_around(blocks, op)) {
      if (options.collapsed.insert(block->key).second) return;
    }
  };
}

void add_block_actions(Drawing& drawing, QMenu* menu) {
  add_action(menu, {"collapse-repeats", "Collapse &repeated blocks", "Ctrl+["},
             [&drawing] { drawing.edit(collapse_all(Block::Source::Repetition)); });
  add_action(menu, {"collapse-scopes", "Collapse name &scopes"},
             [&drawing] { drawing.edit(collapse_all(Block::Source::Scope)); });
  add_action(menu, {"collapse-groups", "Collapse strips and &groups"},
             [&drawing] { drawing.edit(collapse_all(Block::Source::Group)); });
  add_action(menu, {"expand-all", "&Expand all", "Ctrl+]"},
             [&drawing] { drawing.edit([](SceneOptions& options, const Graph&) { options.collapsed.clear(); }); });
  menu->addSeparator();
  add_switch(menu, {"outline-blocks", "&Outline blocks"}, false, [&drawing](bool on) {
    drawing.edit([on](SceneOptions& options, const Graph&) { options.outline_blocks = on; });
  });
}

void add_trail_actions(Navigator& navigator, QMenu* menu) {
  menu->addSeparator();
  QAction* back = add_action(menu, {"back", "&Back", "Alt+Left", Glyph::Back}, [&navigator] { navigator.retrace(-1); });
  QAction* forward =
      add_action(menu, {"forward", "&Forward", "Alt+Right", Glyph::Forward}, [&navigator] { navigator.retrace(1); });
  const auto enable = [&navigator, back, forward] {
    back->setEnabled(navigator.can_retrace(-1));
    forward->setEnabled(navigator.can_retrace(1));
  };
  enable();
  QObject::connect(&navigator, &Navigator::selection_changed, menu, enable);
}

void go_along(Navigator& navigator, const Graph& graph, const Item& item, Flow flow) {
  std::vector<Item> neighbours = views::neighbours_of(graph, item, flow);
  if (neighbours.empty()) return;
  std::ranges::reverse(neighbours);
  navigator.select(neighbours);
  Q_EMIT navigator.reveal_requested();
}

void copy_name(const Graph& graph, const Item& item) {
  const TensorIds named = views::signals_of(graph, item, Flow::Downstream);
  if (!named.empty()) QGuiApplication::clipboard()->setText(QString::fromStdString(graph[named.front()].name));
}

void add_item_actions(Workspace& workspace, GraphView& view, QMenu* menu) {
  Navigator& navigator = workspace.navigator;
  const auto add = [&](const ActionText& text, const std::function<void(const Graph&, const Item&)>& act) {
    QAction* action = add_action(menu, text, [&navigator, act] {
      const Item item = navigator.current();
      act(*navigator.frame().graph(item.side), item);
    });
    action->setEnabled(false);
    QObject::connect(&navigator, &Navigator::selection_changed, action,
                     [&navigator, action] { action->setEnabled(!navigator.current().empty()); });
  };
  add({"producers", "Go to &producers", "P"},
      [&navigator](const Graph& graph, const Item& item) { go_along(navigator, graph, item, Flow::Upstream); });
  add({"consumers", "Go to &consumers", "C"},
      [&navigator](const Graph& graph, const Item& item) { go_along(navigator, graph, item, Flow::Downstream); });
  add({"trace-upstream", "Trace &upstream", "Shift+P"}, [&view](const Graph& graph, const Item& item) {
    view.highlight(views::trace(graph, item, Flow::Upstream), Emphasis::DimTheRest);
  });
  add({"trace-downstream", "Trace &downstream", "Shift+C"}, [&view](const Graph& graph, const Item& item) {
    view.highlight(views::trace(graph, item, Flow::Downstream), Emphasis::DimTheRest);
  });
  add({"collapse-around", "Collapse its &block", "B"},
      [&workspace](const Graph&, const Item& item) { workspace.drawing.edit(collapse_around(item.op)); });
  add({"copy-name", "Copy &name"}, copy_name);

  // Only in the graph, since fields and dialogs have their own use for Escape.
  QAction* clear = add_action(menu, {"clear-selection", "Clear selection and trace", "Esc"}, [&navigator, &view] {
    navigator.select({});
    view.highlight({}, Emphasis::LightMatches);
  });
  clear->setShortcutContext(Qt::WidgetWithChildrenShortcut);
  view.addAction(clear);
}

void show_context_menu(Drawing& drawing, QMenu* selection, const QPoint& position, const QString& block_key) {
  auto* menu = new QMenu(selection->parentWidget());
  menu->setObjectName("Context menu");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  if (!block_key.isEmpty()) {
    add_action(menu, {"toggle-block", "Collapse or expand this block"}, [&drawing, key = block_key.toStdString()] {
      drawing.edit([key](SceneOptions& options, const Graph&) { options.toggle(key); });
    });
    menu->addSeparator();
  }
  menu->addActions(selection->actions());
  menu->popup(position);
}

}  // namespace

void add_selection_actions(Workspace& workspace, GraphView& view, const Menus& menus) {
  menus.view->addSeparator();
  add_block_actions(workspace.drawing, menus.view->addMenu("Bloc&ks"));
  add_trail_actions(workspace.navigator, menus.go);
  add_item_actions(workspace, view, menus.selection);
  QObject::connect(&view, &GraphView::context_menu_requested, &view,
                   [&workspace, menu = menus.selection](const QPoint& position, const QString& key) {
                     show_context_menu(workspace.drawing, menu, position, key);
                   });
}

}  // namespace passlens::app
