#include "diagram/scene.h"

#include <algorithm>
#include <utility>

#include "base/installation.h"
#include "diagram/measures.h"
#include "diagram/stages.h"

namespace passlens::diagram {
namespace {

constexpr double kMargin = 24;
constexpr std::size_t kMostLabelledPorts = 8;

/// Which ports show their label. If all carry the same form, the last speaks for them; a crowd of different ones goes
/// without.
void choose_labels(Card& card) {
  std::vector<Port*> open;
  for (Port& port : card.ports) {
    if (!port.idle) open.push_back(&port);
  }
  const bool alike = card.ports.size() > 1 && std::ranges::all_of(card.ports, [&](const Port& port) {
                       return port.label == open.back()->label && port.old_label == open.back()->old_label;
                     });
  for (Port* port : open) {
    if (port->label.empty() || (alike ? port != open.back() : open.size() > kMostLabelledPorts)) continue;
    port->caption = alike ? Port::Caption::ForAll : Port::Caption::Own;
  }
}

std::vector<Link> links_of(const Scene& scene) {
  std::vector<Link> links;
  links.reserve(scene.edges.size());
  for (const Edge& edge : scene.edges) {
    const OperatorRef reader = scene.cards[edge.to].op.in(View::After);
    const Kind kind = reader.id == OperatorId::None ? Kind::Unknown : scene.graph(reader.side)[reader.id].kind;
    links.push_back({edge.from, edge.from_port, edge.to, edge.to_port, static_cast<int>(edge.change),
                     kind == Kind::Add || kind == Kind::TosaAdd || kind == Kind::NpuAdd});
  }
  return links;
}

void place_cards(Scene& scene, std::vector<FramePlan>& frames, const TextMetrics& metrics, const Progress& progress) {
  const std::vector<Link> links = links_of(scene);
  std::vector<int> ranks = rank_boxes(static_cast<int>(scene.cards.size()), links);
  add_stubs(scene, find_far_links(ranks, links), ranks);

  std::vector<Box> boxes;
  boxes.reserve(scene.cards.size());
  for (Card& card : scene.cards) {
    progress.poll();
    choose_labels(card);
    Box box{.size = card_size(card, metrics), .rank = ranks[boxes.size()]};
    box.minor = card.role == Role::Stub || card.role == Role::Input || card.role == Role::Output;
    for (const Port& port : card.ports) box.outputs.push_back({label_size(port, metrics), port.idle});
    boxes.push_back(std::move(box));
  }
  for (const FramePlan& frame : frames) {
    boxes[frame.cards.front()].heading = {frame.title_box.width(), frame.title_box.height()};
    if (frame.block->source != Block::Source::Group) continue;
    for (const int card : frame.cards) boxes[card].group = frame.cards.front();
  }
  Layout layout = lay_out(boxes, links_of(scene), {scene.direction, private_folder() / "passlens-layout", progress});

  auto corner = layout.labels.begin();
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    Card& card = scene.cards[index];
    card.box = layout.boxes[index];
    for (std::size_t port = 0; port < card.ports.size(); ++port) {
      card.ports[port].label_box = Rect::at(*corner++, boxes[index].outputs[port].label);
    }
  }
  for (std::size_t edge = 0; edge < scene.edges.size(); ++edge) {
    scene.edges[edge].route = std::move(layout.routes[edge]);
    scene.edges[edge].shared_points = layout.shared_points[edge];
  }
  for (FramePlan& frame : frames)
    frame.title_box = Rect::at(layout.headings[frame.cards.front()], boxes[frame.cards.front()].heading);
  scene.statistics = layout.statistics;
}

void index_geometry(Scene& scene) {
  std::vector<Rect> boxes;
  const auto index_boxes = [&] {
    for (const Rect& box : boxes) scene.bounds = scene.bounds.united(box);
    return SpatialIndex(std::exchange(boxes, {}));
  };
  if (!scene.cards.empty()) scene.bounds = scene.cards.front().box;
  for (const Card& card : scene.cards) boxes.push_back(extent_of(card));
  scene.card_index = index_boxes();
  for (const Edge& edge : scene.edges) {
    Rect box = Rect::at(edge.route.front(), {});
    for (const Point point : edge.route) box = box.united(Rect::at(point, {}));
    boxes.push_back(box);
  }
  scene.edge_index = index_boxes();
}

ScenePointer build(Scene scene, const TextMetrics& metrics, const SceneOptions& options, const Progress& progress) {
  scene.direction = options.direction;
  scene.has_changes =
      std::ranges::any_of(scene.cards, [](const Card& card) { return card.change != Change::Unchanged; }) ||
      std::ranges::any_of(scene.edges, [](const Edge& edge) { return edge.change != Change::Unchanged; });
  scene.has_moves = std::ranges::any_of(scene.cards, &Card::moved);
  index_operators(scene);
  if (!options.only.empty()) keep_only(scene, options.only);

  const bool needs_blocks = !options.collapsed.empty() || options.outline_blocks ||
                            std::ranges::any_of(scene.after->operators(), [](auto* op) { return !op->group.empty(); });
  const std::vector<Block> blocks = needs_blocks ? find_blocks(*scene.after) : std::vector<Block>();
  collapse_blocks(scene, blocks, options);
  if (options.fold_unchanged && scene.has_changes) fold_unchanged(scene, options);

  progress.poll();
  std::vector<FramePlan> frames = plan_frames(scene, blocks, options, metrics);
  place_cards(scene, frames, metrics, progress);
  progress.poll();
  index_geometry(scene);
  add_frames(scene, frames);
  scene.bounds = scene.bounds.grown(kMargin);
  return std::make_shared<const Scene>(std::move(scene));
}

}  // namespace

