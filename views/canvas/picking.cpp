#include "views/canvas/picking.h"

#include <QStringList>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/text.h"
#include "diagram/measures.h"
#include "ir/describe.h"
#include "views/canvas/glyphs.h"

namespace passlens::views {
namespace {

using diagram::Card;
using diagram::Point;
using diagram::Rect;
using diagram::Role;

/// Names have no spaces to wrap at, so a long one is cut into lines.
QString html(std::string_view text) {
  constexpr qsizetype kLine = 72;
  constexpr qsizetype kMostLines = 4;
  QString rest = to_qt(printable(text));
  QStringList lines;
  while (!rest.isEmpty() && lines.size() < kMostLines) {
    const qsizetype length = rest.size() > kLine && rest[kLine].isLowSurrogate() ? kLine + 1 : kLine;
    lines.append(rest.left(length).toHtmlEscaped());
    rest.remove(0, length);
  }
  return lines.join(QStringLiteral("<br>")) + (rest.isEmpty() ? QString() : QStringLiteral("…"));
}

QString bold(std::string_view text) {
  return QStringLiteral("<b>") + html(text) + QStringLiteral("</b>");
}

QString line(std::string_view text) {
  return text.empty() ? QString() : QStringLiteral("<br>") + html(text);
}

/// A point's place across the flow and along it.
Point in_flow(Point point, diagram::Direction direction) {
  return direction == diagram::Direction::TopDown ? point : Point{point.y, point.x};
}

/// Keeps the index with the least cost.
struct Best {
  int index = -1;
  double cost = std::numeric_limits<double>::infinity();

