#include "app/gui.h"

#include "base/installation.h"
#include "base/shared_library.h"

namespace passlens::app {
namespace {

template <typename Function>
Function* entry_point(const char* name) {
  return reinterpret_cast<Function*>(load_function(private_folder() / PASSLENS_GUI_MODULE, name));
}

}  // namespace

int run_window(const WindowRequest& request) {
  return entry_point<decltype(passlens_run_window)>("passlens_run_window")(request);
}

void save_diagram(const DiagramRequest& request) {
  entry_point<decltype(passlens_save_diagram)>("passlens_save_diagram")(request);
}

}  // namespace passlens::app
