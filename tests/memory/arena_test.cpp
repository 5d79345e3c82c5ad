#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "memory/first_fit.h"
#include "memory/lifetimes.h"
#include "memory/micro_estimate.h"
#include "memory/plan_check.h"
#include "memory/planner.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

namespace {

using namespace passlens;
using namespace passlens::memory;

constexpr int kRow = 64;
constexpr int kImage = 4 * kRow;

/// Activations of four rows, named so that a plan can be stated by name.
class Net : public GraphBuilder {
 public:
  TensorId input(const std::string& name = "x", const Shape& shape = {1, 4, 4, 4}) { return add_input(name, shape); }
  TensorId unary(const std::string& name, Kind kind, TensorId from) {
    return rename(emit({.kind = kind, .inputs = {from}}), name);
  }
  TensorId sum(const std::string& name, TensorId left, TensorId right) {
    return rename(emit(Arithmetic{.left = left, .right = right}), name);
  }
  TensorId pool(const std::string& name, TensorId from) {
    return rename(emit(Pool{.input = from, .window = {.kernel = {3, 3}, .mode = Window::Mode::Same}}), name);
  }
  TensorId rows(const std::string& name, TensorId from, int begin, int count) {
    return rename(emit(Slice{.input = from, .begin = {0, begin, 0, 0}, .size = {1, count, 4, 4}}), name);
  }
  TensorId join(const std::string& name, TensorIds pieces, int axis = 1) {
    return rename(emit(Concatenation{.inputs = std::move(pieces), .axis = axis}), name);
  }
};

Model planned(Model model, const std::map<std::string, int>& offsets) {
  Ints plan(model.main().tensor_slots(), -1);
  for (const Tensor* tensor : model.main().tensors()) {
    if (offsets.contains(tensor->name)) plan[slot(tensor->id)] = offsets.at(tensor->name);
  }
  model.memory_plan = MemoryPlan{{plan}};
  return model;
}

bool is_safe(const Model& model, const std::map<std::string, int>& offsets) {
  return !find_plan_fault(planned(model, offsets));
}

/// x -> a -> b, and y = b + x.
Model residual() {
  Net net;
  const TensorId x = net.input();
  return net.finish({net.sum("y", net.unary("b", Kind::Tanh, net.pool("a", x)), x)});
}

/// Two overlapping slices of x are pooled and joined.
Model strips() {
  Net net;
  const TensorId x = net.input();
  const TensorId top = net.rows("top", x, 0, 3);
  const TensorId bottom = net.rows("bottom", x, 1, 3);
  const TensorId first = net.unary("first", Kind::Neg, top);
  return net.finish({net.join("y", {first, net.pool("second", bottom)})});
}

Model random_model(unsigned seed) {
  std::mt19937 random(seed);
  Net net;
  TensorIds values{net.input(), net.input("z")};
  for (int index = 0; index < 30; ++index) {
    const auto recent = [&] { return values[values.size() - 1 - random() % std::min<std::size_t>(values.size(), 4)]; };
    const TensorId a = recent();
    const TensorId b = recent();
    const std::string name = std::to_string(index);
    const int height = net.graph()[a].shape[1];
    const int kind = static_cast<int>(random() % 6);
    if (kind == 0 && height < 12) {
      values.push_back(net.join(name, {a, b}));
    } else if (kind == 1 && height > 1) {
      const int begin = static_cast<int>(random() % (height - 1));
      values.push_back(net.rows(name, a, begin, std::min(4, height - begin)));
    } else if (kind == 2 && net.graph()[a].shape == net.graph()[b].shape) {
      values.push_back(net.sum(name, a, b));
    } else if (kind == 3) {
      values.push_back(net.emit(ReshapeTo{a, net.graph()[a].shape}));
    } else {
      values.push_back(kind == 4 ? net.pool(name, a) : net.unary(name, Kind::Tanh, a));
    }
  }
  return net.finish({values.back(), values[values.size() / 2]});
}

class ArenaTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void counts_live_bytes() {
    const LiveMemory live(residual());
    QVERIFY((live.bytes() == std::vector<std::int64_t>{2 * kImage, 3 * kImage, 3 * kImage}));
    QCOMPARE(live.peak_position(), 1);
    QCOMPARE(live.tensors_at(0).size(), 2U);
    const LiveMemory shared(planned(residual(), {{"x", 0}, {"a", kImage}, {"b", kImage}, {"y", 0}}));
    QCOMPARE(shared.peak(), 2 * kImage);
  }

