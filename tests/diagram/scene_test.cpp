#include "diagram/scene.h"

#include <QFile>
#include <QImage>
#include <QTemporaryDir>
#include <QXmlStreamReader>
#include <cmath>
#include <map>
#include <set>

#include "base/error.h"
#include "base/installation.h"
#include "diagram/blocks.h"
#include "diagram/dot.h"

#include "formats/model_file.h"
#include "ir/values.h"
#include "samples/samples.h"
#include "tests/diagram/graphs.h"
#include "tests/support/test.h"
#include "views/canvas/export.h"
#include "views/canvas/fonts.h"

namespace passlens::diagram {
namespace {

using GraphPointer = std::shared_ptr<const Graph>;

ScenePointer scene_of(const GraphPointer& graph, const SceneOptions& options = {}) {
  return build_scene(graph, views::text_metrics(), options);
}

ScenePointer scene_of(const GraphPointer& before, const GraphPointer& after, const SceneOptions& options = {}) {
  return build_scene(diff::compare_steps(before, after), views::text_metrics(), options);
}

int count(const Scene& scene, Role role) {
  return static_cast<int>(std::ranges::count(scene.cards, role, &Card::role));
}

Point in_flow(Point point, const Scene& scene) {
  return scene.direction == Direction::TopDown ? point : Point{point.y, point.x};
}

/// Cards, labels and the titles of frames.
std::vector<Rect> obstacles_of(const Scene& scene) {
  std::vector<Rect> boxes;
  for (const Card& card : scene.cards) {
    boxes.push_back(card.box);
    for (const Port& port : card.ports) {
      if (port.caption != Port::Caption::None) boxes.push_back(port.label_box.grown(1));
    }
  }
  for (const Frame& frame : scene.frames) boxes.push_back(frame.title_box.grown(1));
  return boxes;
}

std::string route_fault(const Scene& scene, const Edge& edge, const SpatialIndex& obstacles) {
  const Route& route = edge.route;
  if (!scene.cards[edge.from].box.contains(route.front())) return "an edge does not start at its producer";
  if (!scene.cards[edge.to].box.contains(route.back())) return "an edge does not end at its consumer";
  for (std::size_t point = 1; point < route.size(); ++point) {
    if (in_flow(route[point], scene).y <= in_flow(route[point - 1], scene).y) return "an edge turns back";
    // A curve stays inside the box between its ends.
    const Curve curve = curve_between(route[point - 1], route[point], scene.direction);
    const double inset = 0.01 / (in_flow(curve.end, scene).y - in_flow(curve.start, scene).y);
    const auto along = [&](double t) {
      return Point{std::lerp(curve.start.x, curve.end.x, t), std::lerp(curve.start.y, curve.end.y, t)};
    };
    if (!obstacles.find(Rect::between(along(inset), along(1 - inset))).empty())
      return "an edge touches a card or a label";
  }
  const Rect fork = Rect::at(route[edge.shared_points], {});
  const auto draws_the_rest = [&](int index) {
    const Edge& other = scene.edges[index];
    if (other.from != edge.from || other.shared_points != 0 || other.change != edge.change) return false;
    return std::ranges::adjacent_find(other.route, [&](Point a, Point b) {
             return Rect::between(a, b).intersects(fork);
           }) != other.route.end();
  };
  return std::ranges::any_of(scene.edge_index.find(fork), draws_the_rest) ? "" : "an edge has a gap";
}

std::string geometry_fault(const Scene& scene) {
  const std::vector<Rect> boxes = obstacles_of(scene);
  const SpatialIndex obstacles(boxes);
  for (const Rect& box : boxes) {
    if (obstacles.find(box).size() != 1) return "cards or labels overlap";
    if (scene.bounds.united(box) != scene.bounds) return "something is out of bounds";
  }
  std::map<std::pair<int, int>, double> entries;
  for (const Edge& edge : scene.edges) {
    if (std::string fault = route_fault(scene, edge, obstacles); !fault.empty()) return fault;
    entries[{edge.to, edge.to_port}] = in_flow(edge.route.back(), scene).x;
  }
  const auto out_of_order = [](const auto& a, const auto& b) {
    return a.first.first == b.first.first && a.second >= b.second;
  };
  return std::ranges::adjacent_find(entries, out_of_order) == entries.end() ? "" : "operands enter out of order";
}

QByteArray exported(const Scene& scene, const char* name, const Appearance& appearance = {}) {
  const QTemporaryDir folder;
  QFile file(folder.filePath(name));
  views::export_scene(scene, appearance, file.fileName().toStdString());
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// The text of each group of that class, or nothing if the XML is not well formed.
QStringList svg_groups(const QByteArray& svg, const QString& name) {
  QStringList texts;
  QXmlStreamReader reader(svg);
  while (!reader.atEnd()) {
    if (reader.readNext() == QXmlStreamReader::StartElement &&
        reader.attributes().value("class").split(u' ').contains(name)) {
      texts.append(reader.readElementText(QXmlStreamReader::IncludeChildElements));
    }
  }
  return reader.hasError() ? QStringList() : texts;
}

/// A diamond whose branches have the given width, so that each call can ask for a piece that is not cached.
Layout lay_out_diamond(double width, const Path& worker) {
  const auto box = [](double across, int rank) { return Box{{across, 20}, rank, {{}}}; };
  return lay_out({box(50, 0), box(width, 1), box(width, 1), box(50, 2)},
                 {{0, 0, 1}, {0, 0, 2}, {1, 0, 3, 0}, {2, 0, 3, 1}}, {.worker = worker});
}

}  // namespace

class SceneTest : public QObject {
  Q_OBJECT

