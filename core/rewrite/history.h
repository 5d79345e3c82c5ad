#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rewrite/pass.h"

namespace passlens {

/// What the check of a rewrite, or of a whole model, found.
struct Verdict {
  enum class Outcome : std::uint8_t { Structural, Identical, Close, Unchecked, Wrong };

  Outcome outcome = Outcome::Structural;
  double largest_difference = 0;
  /// Why it is Unchecked or Wrong.
  std::string reason{};

  /// "bit-exact", "largest difference 1.2e-07", "not checked: ...".
  std::string text() const;
};

/// Whichever says less for the result.
Verdict weaker(const Verdict& a, const Verdict& b);

struct Rewrite {
  int subgraph = 0;
  OperatorId root = OperatorId::None;
  Stage stage = Stage::Portable;
  Exactness exactness = Exactness::Exact;
  OperatorIds removed;
  OperatorIds added;
  OperatorIds changed;
  Verdict verdict;
};

/// A match that was left alone, or a rewrite that was rolled back.
struct Refusal {
  int subgraph = 0;
  /// None if it concerns the whole graph.
  OperatorId op = OperatorId::None;
  /// The operator's index in the file, or that of its first origin; else -1.
  int file_index = -1;
  std::string reason;
};

/// The model after one pass, and how it got there.
struct Step {
  /// Null for the model as loaded.
  const Pass* pass = nullptr;
  /// The same pointer as in the step before if nothing changed.
  Snapshot model;
  std::vector<Rewrite> rewrites;
  std::vector<Refusal> declined;
  /// Rewrites that failed their check. Each is a fault of the pass.
  std::vector<Refusal> rolled_back;
  std::vector<std::string> messages;
  double seconds = 0;
  /// The pass asked which others were chosen.
  bool depends_on_recipe = false;

  /// The pass's name, or "original".
  std::string name() const;
  /// Lowering if any rewrite was.
  Stage stage() const;
  int unchecked() const;
  /// The weakest of its rewrites' verdicts.
  Verdict verdict() const;
};

/// Passes to run, in order.
struct Recipe {
  struct Entry {
    const Pass* pass = nullptr;
    /// If false its lowering rewrites are declined, so that what is shown is what is exported.
    bool may_lower = true;
    bool operator==(const Entry&) const = default;
  };

  std::vector<Entry> entries;
  Context context;
  /// If set, only this many entries are run.
  std::optional<std::size_t> until{};
  /// If set, it may try out each rewrite that promises the same results, and give a reason to decline it.
  std::optional<std::string> (*veto)(Rewriter&, const Operator& root, const std::function<void(Edit&)>& body) = nullptr;
};

/// The number of the step that a number, a pass name or "last" stands for. Throws Error.
std::size_t steps_until(const Recipe& recipe, std::string_view number_or_pass);

struct History {
  Recipe recipe;
  /// Step 0 is the model as loaded, and step i follows entry i - 1.
  std::vector<std::shared_ptr<const Step>> steps;
  /// Set if a pass left a broken graph. The steps then end with the last good one.
  std::string failure;

  const Step& last() const { return *steps.back(); }
  /// The step that a number or a pass name stands for. Throws Error.
  int find_step(std::string_view number_or_pass) const;
};

using StepListener = std::function<void(const History& so_far)>;

/// Runs every pass. Throws Cancelled, but nothing else.
History run_passes(Snapshot model, Recipe recipe, const StepListener& on_step = {});
/// The steps of `earlier` as far as both recipes begin alike.
History kept_steps(const History& earlier, Recipe recipe);
/// Keeps those, and runs only the rest.
History rerun_passes(const History& earlier, Recipe recipe, const StepListener& on_step = {});

}  // namespace passlens
