#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace passlens::app {

/// Exit statuses.
constexpr int kDone = 0;
constexpr int kAnswerIsNo = 1;
constexpr int kBadInput = 2;

/// A list that is given as "a,b,c", or by repeating its option.
struct CommaList {
  std::vector<std::string>* items;
};

struct Option {
  /// "-o,--output" for an option, or a bare name such as "MODEL" for a positional argument.
  std::string flags;
  /// What the help calls its value, such as "FILE".
  std::string value_name;
  std::string help;
  /// A bool is a flag; a vector takes one value each time that the option is given.
  std::variant<bool*, int*, std::string*, std::vector<std::string>*, CommaList> target;
  bool required = false;
};

/// A command describes itself with this, so that only one file needs the slow-to-compile parser.
/// Its options point into state that `run` keeps alive.
struct Command {
  /// Empty for the window.
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  /// Returns the exit status. An Error is printed, with the model's name unless it holds that already, and gives 2.
  std::function<int()> run;
};

/// Makes a command known. A command's file holds one of these at namespace scope.
class CommandRegistration {
 public:
  /// `position` orders the commands in the help.
  CommandRegistration(int position, Command (*make)());
};

std::vector<Command> all_commands();

}  // namespace passlens::app