 private slots:
  void nothing_touches_and_edges_are_continuous() {
    std::vector<GraphPointer> graphs{test::residual_graph(6), test::wide_graph(60, 3), test::unrolled_graph(60),
                                     test::tangled_graph(1500, 200, 0)};
    for (unsigned seed = 1; seed <= 12; ++seed)
      graphs.push_back(test::tangled_graph(90, static_cast<int>(2 * seed), seed));
    for (const char* sample : {"float", "int8", "tosa"}) graphs.push_back(samples::find(sample).make().graphs.front());
    for (const GraphPointer& graph : graphs) {
      for (const Direction direction : {Direction::TopDown, Direction::LeftToRight}) {
        SceneOptions options{.direction = direction, .outline_blocks = true};
        const ScenePointer scene = scene_of(graph, options);
        QCOMPARE(count(*scene, Role::Operator), graph->operator_count());
        QCOMPARE(geometry_fault(*scene), "");
        options.fold_unchanged = direction == Direction::TopDown;
        const auto unary = std::ranges::find(
            scene->cards, true, [](const Card& card) { return card.role == Role::Operator && card.ports.size() == 1; });
        QCOMPARE(geometry_fault(*scene_of(graph, test::without(*graph, unary->op.after), options)), "");
        for (const Block& block : find_blocks(*graph)) options.collapsed.insert(block.key);
        QCOMPARE(geometry_fault(*scene_of(graph, options)), "");
      }
    }
  }

  void real_models_are_drawn_as_cleanly() {
    const Path folder = qEnvironmentVariable("PASSLENS_MODELS").toStdString();
    if (folder.empty()) QSKIP("set PASSLENS_MODELS to a folder of models");
    for (const Path& path : std::filesystem::directory_iterator(folder)) {
      if (path.extension() != ".tflite" && path.extension() != ".tosa") continue;
      const Snapshot model = load_model(path);
      for (const GraphPointer& graph : model->graphs) {
        SceneOptions options{.direction = Direction::LeftToRight, .outline_blocks = true};
        std::string fault = geometry_fault(*scene_of(graph)) + geometry_fault(*scene_of(graph, options));
        for (const Block& block : find_blocks(*graph)) options.collapsed.insert(block.key);
        fault += geometry_fault(*scene_of(graph, options));
        QVERIFY2(fault.empty(), (path.string() + ": " + fault).c_str());
      }
    }
  }

