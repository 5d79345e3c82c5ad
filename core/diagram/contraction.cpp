#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "diagram/card_text.h"
#include "diagram/stages.h"

namespace passlens::diagram {
namespace {

constexpr std::size_t kMostTypesListed = 3;
constexpr int kFewestFolded = 2;

/// What a block card knows about the cards that it stands for.
struct Tally {
  std::map<std::string, int> types;
  std::map<Change, int> changes;
  int operators = 0;
};

void absorb(Card& block, Tally& tally, const Card& member) {
  for (const Side side : {Side::Before, Side::After}) {
    if (member.op.on(side) != OperatorId::None) block.members.push_back({side, member.op.on(side)});
  }
  block.members.insert(block.members.end(), member.members.begin(), member.members.end());
  ++tally.changes[member.change];
  if (member.role != Role::Operator || member.change == Change::Removed) return;
  ++tally.types[member.title];
  ++tally.operators;
}

void summarise(Card& block, const Tally& tally) {
  block.change = tally.changes.size() == 1 ? tally.changes.begin()->first : Change::Changed;
  if (block.key.starts_with(kFoldKeyPrefix)) return;
  block.tag = counted(tally.operators, "op");
  std::vector<std::pair<std::string, int>> types(tally.types.begin(), tally.types.end());
  std::ranges::stable_sort(types, std::greater(), &std::pair<std::string, int>::second);
  for (std::size_t index = 0; index < std::min(types.size(), kMostTypesListed); ++index) {
    block.rows.push_back({types[index].first, with_commas(types[index].second)});
  }
  if (types.size() > kMostTypesListed) {
    block.rows.push_back({counted(std::ssize(types) - std::ssize(block.rows), "more type"), ""});
  }
  constexpr std::array<std::string_view, 4> kVerbs{"", "changed", "added", "removed"};
  for (const auto& [change, count] : tally.changes) {
    if (change == Change::Unchanged || tally.changes.size() == 1) continue;
    block.rows.push_back(
        {std::string(kVerbs.at(static_cast<std::size_t>(change))), with_commas(count), {}, Change::Changed});
  }
}

/// Replaces each card whose `owner` is not -1 by that one of `blocks`, which stands where its first member stood.
void contract(Scene& scene, const std::vector<int>& owner, std::vector<Card> blocks) {
  std::vector<Card> cards;
  std::vector<int> new_index(scene.cards.size());
  std::vector<int> block_index(blocks.size(), -1);
  std::vector<Tally> tallies(blocks.size());
  for (std::size_t card = 0; card < scene.cards.size(); ++card) {
    const int block = owner[card];
    if (block < 0) {
      new_index[card] = static_cast<int>(cards.size());
      cards.push_back(std::move(scene.cards[card]));
      continue;
    }
    if (block_index[block] < 0) {
      block_index[block] = static_cast<int>(cards.size());
      cards.push_back(std::move(blocks[block]));
    }
    new_index[card] = block_index[block];
    absorb(cards[block_index[block]], tallies[block], scene.cards[card]);
  }
  for (std::size_t block = 0; block < tallies.size(); ++block) {
    if (block_index[block] >= 0) summarise(cards[block_index[block]], tallies[block]);
  }

  std::vector<Edge> edges;
  std::map<std::pair<int, int>, int> block_ports;
  std::set<std::tuple<int, int, int, Change>> into_blocks;
  for (Edge edge : scene.edges) {
    if (new_index[edge.from] == new_index[edge.to]) continue;
    if (owner[edge.to] >= 0) {
      if (!into_blocks.emplace(edge.from, edge.from_port, new_index[edge.to], edge.change).second) continue;
      edge.to_port = static_cast<int>(edges.size());
    }
    if (owner[edge.from] >= 0) {
      std::vector<Port>& ports = cards[new_index[edge.from]].ports;
      const auto [port, is_new] = block_ports.try_emplace({edge.from, edge.from_port}, static_cast<int>(ports.size()));
      if (is_new) ports.push_back(scene.cards[edge.from].ports[edge.from_port]);
      edge.from_port = port->second;
    }
    edge.from = new_index[edge.from];
    edge.to = new_index[edge.to];
    edges.push_back(std::move(edge));
  }
  scene.cards = std::move(cards);
  scene.edges = std::move(edges);
  index_operators(scene);
}

/// Blocks are found in the graph after, so a removed operator goes with the block on both sides of it.
void adopt_removed(const Scene& scene, std::vector<int>& owner) {
  for (std::size_t previous = 0, card = 1; card < scene.cards.size(); ++card) {
    if (scene.cards[card].change == Change::Removed) continue;
    for (std::size_t between = previous + 1; between < card && owner[previous] == owner[card]; ++between) {
      owner[between] = owner[card];
    }
    previous = card;
  }
}

std::vector<bool> near_a_change(const Scene& scene) {
  std::vector<bool> changed(scene.cards.size());
  for (std::size_t card = 0; card < changed.size(); ++card)
    changed[card] = scene.cards[card].change != Change::Unchanged;
  std::vector<bool> near = changed;
  for (const Edge& edge : scene.edges) {
    if (changed[edge.from] || changed[edge.to] || edge.change != Change::Unchanged)
      near[edge.from] = near[edge.to] = true;
  }
  return near;
}

Card boundary_card(const Scene& scene, Role role, const Edge& edge) {
  const Port& port = scene.cards[edge.from].ports[edge.from_port];
  const TensorRef tensor = port.tensor.in(View::After);
  Card card{.role = role, .tensor = port.tensor, .title = tensor_title(scene.graph(tensor.side)[tensor.id])};
  if (const Change source = scene.cards[edge.from].change; source != Change::Changed) card.change = source;
  if (role == Role::Input) card.ports = {port};
  return card;
}

}  // namespace

void keep_only(Scene& scene, const std::vector<OperatorRef>& operators) {
  std::set<int> kept;
  for (const OperatorRef op : operators) kept.insert(scene.card_of(op));
  kept.erase(-1);
  Content part;
  const auto add = [&](Card card) {
    part.cards.push_back(std::move(card));
    return static_cast<int>(part.cards.size() - 1);
  };
  std::vector<int> new_index(scene.cards.size(), -1);
  for (const int card : kept) new_index[card] = add(scene.cards[card]);
  std::map<std::pair<int, int>, int> boundaries;
  for (const Edge& edge : scene.edges) {
    Edge copy = edge;
    copy.from = new_index[edge.from];
    copy.to = new_index[edge.to];
    if (copy.from < 0 && copy.to < 0) continue;
    if (copy.from < 0 || copy.to < 0) {
      const auto [boundary, is_new] = boundaries.try_emplace({edge.from, edge.from_port});
      if (is_new) boundary->second = add(boundary_card(scene, copy.from < 0 ? Role::Input : Role::Output, edge));
      if (copy.to < 0 && !is_new) continue;
      (copy.from < 0 ? copy.from_port : copy.to_port) = 0;
      (copy.from < 0 ? copy.from : copy.to) = boundary->second;
    }
    part.edges.push_back(std::move(copy));
  }
  static_cast<Content&>(scene) = std::move(part);
  index_operators(scene);
}

void collapse_blocks(Scene& scene, const std::vector<Block>& blocks, const SceneOptions& options) {
  std::vector<const Block*> chosen;
  for (const Block& block : blocks) {
    if (options.collapsed.contains(block.key)) chosen.push_back(&block);
  }
  if (chosen.empty()) return;
  std::ranges::stable_sort(chosen, std::greater(), [](const Block* block) { return block->operators.size(); });
  std::vector<int> owner(scene.cards.size(), -1);
  std::vector<Card> cards;
  for (const Block* block : chosen) {
    for (const OperatorId op : block->operators) {
      const int card = scene.card_of(OperatorRef{Side::After, op});
      if (card >= 0 && owner[card] < 0) owner[card] = static_cast<int>(cards.size());
    }
    cards.push_back({.role = Role::Block, .title = block->title, .key = block->key});
  }
  adopt_removed(scene, owner);
  contract(scene, owner, std::move(cards));
}

void fold_unchanged(Scene& scene, const SceneOptions& options) {
  const std::vector<bool> near = near_a_change(scene);
  const int count = static_cast<int>(scene.cards.size());
  const auto foldable = [&](int card) {
    return card < count && !near[card] && scene.cards[card].role == Role::Operator;
  };
  std::vector<int> owner(count, -1);
  std::vector<Card> folds;
  for (int first = 0, end = 0; first < count; first = std::max(end, first + 1)) {
    for (end = first; foldable(end);) ++end;
    if (end - first < kFewestFolded) continue;
    std::string key = fmt::format("{}{}", kFoldKeyPrefix, slot(scene.cards[first].op.after));
    if (options.unfolded.contains(key)) continue;
    std::fill(owner.begin() + first, owner.begin() + end, static_cast<int>(folds.size()));
    folds.push_back({.role = Role::Block, .title = counted(end - first, "unchanged operator"), .key = std::move(key)});
  }
  // Inputs and outputs that only one run touches go with it.
  constexpr int kUntouched = -2;
  std::vector<int> touched_by(count, kUntouched);
  for (const Edge& edge : scene.edges) {
    for (const auto& [here, there] : {std::pair(edge.from, edge.to), std::pair(edge.to, edge.from)}) {
      touched_by[here] = touched_by[here] == kUntouched || touched_by[here] == owner[there] ? owner[there] : -1;
    }
  }
  for (int card = 0; card < count; ++card) {
    const Role role = scene.cards[card].role;
    if ((role == Role::Input || role == Role::Output) && !near[card]) owner[card] = std::max(touched_by[card], -1);
  }
  contract(scene, owner, std::move(folds));
}

}  // namespace passlens::diagram
