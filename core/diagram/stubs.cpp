#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "diagram/stages.h"

namespace passlens::diagram {
namespace {

/// A card with more far tensors than this, on one side, gets a single stub for them all.
constexpr std::size_t kMostStubsOfACard = 4;

enum class End { Producer, Consumer };

class StubMaker {
 public:
  StubMaker(Scene& scene, std::vector<int>& ranks, End end) : scene_(scene), ranks_(ranks), end_(end) {}

  void run() {
    std::map<int, std::set<int>> far_ports;
    for (const Edge& edge : scene_.far_edges) far_ports[card_of(edge)].insert(port_of(edge));
    std::map<std::tuple<int, int, Change>, std::vector<const Edge*>> groups;
    for (const Edge& edge : scene_.far_edges) {
      const std::set<int>& ports = far_ports[card_of(edge)];
      const int port = ports.size() > kMostStubsOfACard ? *ports.begin() : port_of(edge);
      groups[{card_of(edge), port, edge.change}].push_back(&edge);
    }
    for (const auto& group : groups) add_stub(group.second);
  }

 private:
  int card_of(const Edge& edge) const { return end_ == End::Producer ? edge.from : edge.to; }
  int port_of(const Edge& edge) const { return end_ == End::Producer ? edge.from_port : edge.to_port; }

  std::string name_of_card(int index) const {
    const Card& card = scene_.cards[index];
    return card.role == Role::Operator && !card.tag.empty() ? card.title + " " + card.tag : card.title;
  }

  std::string title_for(const std::vector<const Edge*>& edges, const std::vector<int>& far_cards) const {
    if (end_ == End::Producer) {
      return "to " +
             (far_cards.size() == 1 ? name_of_card(far_cards.front()) : counted(std::ssize(far_cards), "reader"));
    }
    if (far_cards.size() == 1) return "from " + name_of_card(far_cards.front());
    return counted(std::ssize(edges), "more operand");
  }

  void add_stub(const std::vector<const Edge*>& edges) {
    Edge link = *edges.front();
    Card stub{.role = Role::Stub, .change = link.change, .tensor = link.tensor};
    for (const Edge* edge : edges) stub.far_cards.push_back(end_ == End::Producer ? edge->to : edge->from);
    std::ranges::sort(stub.far_cards);
    stub.far_cards.erase(std::unique(stub.far_cards.begin(), stub.far_cards.end()), stub.far_cards.end());
    stub.title = title_for(edges, stub.far_cards);

    const int index = static_cast<int>(scene_.cards.size());
    if (end_ == End::Producer) {
      ranks_.push_back(ranks_[link.from] + 1);
      link.to = index;
      link.to_port = 0;
    } else {
      ranks_.push_back(ranks_[link.to] - 1);
      stub.ports = {edges.size() == 1 ? scene_.cards[link.from].ports[link.from_port] : Port{link.tensor}};
      link.from = index;
      link.from_port = 0;
    }
    scene_.cards.push_back(std::move(stub));
    scene_.edges.push_back(std::move(link));
  }

  Scene& scene_;
  std::vector<int>& ranks_;
  End end_;
};

}  // namespace

void add_stubs(Scene& scene, const std::vector<bool>& far, std::vector<int>& ranks) {
  if (std::ranges::find(far, true) == far.end()) return;
  std::vector<Edge> near;
  for (std::size_t edge = 0; edge < far.size(); ++edge) {
    (far[edge] ? scene.far_edges : near).push_back(std::move(scene.edges[edge]));
  }
  scene.edges = std::move(near);
  StubMaker(scene, ranks, End::Producer).run();
  StubMaker(scene, ranks, End::Consumer).run();
  for (const Edge& edge : scene.far_edges) scene.cards[edge.from].ports[edge.from_port].idle = true;
  for (const Edge& edge : scene.edges) scene.cards[edge.from].ports[edge.from_port].idle = false;
  // An edge that leads back to the first rank has its stub above that.
  if (std::ranges::min(ranks) < 0) {
    for (int& rank : ranks) ++rank;
  }
}

}  // namespace passlens::diagram