  void seams_do_not_show() {
    const ScenePointer scene = scene_of(test::residual_graph(3, 300));
    QVERIFY(scene->statistics.pieces > 6);
    QCOMPARE(count(*scene, Role::Stub), 0);
    for (const Card& card : scene->cards) QCOMPARE(card.box.centre().x, scene->cards.front().box.centre().x);
    // Out to the side, straight down through all the pieces, and back.
    for (const Edge& edge : scene->edges) QVERIFY(edge.route.size() <= 6);
  }

  void a_long_graph_does_not_drift_sideways() {
    QVERIFY(scene_of(test::unrolled_graph(800))->bounds.width() <
            1.5 * scene_of(test::unrolled_graph(50))->bounds.width());
  }

  void graphviz_places_each_different_piece_once() {
    const LayoutStatistics statistics = scene_of(test::residual_graph(40, 5))->statistics;
    QCOMPARE(statistics.pieces, 40);
    QCOMPARE(statistics.by_graphviz, 40);
    QVERIFY(statistics.cached >= 38);
    const GraphPointer graph = test::tangled_graph(200, 8, 99);
    const ScenePointer fresh = scene_of(graph);
    const ScenePointer again = scene_of(graph);
    QCOMPARE(again->statistics.cached, fresh->statistics.by_graphviz);
    QVERIFY(std::ranges::equal(fresh->cards, again->cards, {}, &Card::box, &Card::box));
  }

  void a_failing_worker_leaves_a_plain_layout() {
    const QTemporaryDir folder;
    double width = 3000;
    for (const char* script :
         {"", "#!/bin/sh\nexit 1\n", "#!/bin/sh\necho nonsense >&0\n", "#!/bin/sh\nexec sleep 60\n"}) {
      const Path worker = folder.filePath("worker").toStdString();
      if (*script != 0) {
        write_file(worker, script);
        std::filesystem::permissions(worker, std::filesystem::perms::owner_all);
      }
      const Layout layout = lay_out_diamond(width += 100, worker);
      QCOMPARE(layout.statistics.by_graphviz, 0);
      QVERIFY(layout.boxes[1].right < layout.boxes[2].left);
    }
    QCOMPARE(lay_out_diamond(width, private_folder() / "passlens-layout").statistics.by_graphviz, 1);
  }

  void only_far_and_busy_tensors_become_stubs() {
    QCOMPARE(count(*scene_of(test::unrolled_graph(6)), Role::Stub), 0);
    QCOMPARE(count(*scene_of(test::residual_graph(1, 900)), Role::Stub), 0);
    const ScenePointer scene = scene_of(test::unrolled_graph(100));
    QVERIFY(scene->far_edges.size() > 280);
    QVERIFY(scene->bounds.width() < 1500);
    std::set<std::pair<int, int>> jumps;
    for (const Edge& edge : scene->edges) {
      for (const int far : scene->cards[edge.to].far_cards) jumps.emplace(edge.from, far);
      for (const int far : scene->cards[edge.from].far_cards) jumps.emplace(edge.to, far);
    }
    for (const Edge& edge : scene->far_edges)
      QVERIFY(jumps.contains({edge.from, edge.to}) && jumps.contains({edge.to, edge.from}));
    QCOMPARE(QByteArray::fromStdString(dot_text(*scene, View::Diff)).count(" -> "),
             std::ssize(content_of(*scene->after).edges));
  }

