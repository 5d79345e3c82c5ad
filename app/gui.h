#pragma once

#include <string>

#include "app/request.h"
#include "diff/comparison.h"

namespace passlens::app {

struct WindowRequest {
  /// Empty for the welcome page.
  std::string model;
  PassRequest passes;
  /// A number or a pass name; empty for 0.
  std::string step;
  std::string compare;
  std::string screenshot;
  /// "light" or "dark"; empty for the user's setting.
  std::string theme;
  /// The panel to bring to the front, such as "memory".
  std::string panel;
  /// A search whose first match is selected.
  std::string find;
};

struct DiagramRequest {
  Format format = Format::Tflite;
  std::shared_ptr<const Graph> graph;
  /// Drawn in place of `graph` if set.
  const diff::Comparison* comparison = nullptr;
  bool left_to_right = false;
  /// Its extension chooses SVG, dot, PNG or PDF.
  Path output;
  bool dark = false;
  bool fold_unchanged = false;
  /// Draws each repetition, and each group that a pass made, as one card.
  bool collapse = false;
};

// All that needs Qt is in a module that is loaded on demand, so that other commands start in milliseconds.
// Each of these loads it and calls its entry point below. Both throw Error.

int run_window(const WindowRequest& request);
void save_diagram(const DiagramRequest& request);

}  // namespace passlens::app

extern "C" {
int passlens_run_window(const passlens::app::WindowRequest& request);
void passlens_save_diagram(const passlens::app::DiagramRequest& request);
}