void index_operators(Scene& scene) {
  auto& [before, after] = scene.operator_cards;
  before.assign(scene.before->operator_slots(), -1);
  after.assign(scene.after->operator_slots(), -1);
  for (int index = 0; std::cmp_less(index, scene.cards.size()); ++index) {
    const Card& card = scene.cards[index];
    if (card.op.before != OperatorId::None) before[slot(card.op.before)] = index;
    if (card.op.after != OperatorId::None) after[slot(card.op.after)] = index;
    for (const OperatorRef member : card.members)
      (member.side == Side::Before ? before : after)[slot(member.id)] = index;
  }
}

void SceneOptions::toggle(const std::string& key) {
  std::set<std::string>& keys = key.starts_with(kFoldKeyPrefix) ? unfolded : collapsed;
  if (keys.erase(key) == 0) keys.insert(key);
}

int Scene::card_of(OperatorRef op) const {
  const std::vector<int>& by_slot = operator_cards.at(static_cast<std::size_t>(op.side));
  return slot(op.id) < by_slot.size() ? by_slot[slot(op.id)] : -1;
}

int Scene::card_of(TensorRef tensor) const {
  const Graph& holder = graph(tensor.side);
  if (!holder.has(tensor.id)) return -1;
  if (const Operator* producer = holder.producer(tensor.id)) {
    if (const int card = card_of(OperatorRef{tensor.side, producer->id}); card >= 0) return card;
  }
  if (!holder[tensor.id].is_constant() || holder.is_output(tensor.id)) {
    const auto terminal =
        std::ranges::find(cards, tensor.id, [&](const Card& card) { return card.tensor.on(tensor.side); });
    if (terminal != cards.end()) return static_cast<int>(terminal - cards.begin());
  }
  for (const Use& use : holder.uses(tensor.id)) {
    if (const int card = card_of(OperatorRef{tensor.side, use.op}); card >= 0) return card;
  }
  return -1;
}

ScenePointer build_scene(std::shared_ptr<const Graph> graph, const TextMetrics& metrics, const SceneOptions& options,
                         const Progress& progress) {
  return build({content_of(*graph), graph, std::move(graph)}, metrics, options, progress);
}

ScenePointer build_scene(const diff::Comparison& comparison, const TextMetrics& metrics, const SceneOptions& options,
                         const Progress& progress) {
  return build({content_of(comparison), comparison.before, comparison.after}, metrics, options, progress);
}

}  // namespace passlens::diagram
