#pragma once

#include <vector>

#include "views/panels/pass_list.h"

namespace passlens::app {

class Workspace;

/// The model as loaded, then one row for each pass of the plan.
std::vector<views::PassRow> pass_rows(const Workspace& workspace);

}  // namespace passlens::app