  void places_blocks_like_a_plain_first_fit() {
    std::mt19937 random(1);
    for (int round = 0; round < 40; ++round) {
      std::vector<Block> blocks(60);
      for (Block& block : blocks) {
        const int first = static_cast<int>(random() % 40);
        block = {kAlignment * static_cast<int>(1 + random() % 6), first, first + static_cast<int>(random() % 12)};
      }
      blocks[7].offset = 48;
      std::vector<Block> expected = blocks;
      Ints order(blocks.size());
      std::iota(order.rbegin(), order.rend(), 0);
      std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return blocks[a].bytes > blocks[b].bytes; });
      for (const int index : order) {
        Block trial = expected[index];
        const auto collides = [&](const Block& b) {
          return b.offset >= 0 && b.first <= trial.last && trial.first <= b.last && b.offset < trial.end() &&
                 trial.offset < b.end();
        };
        if (trial.offset >= 0) continue;
        for (trial.offset = 0; std::any_of(expected.begin(), expected.end(), collides);) trial.offset += kAlignment;
        expected[index] = trial;
      }
      place_first_fit(blocks);
      for (const int index : order) QCOMPARE(blocks[index].offset, expected[index].offset);
    }
  }

  /// The figures are the runtime's own for this model.
  void estimates_a_convolution() {
    GraphBuilder builder;
    const TensorId x = test::add_signal(builder, {1, 4, 6, 8}, DataType::Int8);
    const Window window{.kernel = {3, 3}, .mode = Window::Mode::Same};
    const Model model = builder.finish({test::add_layer(builder, {.input = x, .window = window}, 8)});
    const MicroEstimate estimate = estimate_micro(model);
    QCOMPARE(estimate.host.head, 384);
    QCOMPARE(estimate.host.tail, 1056);
    QCOMPARE(estimate.target.head, 384);
    QVERIFY(estimate.target.tail < estimate.host.tail);
    QVERIFY(estimate.unsupported.empty());
    QVERIFY((resolver_lines(model) ==
             std::vector<std::string>{"tflite::MicroMutableOpResolver<1> resolver;", "resolver.AddConv2D();"}));
  }

  void allows_for_the_planner_when_tensors_are_many_and_small() {
    Net net;
    TensorId x = net.input();
    for (int index = 0; index < 100; ++index) x = net.unary(std::to_string(index), Kind::Neg, x);
    const ArenaSize arena = micro_arena(net.finish({x}));
    QCOMPARE(arena.head, 2 * kImage);
    QVERIFY(arena.needed() > arena.total() + 5000);
  }

  void says_what_the_runtime_cannot_run() {
    Net net;
    const TensorId x = net.input();
    const TensorId many = net.join("many", TensorIds(11, net.unary("gelu", Kind::Gelu, x)));
    const TensorId bytes = test::add_signal(net, {1, 4, 4, 4}, DataType::UInt8);
    const Model model = net.finish({net.unary("fine", Kind::Tanh, many), net.rows("slice", bytes, 0, 1)});
    std::string reasons;
    for (const UnsupportedOperator& entry : estimate_micro(model).unsupported) reasons += entry.reason + "; ";
    QCOMPARE(reasons,
             "the runtime has no such kernel; its kernel joins at most 10 tensors; "
             "its kernel does not take uint8; ");
    QVERIFY(!micro_runs(model));
    QVERIFY(micro_runs(residual()));
  }

  void checker_judges_overlaps() {
    const Model model = residual();
    QVERIFY(is_safe(model, {}));
    QVERIFY(is_safe(model, {{"x", 0}, {"a", kImage}, {"b", kImage}, {"y", 0}}));
    QVERIFY2(!is_safe(model, {{"x", 0}, {"a", kImage - 16}}), "a pool cannot write over its input");
    QVERIFY2(!is_safe(model, {{"x", 0}, {"a", kImage}, {"b", 0}}), "x is read again later");
    QVERIFY2(!is_safe(model, {{"a", 0}, {"b", 16}}), "in place only at the same address");
    QVERIFY2(!is_safe(model, {{"x", 2}}), "floats must be aligned");
    QVERIFY2(!is_safe(model, {{"x", -16}}), "before the arena");
  }

  void checker_judges_rows() {
    const Model model = strips();
    const int y = 4 * kImage;
    QVERIFY(is_safe(model, {{"x", 0}, {"top", 0}, {"bottom", kRow}, {"first", y}, {"second", y + 3 * kRow}, {"y", y}}));
    QVERIFY2(!is_safe(model, {{"x", 0}, {"bottom", 0}}), "a slice in the wrong place");
    QVERIFY2(!is_safe(model, {{"x", 0}, {"top", 0}, {"bottom", kRow}, {"first", 0}}), "shared rows are overwritten");
    QVERIFY2(!is_safe(model, {{"first", y + 3 * kRow}, {"second", y}, {"y", y}}), "pieces that change places");

    Net net;
    const TensorId a = net.input("a");
    const Model across = net.finish({net.join("y", {a, net.input("b")}, 3)});
    QVERIFY2(!is_safe(across, {{"a", 0}, {"b", kImage}, {"y", 0}}), "channels interleave");
    QVERIFY2(!is_safe(across, {{"a", 0}, {"b", 0}}), "two inputs in one place");
  }

  void checker_protects_outputs_and_wider_results() {
    Net net;
    const TensorId a = net.pool("a", net.input());
    QVERIFY(!is_safe(net.finish({a, net.unary("b", Kind::Tanh, a)}), {{"a", 0}, {"b", 0}}));

    Net widening;
    const TensorId bytes = widening.rename(test::add_signal(widening, {64}, DataType::Int8), "x");
    const TensorId floats = widening.add(Tensor{.name = "y", .shape = {64}});
    widening.add(Operator{.kind = Kind::Dequantize, .inputs = {bytes}, .outputs = {floats}});
    QVERIFY(!is_safe(widening.finish({floats}), {{"x", 0}, {"y", 0}}));
  }

  void plans_are_safe_and_tight() {
    std::map<Aliasing, std::int64_t> totals;
    for (unsigned seed = 0; seed < 60; ++seed) {
      Model model = random_model(seed);
      const std::int64_t unplanned = micro_arena(model).head;
      for (const Aliasing aliasing : {Aliasing::None, Aliasing::InPlace, Aliasing::Rows}) {
        model.memory_plan = plan_memory(model, aliasing, 1);
        QVERIFY(model.memory_plan);
        QCOMPARE(find_plan_fault(model).value_or(""), "");
        const std::int64_t head = micro_arena(model).head;
        QVERIFY(head >= LiveMemory(model).peak());
        QVERIFY(aliasing != Aliasing::None || head <= unplanned);
        totals[aliasing] += head;
      }
    }
    QVERIFY(totals[Aliasing::InPlace] < totals[Aliasing::None]);
    QVERIFY(totals[Aliasing::Rows] < totals[Aliasing::InPlace]);
  }
};

PASSLENS_TEST(ArenaTest)

}  // namespace

#include "arena_test.moc"
