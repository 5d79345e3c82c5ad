#include "views/overlays.h"

#include <array>
#include <span>

namespace passlens::views {
namespace {

std::span<const OperatorCost> operators_of(const Cost* cost, int subgraph) {
  if (cost == nullptr || cost->graph(subgraph) == nullptr) return {};
  return cost->graph(subgraph)->operators;
}

/// Negative for an operator that has no such figure.
std::int64_t figure_of(Colouring colouring, const OperatorCost& cost) {
  switch (colouring) {
    case Colouring::Cycles: return cost.place == Place::Npu ? cost.cycles : -1;
    case Colouring::Memory: return cost.memory_bytes;
    case Colouring::Macs: return cost.work.macs;
    default: return cost.work.weight_bytes;
  }
}

diagram::Overlay heat_of(const char* title, Colouring colouring, Metric unit, std::span<const OperatorCost> before,
                         std::span<const OperatorCost> after) {
  const auto figures = [&](std::span<const OperatorCost> operators) {
    std::vector<double> values;
    for (const OperatorCost& cost : operators) values.push_back(static_cast<double>(figure_of(colouring, cost)));
    return values;
  };
  return diagram::heat_overlay(title, figures(before), figures(after),
                               [unit](double value) { return metric_text(unit, value); });
}

diagram::Overlay placement_of(std::span<const OperatorCost> before, std::span<const OperatorCost> after) {
  constexpr std::array<diagram::Colour, 3> kColours{0x2F7FB8, 0xE08A1E, 0x9C1F4B};
  diagram::Overlay overlay{.title = "Runs on"};
  for (const Place place : {Place::Npu, Place::Cpu, Place::Unsupported}) {
    overlay.legend.push_back({kColours.at(static_cast<std::size_t>(place)), std::string(name_of(place))});
  }
  for (const diagram::Side side : {diagram::Side::Before, diagram::Side::After}) {
    int id = 0;
    for (const OperatorCost& cost : side == diagram::Side::Before ? before : after) {
      const auto rank = static_cast<std::size_t>(cost.place);
      const std::string badge(cost.place == Place::Unsupported ? "none" : name_of(cost.place));
      overlay.set({side, OperatorId{id++}}, {kColours.at(rank), badge, static_cast<double>(rank)});
    }
  }
  return overlay;
}

}  // namespace

diagram::Overlay overlay_of(Colouring colouring, const Cost* before, const Cost* after, int subgraph) {
  const auto old_costs = operators_of(before, subgraph);
  const auto new_costs = operators_of(after, subgraph);
  if (after == nullptr) return {};
  switch (colouring) {
    case Colouring::Kind: break;
    case Colouring::Cycles: return heat_of("NPU cycles", colouring, Metric::Cycles, old_costs, new_costs);
    case Colouring::Memory: return heat_of("Memory in use", colouring, Metric::Memory, old_costs, new_costs);
    case Colouring::Macs: return heat_of("MACs", colouring, Metric::Macs, old_costs, new_costs);
    case Colouring::Weights: return heat_of("Weights", colouring, Metric::Flash, old_costs, new_costs);
    case Colouring::Placement: return placement_of(old_costs, new_costs);
  }
  return {};
}

}  // namespace passlens::views
