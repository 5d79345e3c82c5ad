#include "views/canvas/canvas.h"

#include <QtTest/qsignalspy.h>
#include <QtTest/qtest_widgets.h>

#include <QApplication>
#include <QTextDocumentFragment>
#include <QToolTip>
#include <QWheelEvent>
#include <memory>

#include "diagram/blocks.h"
#include "tests/diagram/graphs.h"
#include "tests/support/test.h"
#include "views/canvas/fonts.h"

namespace passlens::views {

using diagram::OperatorRef;
using diagram::Role;
using diagram::Side;

class CanvasTest : public QObject {
  Q_OBJECT

  static OperatorRef op(int index) { return {Side::After, OperatorId{index}}; }
  static Items operators(std::initializer_list<int> indices) {
    Items items;
    for (const int index : indices) items.operators.push_back(op(index));
    return items;
  }

  void show(const std::shared_ptr<const Graph>& graph, const diagram::SceneOptions& options = {}) {
    canvas_->set_scene(diagram::build_scene(graph, text_metrics(), options));
  }
  /// On the title band, clear of its text.
  QPoint head(int index) const { return (canvas_->rect_of(op(index)).topLeft() + QPointF(5, 12)).toPoint(); }
  QPoint at(diagram::Point point) const { return canvas_->to_widget(point).toPoint(); }
  diagram::Colour colour_at(QPoint point) const { return canvas_->grab().toImage().pixel(point) & 0xFFFFFFU; }
  void click(QPoint point, Qt::KeyboardModifiers keys = {}) {
    QTest::mouseClick(canvas_.get(), Qt::LeftButton, keys, point);
  }
  void press(Qt::Key key, Qt::KeyboardModifiers keys = {}) { QTest::keyClick(canvas_.get(), key, keys); }

  void drag(QPoint from, QPoint to, Qt::KeyboardModifiers keys = {}) {
    QTest::mousePress(canvas_.get(), Qt::LeftButton, keys, from);
    QMouseEvent move(QEvent::MouseMove, to, canvas_->mapToGlobal(to), Qt::NoButton, Qt::LeftButton, keys);
    QApplication::sendEvent(canvas_.get(), &move);
    QTest::mouseRelease(canvas_.get(), Qt::LeftButton, keys, to);
  }

  void wheel(QPoint point, int notches, Qt::KeyboardModifiers keys = {}) {
    QWheelEvent event(point, canvas_->mapToGlobal(point), {}, {0, 120 * notches}, {}, keys, Qt::NoScrollPhase, false);
    QApplication::sendEvent(canvas_.get(), &event);
  }

  std::shared_ptr<const Graph> graph_ = test::residual_graph(40);
  std::unique_ptr<Canvas> canvas_;

 private slots:
  void init() {
    canvas_ = std::make_unique<Canvas>();
    show(graph_);
    canvas_->resize(900, 700);
    canvas_->show();
    QVERIFY(QTest::qWaitForWindowExposed(canvas_.get()));
  }

  void cleanup() { canvas_.reset(); }

  void opens_at_reading_size_at_the_top() {
    QCOMPARE(canvas_->zoom(), 1.0);
    QCOMPARE(at({0, canvas_->scene()->bounds.top}).y(), 0);
    QCOMPARE(colour_at(head(0)), diagram::colour_of(Category::Convolution));
    canvas_->set_theme(diagram::Theme::dark());
    QCOMPARE(colour_at({2, 2}), diagram::Theme::dark().background);
  }

  void the_mouse_selects_operators_edges_and_rows() {
    const QSignalSpy changes(canvas_.get(), &Canvas::selection_changed);
    const QSignalSpy activations(canvas_.get(), &Canvas::activated);
    click(head(0));
    click(head(2), Qt::ControlModifier);
    QCOMPARE(canvas_->selection(), operators({0, 2}));
    click(head(0), Qt::ControlModifier);
    QCOMPARE(canvas_->selection(), operators({2}));
    click(canvas_->rect_of(op(1)).toRect().center() - QPoint(0, 32));
    QCOMPARE(canvas_->selection(), (Items{.tensors = {{Side::After, (*graph_)[OperatorId{0}].output()}}}));
    click(head(1) + QPoint(0, 22));
    QCOMPARE(canvas_->selection(), operators({1}));
    click(head(1) + QPoint(0, 22));
    QCOMPARE(canvas_->selection(), (Items{.tensors = {{Side::After, (*graph_)[OperatorId{1}].input(1)}}}));
    drag({5, head(1).y()}, {600, head(3).y()}, Qt::ShiftModifier);
    QCOMPARE(canvas_->selection(), operators({1, 2, 3}));
    click({5, 5});
    QVERIFY(canvas_->selection().empty());
    QCOMPARE(changes.size(), 8);
    QTest::mouseDClick(canvas_.get(), Qt::LeftButton, {}, head(3));
    QCOMPARE(activations.size(), 1);
    QCOMPARE(canvas_->selection(), operators({3}));
  }

