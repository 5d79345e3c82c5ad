#pragma once

#include "app/request.h"
#include "views/cost.h"

namespace passlens::app {

/// What a model costs on the request's target. A model with lowered operators is priced as what `exported` gives, the
/// same step without them, and each figure goes to the operator that carries on that work. Never throws for the model's
/// sake.
views::CostPointer price(const Snapshot& shown, const std::function<Snapshot()>& exported, const PassRequest& request);

}  // namespace passlens::app
