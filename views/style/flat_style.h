#pragma once

namespace passlens::views {

/// A button with this property set is the main one of its page, and is filled with the accent colour.
constexpr const char* kPrimaryButton = "primary";

/// Gives the application its flat look and its font. A style sheet would do the same, but slows the start.
void install_style();

}  // namespace passlens::views
