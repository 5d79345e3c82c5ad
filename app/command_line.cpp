#include "app/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/commands/command.h"
#include "base/error.h"
#include "base/installation.h"
#include "base/text.h"

namespace passlens::app {
namespace {

struct OptionAdder {
  CLI::App& parser;
  const Option& option;

  CLI::Option* operator()(bool* flag) const { return parser.add_flag(option.flags, *flag, option.help); }
  CLI::Option* operator()(CommaList list) const { return (*this)(list.items)->delimiter(','); }
  CLI::Option* operator()(std::vector<std::string>* values) const { return add(*values)->allow_extra_args(false); }
  CLI::Option* operator()(int* number) const { return add(*number); }
  CLI::Option* operator()(std::string* text) const { return add(*text); }

  template <typename Value>
  CLI::Option* add(Value& value) const {
    const bool positional = !option.flags.starts_with('-');
    return parser.add_option(option.flags, value, option.help)->type_name(positional ? "" : option.value_name);
  }
};

std::string footer_for(const Command& command, const std::vector<Command>& commands) {
  std::string text;
  if (command.name.empty()) {
    std::vector<std::vector<std::string>> rows;
    for (const Command& other : commands) {
      if (!other.name.empty()) rows.push_back({"  " + other.name, other.summary});
    }
    text = "Commands, each with its own --help:\n" + text_table(rows, "ll") + "\n";
  }
  return text + "Examples:\n  " + joined(command.examples, "\n  ");
}

const Command& command_named(const std::string& word, const std::vector<Command>& commands) {
  if (const auto found = std::ranges::find(commands, word, &Command::name); found != commands.end()) return *found;
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const Command& command : commands) names.push_back(command.name);
  const bool could_be_a_file = word.find_first_of("-./\\") != std::string::npos || std::filesystem::exists(word);
  if (word.empty() || !could_be_a_file) {
    std::erase(names, "");
    fail("'{}' is neither a command nor a file; did you mean '{}'?", word, nearest(word, names));
  }
  return command_named("", commands);
}

}  // namespace

int run_command_line(int argc, char** argv, std::string& subject) {
  const std::vector<Command> commands = all_commands();
  const Command& command = command_named(argc > 1 ? argv[1] : "", commands);
  const std::string invocation = command.name.empty() ? "passlens" : "passlens " + command.name;
  CLI::App parser(command.summary, invocation);
  parser.set_version_flag("--version", fmt::format("passlens {}", version()));
  parser.footer(footer_for(command, commands));
  for (const Option& option : command.options)
    std::visit(OptionAdder{parser, option}, option.target)->required(option.required);

  const int skipped = command.name.empty() ? 0 : 1;
  try {
    parser.parse(argc - skipped, argv + skipped);
  } catch (const CLI::Success& answered) {
    return parser.exit(answered);
  } catch (const CLI::ParseError& error) {
    fail("{}; see {} --help", error.what(), invocation);
  }
  const auto model = std::ranges::find(command.options, "MODEL", &Option::flags);
  if (model != command.options.end()) subject = *std::get<std::string*>(model->target);
  return command.run();
}

}  // namespace passlens::app
