#pragma once

#include "base/files.h"
#include "base/json.h"
#include "rewrite/history.h"

namespace passlens::app {

/// What each pass did and declined, and where each operator of the last step came from.
Json report_of(const History& history);

/// Writes the listing, the dot graph and the exported model of every step.
void dump_steps(const History& history, const Path& folder);

}  // namespace passlens::app