  void offer(int candidate, double its_cost) {
    if (its_cost < cost) *this = {candidate, its_cost};
  }
};

}  // namespace

std::vector<int> Picker::cards_in(const Rect& area) const {
  std::vector<int> cards = scene_.card_index.find(area);
  std::erase_if(cards, [&](int card) { return !shows(card) || !scene_.cards[card].box.intersects(area); });
  std::ranges::sort(cards);
  return cards;
}

Hit Picker::on_card(Point point) const {
  for (const int index : scene_.card_index.find(Rect::at(point, {}))) {
    if (!shows(index)) continue;
    const Card& card = scene_.cards[index];
    if (card.box.contains(point)) {
      const diagram::Row* row = row_at(card, view_, point.y);
      return {.card = index, .tensor = row != nullptr ? row->tensor : card.tensor};
    }
    for (const diagram::Port& port : card.ports) {
      if (port.caption != diagram::Port::Caption::None && port.label_box.contains(point))
        return {.tensor = port.tensor};
    }
  }
  return {};
}

Hit Picker::at(Point point, double tolerance) const {
  Hit hit = on_card(point);
  for (int index = 0; std::cmp_less(index, scene_.frames.size()); ++index) {
    const diagram::Frame& frame = scene_.frames[index];
    if (!is_shown(frame.change, view_)) continue;
    if (frame.title_box.contains(point)) return {.frame = index, .on_frame_title = true};
    if (frame.box.contains(point)) hit.frame = index;
  }
  if (hit.is_item()) return hit;
  const Rect around = Rect::at(point, {}).grown(tolerance);
  Best edge{.cost = tolerance};
  for (const int index : scene_.edge_index.find(around)) {
    const diagram::Route& route = scene_.edges[index].route;
    for (std::size_t next = 1; next < route.size() && is_shown(scene_.edges[index].change, view_); ++next) {
      if (!Rect::between(route[next - 1], route[next]).intersects(around)) continue;
      edge.offer(index, curve_between(route[next - 1], route[next], scene_.direction).distance_to(point));
    }
  }
  hit.edge = edge.index;
  if (hit.edge >= 0) hit.tensor = scene_.edges[hit.edge].tensor;
  return hit;
}

QString Picker::describe(diagram::TensorRef tensor) const {
  const Tensor& record = scene_.graph(tensor.side)[tensor.id];
  return bold(record.name.empty() ? "unnamed tensor" : record.name) +
         line(form_text(record) + ", " + short_bytes(record.bytes())) + line(quantization_text(record));
}

QString Picker::tooltip(const Hit& hit) const {
  QString text = hit.tensor.exists() ? describe(hit.tensor.in(view_)) : QString();
  if (hit.on_frame_title) text = bold(scene_.frames[hit.frame].title) + line("Click to collapse");
  if (hit.card >= 0) {
    const Card& card = scene_.cards[hit.card];
    if (card.role == Role::Stub) text += line("Click to go " + card.title);
    if (card.role == Role::Block) text = bold(card.title) + line("Double-click to expand");
    if (card.role == Role::Operator && text.isEmpty()) {
      const diagram::OperatorRef op = card.op.in(view_);
      const Graph& graph = scene_.graph(op.side);
      const TensorId result = graph[op.id].output();
      text = bold(graph[op.id].label()) + line(result == TensorId::None ? "" : graph[result].name);
      if (shows(scene_.card_of(card.twin))) text += line("Moved in the order; double-click to go to its other place");
    }
  }
  return text.isEmpty() ? text : QStringLiteral("<p style='white-space:pre'>") + text + QStringLiteral("</p>");
}

std::string Picker::block_key(const Hit& hit) const {
  if (hit.card >= 0 && scene_.cards[hit.card].role == Role::Block) return scene_.cards[hit.card].key;
  return hit.frame >= 0 ? scene_.frames[hit.frame].key : std::string();
}

void Picker::add_items(int index, Items& items) const {
  const Card& card = scene_.cards[index];
  if (card.op.exists()) items.operators.push_back(card.op.in(view_));
  if (card.tensor.exists()) items.tensors.push_back(card.tensor.in(view_));
  if (card.role != Role::Block) return;
  const bool before = view_ == diagram::View::Before || card.change == diff::Change::Removed;
  for (const diagram::OperatorRef member : card.members) {
    if ((member.side == diagram::Side::Before) == before) items.operators.push_back(member);
  }
}

Items Picker::items_of(std::span<const int> cards) const {
  Items items;
  for (const int card : cards) add_items(card, items);
  return items;
}

std::vector<diagram::TensorRef> Picker::tensors_of(int card) const {
  std::vector<diagram::TensorRef> tensors;
  const auto add = [&](diagram::Paired<TensorId> tensor) {
    if (tensor.exists() && (tensors.empty() || tensors.back() != tensor.in(view_))) tensors.push_back(tensor.in(view_));
  };
  for (const diagram::Port& port : scene_.cards[card].ports) add(port.tensor);
  for (const auto* edges : {&scene_.edges, &scene_.far_edges}) {
    for (const diagram::Edge& edge : *edges) {
      if (edge.to == card && is_shown(edge.change, view_) && scene_.cards[edge.from].role != Role::Stub)
        add(edge.tensor);
    }
  }
  for (const diagram::Row& row : scene_.cards[card].rows) add(row.tensor);
  return tensors;
}

int Picker::follow_edge(int card, bool downstream) const {
  const Point here = scene_.cards[card].box.centre();
  Best best;
  for (const auto* edges : {&scene_.edges, &scene_.far_edges}) {
    for (const diagram::Edge& edge : *edges) {
      const int other = downstream ? edge.to : edge.from;
      if ((downstream ? edge.from : edge.to) != card || !is_shown(edge.change, view_)) continue;
      const Point there = scene_.cards[other].box.centre();
      if (scene_.cards[other].role != Role::Stub) best.offer(other, std::hypot(there.x - here.x, there.y - here.y));
    }
  }
  return best.index;
}

int Picker::beside(int card, bool after) const {
  const auto corner = [&](int index) {
    return in_flow({scene_.cards[index].box.left, scene_.cards[index].box.top}, scene_.direction);
  };
  Best best;
  for (int other = 0; std::cmp_less(other, scene_.cards.size()); ++other) {
    const double ahead = (corner(other).x - corner(card).x) * (after ? 1 : -1);
    if (ahead > 0 && corner(other).y == corner(card).y && shows(other)) best.offer(other, ahead);
  }
  return best.index;
}

int Picker::extreme(bool last) const {
  Best best;
  for (int card = 0; std::cmp_less(card, scene_.cards.size()); ++card) {
    const Rect& box = scene_.cards[card].box;
    if (shows(card)) best.offer(card, in_flow({box.left, box.top}, scene_.direction).y * (last ? -1 : 1));
  }
  return best.index;
}

int Picker::nearest(Point point, const Rect& area) const {
  Best best;
  for (const int card : cards_in(area)) {
    const Point there = scene_.cards[card].box.centre();
    if (scene_.cards[card].role != Role::Stub) best.offer(card, std::hypot(there.x - point.x, there.y - point.y));
  }
  return best.index;
}

}  // namespace passlens::views