  void weights_and_what_unpacks_them_are_rows() {
    test::Sketch sketch;
    const TensorId unpacked = sketch.add(Kind::Dequantize, {sketch.add(Kind::Densify, {sketch.weights()})});
    const TensorId x = sketch.add(Kind::Conv2D, {sketch.input(), unpacked});
    const ScenePointer scene =
        scene_of(sketch.finish({sketch.add(Kind::Transpose, {x, sketch.graph.add(make_ints({0, 3, 1, 2}))})}));
    QCOMPARE(count(*scene, Role::Operator), 2);
    const Card& convolution = scene->cards.at(scene->card_of(OperatorRef{Side::After, OperatorId{0}}));
    QCOMPARE(convolution.title, "CONV_2D");
    QCOMPARE(convolution.rows.at(0).value, "4×1×1×4 float32");
    QCOMPARE(convolution.ports.at(0).label, "1×8×8×4 float32");
    QCOMPARE(scene->cards.at(2).rows.at(0).value, "[0, 3, 1, 2]");
  }

  void rescale_shows_a_real_scale() {
    test::Sketch sketch;
    const auto number = [&](int value, DataType type) { return sketch.graph.add(make_ints({value}, type)); };
    const TensorIds operands{sketch.input(), number(3 << 29, DataType::Int32), number(33, DataType::Int8),
                             number(0, DataType::Int32), number(-128, DataType::Int8)};
    const Card card = scene_of(sketch.finish({sketch.add(Kind::TosaRescale, operands)}))->cards.at(1);
    QCOMPARE(card.rows.at(0).value, "0.1875");
    QCOMPARE(card.rows.at(1).value, "0 → -128");
  }

  void a_diff_holds_both_graphs() {
    const GraphPointer before = test::residual_graph(30);
    const ScenePointer scene = scene_of(before, test::without(*before, OperatorId{43}));
    QVERIFY(scene->has_changes);
    QVERIFY(!scene_of(before, before)->has_changes);
    QCOMPARE(svg_groups(exported(*scene, "a.svg", {View::Before}), "operator").size(), 120);
    QCOMPARE(svg_groups(exported(*scene, "a.svg", {View::After}), "operator").size(), 119);
    QCOMPARE(std::ranges::count(scene->edges, Change::Removed, &Edge::change), 3);
    QCOMPARE(std::ranges::count(scene->edges, Change::Added, &Edge::change), 2);
    // Signs and line styles tell the changes apart without colour.
    const QByteArray svg = exported(*scene, "a.svg");
    QCOMPARE(svg_groups(svg, "removed").filter("−RELU").size(), 1);
    QCOMPARE(svg.count("stroke-dasharray"), 5);
  }

  void unchanged_runs_fold_and_open_again() {
    const GraphPointer before = test::residual_graph(1250);
    const GraphPointer after = test::without(*before, OperatorId{2003});
    SceneOptions options{.fold_unchanged = true};
    const ScenePointer folded = scene_of(before, after, options);
    QCOMPARE(count(*folded, Role::Block), 2);
    QVERIFY(folded->bounds.height() < 1000);
    options.toggle(folded->cards.at(folded->card_of(OperatorRef{Side::After, OperatorId{0}})).key);
    const ScenePointer opened = scene_of(before, after, options);
    QCOMPARE(count(*opened, Role::Block), 1);
    QVERIFY(count(*opened, Role::Operator) > 2000);
  }

  void blocks_come_from_repetition_scopes_and_groups() {
    const GraphPointer graph = test::residual_graph(12);
    const std::vector<Block> blocks = find_blocks(*graph);
    std::vector<std::string> titles;
    for (const Block* block : blocks_around(blocks, OperatorId{5})) titles.push_back(block->title);
    QCOMPARE(titles, (std::vector<std::string>{"block 2 of 12", "block_1", "12 × block of 4"}));
    QCOMPARE(scene_of(graph, {.collapsed = {blocks.front().key}})->cards.size(), 3U);
    QCOMPARE(count(*scene_of(graph, {.collapsed = {"scope:net/block_1", "no such key"}}), Role::Operator), 44);
    QCOMPARE(scene_of(test::wide_graph(5, 3))->frames.size(), 5U);
    QCOMPARE(scene_of(test::wide_graph(5, 3), {.collapsed = {"group:strip 2"}})->frames.size(), 4U);
  }