  void keys_follow_edges() {
    press(Qt::Key_Home);
    press(Qt::Key_Down);
    press(Qt::Key_Down, Qt::ShiftModifier);
    QCOMPARE(canvas_->selection(), operators({0, 1}));
    press(Qt::Key_T);
    QCOMPARE(canvas_->selection().tensors.at(0).id, (*graph_)[OperatorId{1}].output());
    press(Qt::Key_End);
    press(Qt::Key_Up);
    QCOMPARE(canvas_->selection(), operators({159}));
    QVERIFY(canvas_->rect().contains(head(159)));
    show(test::wide_graph(3, 1));
    canvas_->set_selection(operators({1}));
    press(Qt::Key_Right, Qt::ShiftModifier);
    QCOMPARE(canvas_->selection(), operators({2}));
    QKeyEvent step(QEvent::KeyPress, Qt::Key_Right, {});
    QApplication::sendEvent(canvas_.get(), &step);
    QVERIFY(!step.isAccepted());
  }

  void the_view_pans_zooms_and_fits() {
    const QPoint start = head(3);
    drag({20, 300}, {60, 200});
    QCOMPARE(head(3), start + QPoint(40, -100));
    const QPointF fixed = canvas_->rect_of(op(3)).topLeft();
    wheel(fixed.toPoint(), 3, Qt::ControlModifier);
    QVERIFY(canvas_->zoom() > 1.5);
    QVERIFY((canvas_->rect_of(op(3)).topLeft() - fixed).manhattanLength() < 1);
    wheel({}, -100000);
    QVERIFY(at({0, canvas_->scene()->bounds.bottom}).y() > 0);
    press(Qt::Key_F);
    QVERIFY(canvas_->rect_of(op(0)).top() > 0 && canvas_->rect_of(op(159)).bottom() < canvas_->height());
    QVERIFY(canvas_->reveal(op(80)) && !canvas_->reveal(op(999)));
    QCOMPARE(canvas_->zoom(), 1.0);
    QCOMPARE(canvas_->rect_of(op(80)).center(), QRectF(canvas_->rect()).center());
    click({canvas_->width() - 40, canvas_->height() - 16});
    QVERIFY(canvas_->rect().contains(head(158)));
  }

  void a_panned_picture_equals_a_fresh_one() {
    const auto graph = test::tangled_graph(300, 12, 5);
    canvas_->set_scene(
        diagram::build_scene(diff::compare_steps(graph, test::without(*graph, OperatorId{20})), text_metrics()));
    for (const double zoom : {1.0, 0.7, 0.2, 0.05}) {
      canvas_->set_zoom(zoom);
      canvas_->set_view(diagram::View::Diff);
      for (const QPoint step : {QPoint(0, 0), QPoint(-31, -47), QPoint(12, -60), QPoint(25, 9)}) {
        drag({100, 100}, QPoint(100, 100) + step);
        canvas_->repaint();
      }
      const QImage panned = canvas_->grab().toImage();
      canvas_->set_view(diagram::View::Diff);
      const QImage fresh = canvas_->grab().toImage();
      int differing = 0;
      for (int y = 0; y < fresh.height(); ++y) {
        for (int x = 0; x < fresh.width(); ++x)
          differing += std::abs(qGray(fresh.pixel(x, y)) - qGray(panned.pixel(x, y))) > 40 ? 1 : 0;
      }
      QVERIFY2(differing < 60, qPrintable(QString("%1 pixels at %2").arg(differing).arg(zoom)));
    }
  }

  void a_step_keeps_the_anchor_and_views_share_coordinates() {
    canvas_->reveal(op(81));
    canvas_->set_selection(operators({84}));
    const QPoint place = head(84);
    const auto after = test::without(*graph_, OperatorId{83});
    canvas_->set_scene(diagram::build_scene(diff::compare_steps(graph_, after), text_metrics()),
                       Canvas::Continuity::KeepAnchor);
    QCOMPARE(canvas_->rect_of(op(84)).top(), place.y() - 12);
    const QPoint removed = (canvas_->rect_of({Side::Before, OperatorId{83}}).topLeft() + QPointF(5, 12)).toPoint();
    canvas_->set_view(diagram::View::Before);
    QCOMPARE(colour_at(removed), diagram::colour_of(Category::Activation));
    click(removed);
    QCOMPARE(canvas_->selection(), (Items{{{Side::Before, OperatorId{83}}}}));
    canvas_->set_view(diagram::View::After);
    QCOMPARE(colour_at(removed), diagram::Theme::light().background);
  }

