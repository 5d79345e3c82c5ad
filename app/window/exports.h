#pragma once

#include <QString>

#include "ir/kind.h"

namespace passlens::app {

class GraphView;
class Saver;
class Workspace;
struct Menus;

/// Exporting the model and the diagram, and copying the command that does the same.
void add_export_actions(Workspace& workspace, GraphView& view, Saver& saver, const Menus& menus);

/// For a file dialog: the format's own files, and C arrays.
QString model_filters(Format format);
/// With its dot.
QString model_extension(Format format);

}  // namespace passlens::app