  void a_block_that_is_left_and_entered_again_still_draws() {
    test::Sketch sketch;
    TensorId x = sketch.input();
    for (const char* scope : {"a/", "b/", "a/", "b/", ""}) {
      sketch.scope = scope;
      x = sketch.convolve(x);
    }
    const ScenePointer scene = scene_of(sketch.finish({x}), {.collapsed = {"scope:a", "scope:b"}});
    QCOMPARE(scene->far_edges.size(), 1U);
    QCOMPARE(geometry_fault(*scene), "");
  }

  void a_selection_gets_inputs_and_outputs_at_its_edge() {
    const ScenePointer scene =
        scene_of(test::residual_graph(3), {.only = {{Side::After, OperatorId{5}}, {Side::After, OperatorId{6}}}});
    QCOMPARE(std::tuple(count(*scene, Role::Input), count(*scene, Role::Operator), count(*scene, Role::Output)),
             std::tuple(2, 2, 1));
    QCOMPARE(geometry_fault(*scene), "");
  }

  void awkward_names_stay_text() {
    test::Sketch sketch;
    const TensorIds inputs{sketch.input("</text><b>&amp;\"\\N"), sketch.input("a\x01\n\xFF\xEF\xBF\xBF"),
                           sketch.input("入力"), sketch.input(std::string(100000, 'w')), sketch.input("")};
    const ScenePointer scene = scene_of(sketch.finish({sketch.add(Kind::Concatenation, inputs)}));
    const QStringList names = svg_groups(exported(*scene, "a.svg"), "input");
    QCOMPARE(names.size(), 5);
    QVERIFY(names[0].startsWith("</text><b>&amp;\"\\N") && names[2].startsWith("入力") &&
            names[4].startsWith("tensor 4"));
    QVERIFY(scene->cards[3].box.width() < 600);
    QVERIFY(exported(*scene, "a.dot").contains("label=\"</text><b>&amp;amp;\\\"\\\\N\""));
  }

  void every_kind_of_file_is_written_or_refused_whole() {
    const ScenePointer scene = scene_of(test::residual_graph(60));
    const QImage image = QImage::fromData(exported(*scene, "a.PNG"));
    QCOMPARE(image.size(), QSize(2 * scene->bounds.width(), 2 * scene->bounds.height()));
    const Rect last = scene->cards[scene->cards.size() - 2].box;
    QCOMPARE(
        image.pixel(2 * (last.left + 4 - scene->bounds.left), 2 * (last.centre().y - scene->bounds.top)) & 0xFFFFFFU,
        colour_of(Category::Activation));
    const QByteArray pdf = exported(*scene, "a.pdf");
    QCOMPARE(pdf.count("/Type /Page\n"), 2);
    QVERIFY(pdf.contains("/FontFile"));
    for (const char* name : {"a.svg", "a.dot", "a.png", "a.pdf"})
      QVERIFY(!exported(*scene_of(std::make_shared<Graph>()), name).isEmpty());

    const QTemporaryDir folder;
    const Path earlier = folder.filePath("a.png").toStdString();
    write_file(earlier, "earlier");
    QVERIFY_THROWS_EXCEPTION(Error, views::export_scene(*scene_of(test::wide_graph(400, 60)), {}, earlier));
    QVERIFY_THROWS_EXCEPTION(Error, views::export_scene(*scene, {}, earlier.string() + ".bmp"));
    const Progress cancelled;
    cancelled.cancel();
    QVERIFY_THROWS_EXCEPTION(Cancelled, views::export_scene(*scene, {}, earlier, cancelled));
    QVERIFY_THROWS_EXCEPTION(Cancelled, build_scene(scene->after, views::text_metrics(), {}, cancelled));
    QCOMPARE(read_file(earlier), "earlier");
  }
};

}  // namespace passlens::diagram

using passlens::diagram::SceneTest;
PASSLENS_TEST(SceneTest)
#include "scene_test.moc"
