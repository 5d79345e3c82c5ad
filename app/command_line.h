#pragma once

#include <string>

namespace passlens::app {

/// Runs the command that the arguments name and returns its exit status. Bad usage throws Error.
/// `subject` is set to the file that the command works on, for messages.
int run_command_line(int argc, char** argv, std::string& subject);

}  // namespace passlens::app
