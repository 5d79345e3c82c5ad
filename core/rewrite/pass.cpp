#include "rewrite/pass.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace passlens {
namespace {

std::map<std::string, Pass>& registry() {
  static std::map<std::string, Pass> passes;
  return passes;
}

std::string canonical(std::string_view name) {
  std::string result = lower_case(name);
  std::ranges::replace(result, '_', '-');
  std::erase(result, ' ');
  return result;
}

}  // namespace

Registration::Registration(Pass pass) {
  std::string key = canonical(pass.name);
  registry().emplace(std::move(key), std::move(pass));
}

std::vector<const Pass*> all_passes() {
  std::vector<const Pass*> passes;
  for (const auto& [name, pass] : registry()) passes.push_back(&pass);
  return passes;
}

const Pass& find_pass(std::string_view name) {
  const std::string key = canonical(name);
  if (const auto found = registry().find(key); found != registry().end()) return found->second;
  std::vector<std::string> names;
  for (const auto& [known, pass] : registry()) names.push_back(known);
  fail("there is no pass '{}'; did you mean '{}'?", printable(name), nearest(key, names));
}

}  // namespace passlens
