#include "app/window/costs.h"

#include <algorithm>

#include "app/window/document.h"
#include "app/window/navigator.h"
#include "app/window/pricing.h"

namespace passlens::app {
namespace {

using views::Job;

Snapshot exported_form(const Snapshot& model, const History& history, const Progress& progress) {
  const auto step = std::ranges::find(history.steps, model, &Step::model);
  if (step == history.steps.end()) return model;
  const bool lowered = std::any_of(history.steps.begin(), step + 1,
                                   [](const auto& earlier) { return earlier->stage() == Stage::Lowering; });
  return lowered ? without_lowering(history, static_cast<int>(step - history.steps.begin()), progress).last().model
                 : model;
}

}  // namespace

Costs::Costs(const Document& document, const Navigator& navigator, QObject* parent)
    : QObject(parent),
      document_(document),
      navigator_(navigator),
      target_(document.request().target),
      micro_(targets_micro(document.request())) {
  const auto forget = [this] {
    job_.abandon();
    known_.clear();
    paused_ = true;
  };
  connect(&document, &Document::opened, this, forget);
  connect(&document, &Document::closed, this, forget);
  connect(&document, &Document::request_changed, this, &Costs::retarget);
  connect(&document, &Document::history_changed, this, &Costs::update);
}

views::CostPointer Costs::of(const Snapshot& model) const {
  const auto found = known_.find(model.get());
  return found == known_.end() ? nullptr : found->second;
}

void Costs::resume() {
  paused_ = false;
  update();
}

void Costs::retarget() {
  const PassRequest& request = document_.request();
  if (request.target == target_ && targets_micro(request) == micro_) return;
  target_ = request.target;
  micro_ = targets_micro(request);
  job_.abandon();
  known_.clear();
  Q_EMIT changed();
  update();
}

void Costs::update() {
  if (paused_ || job_.running() || !document_.is_open()) return;
  const auto history = document_.history();
  std::vector<Snapshot> wanted{history->steps.front()->model, document_.other()};
  if (!navigator_.is_waiting()) wanted.insert(wanted.end(), {navigator_.frame().after, navigator_.frame().before});
  for (const auto& step : history->steps) wanted.push_back(step->model);
  std::erase_if(known_, [&](const auto& entry) {
    return entry.first != navigator_.frame().after.get() && entry.first != navigator_.frame().before.get() &&
           std::ranges::count(wanted, entry.first, &Snapshot::get) == 0;
  });

  const auto next = std::ranges::find_if(wanted, [this](const Snapshot& model) { return model && !of(model); });
  if (next == wanted.end()) return;
  job_.start("Estimating", [this, model = *next, history, request = document_.request()](const Job::Worker& worker) {
    const auto exported = [&] { return exported_form(model, *history, worker.progress); };
    return [this, cost = price(model, exported, request)] {
      known_[cost->model.get()] = cost;
      update();
      Q_EMIT changed();
    };
  });
}

}  // namespace passlens::app
