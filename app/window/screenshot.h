#pragma once

#include "base/files.h"

class QWidget;

namespace passlens::app {

/// Saves what a window shows as .png or .bmp, whole or not at all. Throws Error.
void save_screenshot(QWidget& window, const Path& path);

}  // namespace passlens::app
