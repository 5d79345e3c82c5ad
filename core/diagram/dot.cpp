#include "diagram/dot.h"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "diagram/theme.h"

namespace passlens::diagram {
namespace {

/// For the inside of a quoted string, where Graphviz gives backslashes and HTML entities a meaning.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
    if (letter == '&') result += "amp;";
  }
  return result;
}

class DotWriter {
 public:
  DotWriter(const Content& content, Direction direction, View view) : content_(content), view_(view) {
    text_ = fmt::format(
        "digraph model {{\n  rankdir={};\n"
        "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11];\n"
        "  edge [fontname=Helvetica, fontsize=9, color=\"{}\"];\n",
        direction == Direction::TopDown ? "TB" : "LR", hex(theme_.edge));
    for (std::size_t card = 0; card < content.cards.size(); ++card) add_card(card);
    add_edges(content.edges);
  }

  void add_edges(const std::vector<Edge>& edges) {
    for (const Edge& edge : edges) {
      const Card& from = content_.cards[edge.from];
      if (!is_shown(edge.change, view_) || from.role == Role::Stub || content_.cards[edge.to].role == Role::Stub)
        continue;
      const Port& port = from.ports[edge.from_port];
      const bool old = !port.old_label.empty() && (view_ == View::Before || edge.change == Change::Removed);
      text_ +=
          fmt::format("  n{} -> n{} [label=\" {}\"", edge.from, edge.to, escaped(old ? port.old_label : port.label));
      if (is_marked(edge.change)) {
        text_ += fmt::format(", color=\"{}\", style={}", hex(theme_.of(edge.change)),
                             edge.change == Change::Added ? "bold" : "dashed");
      }
      text_ += "];\n";
    }
  }

  std::string finish() const { return text_ + "}\n"; }

 private:
  bool is_marked(Change change) const { return view_ == View::Diff && change != Change::Unchanged; }

  std::string sign_of(Change change) const {
    constexpr std::array<const char*, 4> kSigns{"", "~ ", "+ ", "- "};
    return is_marked(change) ? kSigns.at(static_cast<std::size_t>(change)) : "";
  }

  void add_card(std::size_t index) {
    const Card& card = content_.cards[index];
    if (!is_shown(card.change, view_) || card.role == Role::Stub) return;
    const bool old = !card.old_title.empty() && view_ == View::Before;
    std::string label = sign_of(card.change) + escaped(old ? card.old_title : card.title);
    if (!card.tag.empty()) label += " " + card.tag;
    if (!card.rows.empty()) label += "\\n";
    for (const Row& row : card.rows) {
      if (!is_shown(row.change, view_)) continue;
      label += sign_of(row.change) + escaped(row.name.empty() ? row.value : row.name + ": " + row.value) + "\\l";
    }
    Colour colour = card.role == Role::Operator ? colour_of(card.category) : theme_.edge;
    if (is_marked(card.change)) colour = theme_.of(card.change);
    text_ += fmt::format(R"(  n{} [label="{}", color="{}", fillcolor="{}")", index, label, hex(colour),
                         hex(mixed(colour, theme_.card, 0.88)));
    if (card.role == Role::Input || card.role == Role::Output) text_ += ", shape=ellipse";
    if (is_marked(card.change)) {
      text_ += card.change == Change::Removed ? ", style=\"rounded,filled,dashed\"" : ", penwidth=2";
    }
    text_ += "];\n";
  }

  const Content& content_;
  View view_;
  const Theme& theme_ = Theme::light();
  std::string text_;
};

}  // namespace

std::string dot_text(const Content& content, Direction direction, View view) {
  return DotWriter(content, direction, view).finish();
}

std::string dot_text(const Graph& graph, Direction direction) {
  return dot_text(content_of(graph), direction);
}

std::string dot_text(const Scene& scene, View view) {
  DotWriter writer(scene, scene.direction, view);
  writer.add_edges(scene.far_edges);
  return writer.finish();
}

}  // namespace passlens::diagram
