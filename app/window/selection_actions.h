#pragma once

namespace passlens::app {

class GraphView;
class Workspace;
struct Menus;

/// Moving along edges, tracing, going back, and collapsing blocks; and the canvas's context menu.
void add_selection_actions(Workspace& workspace, GraphView& view, const Menus& menus);

}  // namespace passlens::app
