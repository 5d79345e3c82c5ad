#include "passes/plugin.h"

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "base/installation.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace passlens::passes {
namespace {

bool is_valid_name(const std::string& name) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
  return !name.empty() && name != "none" && kLetters.find(name.front()) != std::string_view::npos &&
         name.find_first_not_of(std::string(kLetters) + "0123456789-") == std::string::npos;
}

void check_passes(const std::vector<Pass>& passes, const std::string& library) {
  if (passes.empty()) fail("{} registers no pass", library);
  std::set<std::string> names;
  for (const Pass* pass : all_passes()) names.insert(pass->name);
  for (const Pass& pass : passes) {
    if (!is_valid_name(pass.name)) {
      fail("{}: '{}' is not a pass name; use lower-case words joined by '-'", library, printable(pass.name));
    }
    if (pass.run == nullptr) fail("{}: the pass '{}' has no function", library, pass.name);
    if (!names.insert(pass.name).second) fail("{}: there is already a pass '{}'", library, pass.name);
  }
}

}  // namespace

std::vector<const Pass*> adopt_plugin(PluginEntry* entry, const Path& library) {
  static std::mutex mutex;
  static std::map<PluginEntry*, std::vector<const Pass*>> adopted;
  const std::scoped_lock lock(mutex);
  if (const auto earlier = adopted.find(entry); earlier != adopted.end()) return earlier->second;

  const std::string ours(version());
  std::vector<Pass> passes;
  const char* theirs = entry(ours.c_str(), &passes);
  if (theirs == nullptr || theirs != ours) {
    fail("{} was built for Passlens {}, not {}; rebuild it", library.string(), printable(theirs ? theirs : "?"), ours);
  }
  check_passes(passes, library.string());
  for (const Pass& pass : passes) {
    const Registration registration(pass);
    adopted[entry].push_back(&find_pass(pass.name));
  }
  return adopted[entry];
}

std::vector<const Pass*> load_plugin(const Path& library) {
  return adopt_plugin(reinterpret_cast<PluginEntry*>(load_function(library, "passlens_plugin")), library);
}

}  // namespace passlens::passes
