#pragma once

#include <vector>

#include "app/request.h"

// The pass list as the user edits it. Every edit gives a selection that the command line could have stated.
namespace passlens::app {

struct PlannedPass {
  const Pass* pass = nullptr;
  bool enabled = true;
};

/// With the skipped passes in their places.
std::vector<PlannedPass> plan_of(const passes::Selection& selection);

passes::Selection with_pass_enabled(passes::Selection selection, const Pass& pass, bool enabled);
/// Positions are those of plan_of().
passes::Selection with_pass_moved(passes::Selection selection, int from, int to);
passes::Selection with_pass_inserted(passes::Selection selection, const Pass& pass, int position);
/// `permission` is a word of --allow.
passes::Selection with_permission(passes::Selection selection, const std::string& permission, bool granted);
/// Makes the selection run the pass, with the permission that it needs, if it does not already.
passes::Selection with_fix(passes::Selection selection, const Pass& pass);
/// Ends the selection at a step of its history.
passes::Selection ending_at(passes::Selection selection, const History& history, int step);

// Each of these also changes whatever else in the request would no longer go with it.

PassRequest with_pipeline(PassRequest request, const std::string& pipeline);
PassRequest with_target(PassRequest request, const std::string& target);
PassRequest with_budget(PassRequest request, const std::string& budget);

}  // namespace passlens::app
