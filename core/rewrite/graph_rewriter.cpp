#include "rewrite/graph_rewriter.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "base/text.h"
#include "rewrite/check.h"
#include "rewrite/litert_overwrite.h"
#include "rewrite/region.h"

namespace passlens {
namespace {

/// Even an exact rewrite gets this, since our own float kernels may sum in another order for the new operator.
constexpr double kRoundingShare = 1e-4;

Tolerance tolerance_for(const Changes& changes, const Claim& claim) {
  constexpr double kAny = std::numeric_limits<double>::max();
  if (changes.tolerance) return {*changes.tolerance, std::max(*changes.tolerance, kRoundingShare)};
  return claim.exactness == Exactness::Lossy ? Tolerance{kAny, kAny} : Tolerance{0, kRoundingShare};
}

/// In a graph too large for the cache, waiting for each record is most of the time of a pass that finds nothing.
void prefetch_upcoming([[maybe_unused]] const Graph& graph, [[maybe_unused]] const std::deque<OperatorId>& queue) {
#ifdef __GNUC__
  constexpr std::size_t kAhead = 12;
  if (queue.size() > kAhead && graph.has(queue[kAhead])) __builtin_prefetch(&graph[queue[kAhead]]);
#endif
}

bool calls_subgraphs(const Graph& graph) {
  return std::ranges::any_of(graph.operators(), [](const Operator* op) { return !called_subgraphs(*op).empty(); });
}

/// Equal stored numbers are not enough: readers outside the region must also take them at the same scale.
const Tensor* rescaled_result(const Region& region) {
  for (std::size_t index = 0; index < region.before->outputs().size(); ++index) {
    const Tensor& old = (*region.before)[region.before->outputs()[index]];
    const Tensor& now = (*region.after)[region.after->outputs()[index]];
    if (old.is_quantized() && now.is_quantized() && !same_encoding(old, now)) return &old;
  }
  return nullptr;
}

}  // namespace

void GraphRewriter::run(const Pass& pass) {
  pass.run(*this);
  for (auto& [id, declined] : declined_) {
    if (id == OperatorId::None || graph().has(id)) step_.declined.push_back(std::move(declined));
  }
}

std::vector<const Pass*> GraphRewriter::chosen_passes() const {
  step_.depends_on_recipe = true;
  std::vector<const Pass*> passes;
  passes.reserve(recipe_.entries.size());
  for (const Recipe::Entry& entry : recipe_.entries) passes.push_back(entry.pass);
  return passes;
}

bool GraphRewriter::run_nested(const Pass& pass) {
  const std::size_t rewrites = step_.rewrites.size();
  auto declined = std::exchange(declined_, {});
  pass.run(*this);
  declined_ = std::move(declined);
  return step_.rewrites.size() > rewrites;
}

void GraphRewriter::for_each_operator(const std::function<void(const Operator&)>& visit) {
  const Graph& graph = bench_.graph;
  std::deque<OperatorId> queue;
  std::vector<bool> queued(graph.operator_slots());
  const auto enqueue = [&](OperatorId id) {
    if (slot(id) >= queued.size()) queued.resize(graph.operator_slots());
    if (!queued[slot(id)]) queue.push_back(id);
    queued[slot(id)] = true;
  };
  // Following the links reads no record.
  const std::vector<const Operator*> order = graph.operators();
  for (OperatorId id = order.empty() ? OperatorId::None : order.front()->id; id != OperatorId::None;
       id = graph.next(id))
    enqueue(id);
  revisit_.clear();
  // Rewrites that undo each other would otherwise never end.
  for (std::size_t visits_left = 1000 + 64 * queue.size(); !queue.empty() && visits_left > 0; --visits_left) {
    context_.progress.poll();
    const OperatorId id = queue.front();
    queue.pop_front();
    queued[slot(id)] = false;
    prefetch_upcoming(graph, queue);
    if (graph.has(id) && !failed_.contains(id)) visit(graph[id]);
    if (!revisit_.empty()) std::ranges::for_each(std::exchange(revisit_, {}), enqueue);
  }
}

bool GraphRewriter::rewrite(const Operator* root, const Claim& claim, const std::function<void(Edit&)>& body) {
  context_.progress.poll();
  const OperatorId root_id = root == nullptr ? OperatorId::None : root->id;
  std::string fault;
  try {
    const std::optional<std::string> objection = objection_to(claim);
    if (recipe_.veto != nullptr && root != nullptr && claim.stage == Stage::Portable &&
        claim.exactness <= Exactness::Rounding) {
      if (auto harm = recipe_.veto(*this, *root, body)) throw Declined{std::move(*harm)};
    }
    Transaction edit(bench_, root);
    touched_ = true;
    try {
      body(edit);
    } catch (const Error& error) {
      edit.decline(error.what());
    }
    if (!edit.changed_anything()) return false;
    // The body runs first, so that only a rewrite that permission would really bring is listed as wanting it.
    if (objection) edit.decline(*objection);
    edit.finish();
    if (format() == Format::Tflite && claim.stage == Stage::Portable) {
      if (auto harm = find_litert_overwrite(graph(), edit.changes(), original().graph(subgraph()))) edit.decline(*harm);
    }
    Verdict verdict = check(edit.changes(), claim);
    if (verdict.outcome == Verdict::Outcome::Wrong) fail("{}", verdict.reason);
    edit.commit();
    record(root_id, claim, edit.changes(), std::move(verdict));
    return true;
  } catch (const Declined& declined) {
    declined_[root_id] = refusal(root, declined.reason);
    return false;
  } catch (const Error& error) {
    fault = error.what();
  } catch (const std::logic_error& error) {
    fault = error.what();
  }
  failed_.insert(root_id);
  step_.rolled_back.push_back(refusal(root, std::move(fault)));
  return false;
}

bool GraphRewriter::try_out(const Operator* root, const std::function<void(Edit&)>& body,
                            const std::function<void()>& inspect) {
  context_.progress.poll();
  Transaction edit(bench_, root);
  touched_ = true;
  try {
    body(edit);
    edit.finish();
  } catch (const Declined&) {
    return false;
  } catch (const Error&) {
    return false;
  }
  inspect();
  return true;
}

Refusal GraphRewriter::refusal(const Operator* root, std::string reason) const {
  if (root == nullptr) return {.subgraph = subgraph(), .reason = std::move(reason)};
  const int index = root->file_index >= 0 || root->origins.empty() ? root->file_index : root->origins.front();
  return {subgraph(), root->id, index, std::move(reason)};
}

std::optional<std::string> GraphRewriter::objection_to(const Claim& claim) const {
  const std::string gain = claim.gain.empty() ? "" : "; " + claim.gain;
  if (claim.stage == Stage::Lowering && !may_lower_)
    return fmt::format("a .{} file cannot hold the result", name_of(format()));
  if (claim.exactness == Exactness::Interface && !context_.allow_interface) {
    return "it changes the model's inputs or outputs, which needs --allow interface" + gain;
  }
  // A lowering is never exported, so it may move values without leave.
  if (claim.exactness == Exactness::Lossy && claim.stage == Stage::Portable && !context_.allow_lossy) {
    return "it changes results, which needs --allow lossy" + gain;
  }
  return std::nullopt;
}

Verdict GraphRewriter::check(const Changes& changes, const Claim& claim) const {
  if (changes.structural) return {};
  for (const bool wide : {false, true}) {
    const Region region = region_of(bench_, changes, wide);
    if (region.before->outputs().empty()) {
      const auto is_inert = [&](const Operator* op) { return is_removable(*region.before, *op); };
      if (std::ranges::all_of(region.before->operators(), is_inert)) return {};
      return {Verdict::Outcome::Unchecked, 0, "it has no result to compare"};
    }
    if (const Tensor* result = rescaled_result(region))
      return {Verdict::Outcome::Wrong, 0, fmt::format("'{}' changes its type or scale", printable(result->name))};
    Model before{.format = format()};
    if (calls_subgraphs(*region.before) || calls_subgraphs(*region.after)) before.graphs = model().graphs;
    Model after = before;
    before.graphs.push_back(region.before);
    after.graphs.push_back(region.after);
    Verdict verdict = check_equivalence(before, after,
                                        {.tolerance = tolerance_for(changes, claim),
                                         .subgraph = before.graph_count() - 1,
                                         .progress = context_.progress});
    // Only a wider region that runs can overrule a narrow one that differed.
    if (wide && verdict.outcome == Verdict::Outcome::Unchecked)
      throw Declined{"its results differ on made-up operands, and the real ones cannot be tried: " + verdict.reason};
    if (verdict.outcome != Verdict::Outcome::Wrong || !region.can_widen) return verdict;
  }
  return {Verdict::Outcome::Wrong, 0, "its results differ"};
}

void GraphRewriter::record(OperatorId root, const Claim& claim, const Changes& changes, Verdict verdict) {
  Rewrite rewrite{.subgraph = subgraph(),
                  .root = root,
                  .stage = claim.stage,
                  .exactness = claim.exactness,
                  .verdict = std::move(verdict)};
  declined_.erase(root);
  for (const auto& [id, old] : changes.old_operators) {
    if (graph().has(id)) revisit_.push_back(id);
    if (!changes.edited.contains(id)) continue;
    if (old) revisit_around(*old);
    if (graph().has(id)) {
      revisit_around(graph()[id]);
      (old ? rewrite.changed : rewrite.added).push_back(id);
    } else if (old) {
      rewrite.removed.push_back(id);
    }
  }
  step_.rewrites.push_back(std::move(rewrite));
  for (const std::string& message : changes.messages) {
    if (std::ranges::find(step_.messages, message) == step_.messages.end()) step_.messages.push_back(message);
  }
}

void GraphRewriter::revisit_around(const Operator& op) {
  for (const TensorId input : op.inputs) {
    if (!graph().has(input)) continue;
    if (const Operator* producer = graph().producer(input)) revisit_.push_back(producer->id);
    // The last reader left may now have the tensor to itself.
    if (graph().uses(input).size() == 1) revisit_.push_back(graph().uses(input).front().op);
  }
  for (const TensorId output : op.outputs) {
    if (!graph().has(output)) continue;
    for (const Use& use : graph().uses(output)) revisit_.push_back(use.op);
  }
}

}  // namespace passlens