  void overlays_and_highlights_only_repaint() {
    const diagram::Overlay overlay =
        diagram::heat_overlay("Cycles", {}, {100, 1}, [](double value) { return std::to_string(value); });
    canvas_->set_overlay(overlay);
    QCOMPARE(colour_at(head(0)), overlay.legend.front().colour);
    QCOMPARE(colour_at(head(2)), diagram::Theme::light().neutral);
    canvas_->set_overlay({});
    canvas_->set_highlight(operators({1}));
    QCOMPARE(colour_at(head(1) - QPoint(8, 0)), diagram::Theme::light().match);
    canvas_->set_highlight(operators({1}), Canvas::Emphasis::DimTheRest);
    QCOMPARE(colour_at(head(1)), diagram::colour_of(Category::Convolution));
    QVERIFY(qGray(colour_at(head(0))) > 200);
  }

  void blocks_ask_to_be_toggled() {
    const QSignalSpy toggles(canvas_.get(), &Canvas::block_toggled);
    const QSignalSpy menus(canvas_.get(), &Canvas::context_menu_requested);
    show(test::wide_graph(2, 3), {.collapsed = {"group:strip 0"}});
    click(at(canvas_->scene()->frames.at(0).title_box.centre()));
    QTest::mouseDClick(canvas_.get(), Qt::LeftButton, {}, head(1));
    QCOMPARE(toggles, (QList<QVariantList>{{"group:strip 1"}, {"group:strip 0"}}));
    QContextMenuEvent menu(QContextMenuEvent::Mouse, head(5), canvas_->mapToGlobal(head(5)));
    QApplication::sendEvent(canvas_.get(), &menu);
    QCOMPARE(menus.at(0).at(1), "group:strip 1");
    QCOMPARE(canvas_->selection(), operators({5}));
  }

  void a_stub_jumps_to_its_other_end() {
    show(test::unrolled_graph(100));
    const diagram::Card& stub = canvas_->scene()->cards.back();
    QCOMPARE(stub.role, Role::Stub);
    canvas_->centre_on(stub.box.centre());
    click(at(stub.box.centre()));
    QCOMPARE(canvas_->centre(), canvas_->scene()->cards[stub.far_cards.front()].box.centre());
    QCOMPARE(canvas_->selection().tensors.size(), 1U);
  }

  void a_moved_operator_leads_to_its_other_place() {
    const auto before = test::wide_graph(2, 3);
    const auto after = std::make_shared<Graph>(*before);
    after->move(OperatorId{4}, OperatorId{1});
    canvas_->set_scene(diagram::build_scene(diff::compare_steps(before, after), text_metrics()));
    QTest::mouseDClick(canvas_.get(), Qt::LeftButton, {}, head(4));
    QCOMPARE(canvas_->selection(), (Items{{{Side::Before, OperatorId{4}}}}));
    QCOMPARE(colour_at(head(4) - QPoint(8, 0)), diagram::Theme::light().selection);
  }

  void linked_canvases_move_together() {
    Canvas other;
    other.resize(canvas_->size());
    other.set_scene(canvas_->scene());
    canvas_->link_with(&other);
    wheel({}, -5);
    other.zoom_out();
    QCOMPARE(other.rect_of(op(9)), canvas_->rect_of(op(9)));
    QVERIFY(canvas_->zoom() < 1 && other.rect_of(op(0)).top() < 0);
  }

  void tooltips_keep_names_as_text() {
    test::Sketch sketch;
    show(sketch.finish({sketch.convolve(sketch.input("<img src=x>&amp;"))}));
    const QPoint point = at(canvas_->scene()->cards.front().box.centre());
    QHelpEvent help(QEvent::ToolTip, point, canvas_->mapToGlobal(point));
    QApplication::sendEvent(canvas_.get(), &help);
    QVERIFY(QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText().startsWith("<img src=x>&amp;"));
    QToolTip::hideText();
  }

  void an_empty_canvas_ignores_everything() {
    for (const auto& scene :
         {diagram::ScenePointer(), diagram::build_scene(std::make_shared<Graph>(), text_metrics())}) {
      canvas_->set_scene(scene, Canvas::Continuity::KeepAnchor);
      for (const Qt::Key key : {Qt::Key_Down, Qt::Key_End, Qt::Key_T, Qt::Key_Return, Qt::Key_F, Qt::Key_Plus})
        press(key);
      drag({10, 10}, {300, 300}, Qt::ShiftModifier);
      wheel({}, 1, Qt::ControlModifier);
      QVERIFY(canvas_->selection().empty() && !canvas_->reveal(op(0)));
      QCOMPARE(colour_at({50, 50}), diagram::Theme::light().background);
    }
  }
};

}  // namespace passlens::views

using passlens::views::CanvasTest;
PASSLENS_TEST(CanvasTest)
#include "canvas_test.moc"
