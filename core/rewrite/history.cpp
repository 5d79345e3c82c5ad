#include "rewrite/history.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace passlens {

std::string Verdict::text() const {
  switch (outcome) {
    case Outcome::Structural: return "proved by structure";
    case Outcome::Identical: return "bit-exact";
    case Outcome::Close: return fmt::format("largest difference {:.2g}", largest_difference);
    case Outcome::Unchecked: return "not checked: " + reason;
    case Outcome::Wrong: break;
  }
  return "wrong: " + reason;
}

std::string Step::name() const {
  return pass == nullptr ? "original" : pass->name;
}

Stage Step::stage() const {
  return std::ranges::count(rewrites, Stage::Lowering, &Rewrite::stage) > 0 ? Stage::Lowering : Stage::Portable;
}

int Step::unchecked() const {
  const auto is_unchecked = [](const Rewrite& rewrite) {
    return rewrite.verdict.outcome == Verdict::Outcome::Unchecked;
  };
  return static_cast<int>(std::ranges::count_if(rewrites, is_unchecked));
}

Verdict Step::verdict() const {
  Verdict weakest;
  for (const Rewrite& rewrite : rewrites) weakest = weaker(weakest, rewrite.verdict);
  return weakest;
}

Verdict weaker(const Verdict& a, const Verdict& b) {
  return std::pair(a.outcome, a.largest_difference) < std::pair(b.outcome, b.largest_difference) ? b : a;
}

std::size_t steps_until(const Recipe& recipe, std::string_view number_or_pass) {
  const std::size_t last = recipe.until.value_or(recipe.entries.size());
  if (number_or_pass == "last") return last;
  std::int64_t number = 0;
  const char* end = number_or_pass.data() + number_or_pass.size();
  if (const auto parsed = std::from_chars(number_or_pass.data(), end, number); parsed.ptr == end) {
    if (number < 0 || std::cmp_greater(number, last) || parsed.ec == std::errc::result_out_of_range) {
      fail("there is no step {}; the last is {}", number_or_pass, last);
    }
    return number;
  }
  const Pass* pass = &find_pass(number_or_pass);
  const auto index =
      static_cast<std::size_t>(std::ranges::find(recipe.entries, pass, &Recipe::Entry::pass) - recipe.entries.begin());
  if (index >= last) fail("the pass '{}' is not among those that are run", pass->name);
  return index + 1;
}

int History::find_step(std::string_view number_or_pass) const {
  const std::size_t step = steps_until(recipe, number_or_pass);
  if (step >= steps.size()) fail("step {} was not reached: {}", step, failure);
  return static_cast<int>(step);
}

}  // namespace passlens
