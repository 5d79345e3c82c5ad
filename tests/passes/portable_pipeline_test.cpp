// The default pipeline as a whole: what it repairs, what it refuses, and random chains of data movement.

#include <algorithm>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "base/text.h"
#include "memory/micro_estimate.h"
#include "passes/permute/min_cut.h"
#include "passes/pipelines.h"
#include "tests/passes/net.h"
#include "tests/support/test.h"

namespace passlens::test {
namespace {

using enum Arithmetic::Form;

History run_default(const Model& model) {
  return run_passes(std::make_shared<const Model>(model), passes::make_recipe({}));
}

int count_in(const History& history, const std::function<std::size_t(const Step&)>& count) {
  std::size_t total = 0;
  for (const auto& step : history.steps) total += count(*step);
  return static_cast<int>(total);
}

/// Grows a graph of any rank out of the operators that layouts pass through.
class Shuffler {
 public:
  Shuffler(Format format, DataType type, unsigned seed) : net_(format, type), random_(seed) {}

  Model build() {
    const Shape shape{1 + pick(2), 2 + pick(5), 1 + pick(4), 2 + 2 * pick(3)};
    values_ = {net_.input(net_.format() == Format::Tflite && pick(4) == 0 ? shape.with(0, 1, true) : shape)};
    for (int count = 3 + pick(12); count > 0; --count) values_.push_back(grow(pick(5) == 0 ? any() : values_.back()));
    const TensorId extra = any();
    const bool has_extra = pick(3) == 0 && extra != values_.back() && extra != values_.front();
    return net_.finish(has_extra ? TensorIds{values_.back(), extra} : TensorIds{values_.back()});
  }

 private:
  int pick(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  TensorId any() { return values_[pick(static_cast<int>(values_.size()))]; }

  TensorId partner(TensorId x) {
    const auto found = std::ranges::find_if(values_, [&](TensorId id) { return net_[id].shape == net_[x].shape; });
    return *found;
  }

  TensorId transposed(TensorId x) {
    Ints order;
    for (int axis = 0; axis < net_[x].shape.rank(); ++axis) order.insert(order.begin() + pick(axis + 1), axis);
    return net_.emit(Permutation{.input = x, .order = order});
  }

  /// Splits a factor off an axis, or joins it to the next.
  TensorId reshaped(TensorId x, int axis) {
    const Shape& old = net_[x].shape;
    const bool joins = axis + 1 < old.rank() && (old.rank() > 4 || pick(2) == 0);
    const int factor = old[axis] % 2 == 0 && !old.is_dynamic(axis) ? 2 : 1;
    Shape shape;
    for (int at = 0; at < old.rank(); ++at) {
      if (at == axis && joins) {
        ++at;
        shape.append(old[axis] * old[at], old.is_dynamic(axis) || old.is_dynamic(at));
      } else if (at == axis && old.rank() < 5) {
        shape.append(old[at] / factor, old.is_dynamic(at));
        shape.append(factor);
      } else {
        shape.append(old[at], old.is_dynamic(at));
      }
    }
    return net_.reshape(x, shape);
  }

  TensorId sliced(TensorId x, int axis) {
    const Shape& shape = net_[x].shape;
    Slice slice{x, TensorId::None, Ints(shape.rank()), shape.sizes(), Ints(shape.rank(), 1)};
    slice.begin[axis] = pick(std::min(shape[axis], 2));
    slice.stride[axis] = net_.format() == Format::Tflite ? 1 + pick(2) : 1;
    slice.size[axis] = 1 + (shape[axis] - slice.begin[axis] - 1) / slice.stride[axis];
    return net_.emit(slice);
  }

  TensorId limited(TensorId x, int axis) {
    const Shape& shape = net_[x].shape;
    Ints sizes(shape.rank(), 1);
    sizes[axis] = shape[axis];
    if (net_.format() == Format::Tflite) sizes.erase(sizes.begin(), sizes.begin() + pick(axis + 1));
    std::vector<float> values(shape[axis]);
    for (float& value : values) value = static_cast<float>(pick(9) - 8) / 8;
    return net_.math(Maximum, x, net_.constant(Shape(sizes), values));
  }

  TensorId grow(TensorId x) {
    const Shape shape = net_[x].shape;
    const int axis = pick(shape.rank());
    const int choice = pick(shape.is_dynamic(axis) ? 7 : 12);
    if (choice < 3) return transposed(x);
    if (choice < 6) return reshaped(x, axis);
    if (choice == 6) return net_.math(Minimum, x, partner(x));
    if (choice == 7) return sliced(x, axis);
    if (choice == 8) return limited(x, axis);
    if (choice == 9) return net_.concat({x, partner(x)}, axis);
    if (choice == 10) {
      const bool keeps = net_.format() == Format::Tosa || shape.rank() == 1 || pick(2) == 0;
      return net_.emit(Reduction{.form = Reduction::Form::Max, .input = x, .axes = {axis}, .keeps_dimensions = keeps});
    }
    Padding padding{.input = x, .margins = std::vector<Margin>(shape.rank()), .fill = 3};
    padding.margins[axis] = {pick(2), pick(3)};
    return net_.emit(padding);
  }

  Net net_;
  std::mt19937 random_;
  TensorIds values_;
};

void require_no_harm(const Model& model, const History& history) {
  const Model& after = *history.last().model;
  for (const auto& step : history.steps) {
    if (!step->rolled_back.empty()) fail("{}: {}", step->name(), step->rolled_back.front().reason);
  }
  if (!history.failure.empty()) fail("{}", history.failure);
  if (!same_outputs(model, after)) fail("the outputs differ");
  if (after.operator_count() > model.operator_count()) fail("it has more operators");
  if (model.format == Format::Tflite && memory::micro_runs(model) &&
      (!memory::micro_runs(after) || memory::micro_arena(after).total() > memory::micro_arena(model).total())) {
    fail("it is worse on TFLite Micro");
  }
  for (const auto& step : run_default(after).steps) {
    if (!step->rewrites.empty()) fail("{} changes the result again", step->name());
  }
}

}  // namespace

class PortablePipelineTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void a_stored_size_that_nothing_proves_is_not_folded() {
    for (const Kind kind : {Kind::Where, Kind::Custom}) {
      GraphBuilder builder;
      const TensorId x = builder.add_input("x", {8}, DataType::Float32, {});
      const TensorId found = builder.add(Tensor{.name = "found", .type = DataType::Int64, .shape = {1, 1}});
      const TensorId sizes = builder.add(Tensor{.name = "sizes", .type = DataType::Int32, .shape = {2}});
      builder.add(Operator{.kind = kind, .inputs = {x}, .outputs = {found}});
      builder.add(Operator{.kind = Kind::Shape, .inputs = {found}, .outputs = {sizes}});
      const History history = run_default(builder.finish({builder.emit(Arithmetic{Mul, sizes, sizes})}));
      QCOMPARE(history.failure, "");
      QCOMPARE(history.last().model->main().operator_count(), 3);
      QCOMPARE(count_in(history, [](const Step& step) { return step.rolled_back.size(); }), 0);
    }
  }

  void never_harms_random_movement_data() {
    QTest::addColumn<bool>("is_tosa");
    QTest::addColumn<bool>("is_float");
    QTest::addRow("float32") << false << true;
    QTest::addRow("int8") << false << false;
    QTest::addRow("TOSA") << true << true;
  }

  /// PASSLENS_SEEDS asks for a longer run.
  void never_harms_random_movement() {
    QFETCH(bool, is_tosa);
    QFETCH(bool, is_float);
    const int seeds = std::max(qEnvironmentVariableIntValue("PASSLENS_SEEDS"), 100);
    std::vector<std::string> faults;
    int layout_rewrites = 0;
    for (int seed = 0; seed < seeds && faults.size() < 8; ++seed) {
      try {
        const Model model =
            Shuffler(is_tosa ? Format::Tosa : Format::Tflite, is_float ? DataType::Float32 : DataType::Int8, seed)
                .build();
        const History history = run_default(model);
        require_no_harm(model, history);
        layout_rewrites += count_in(
            history, [](const Step& step) { return step.name() == "sink-transpose" ? step.rewrites.size() : 0; });
      } catch (const Error& error) {
        faults.push_back(fmt::format("seed {}: {}", seed, error.what()));
      }
    }
    QVERIFY2(faults.empty(), joined(faults, "\n").c_str());
    QVERIFY(layout_rewrites > seeds / 10);
  }

  void cut_is_the_cheapest_of_all_choices() {
    constexpr int kQuestions = 7;
    struct Charge {
      Ints questions;
      bool answer;
      int cost;
    };
    std::mt19937 random(1);
    const auto pick = [&](unsigned count) { return static_cast<int>(random() % count); };
    for (int trial = 0; trial < 200; ++trial) {
      passes::Choices choices(kQuestions);
      std::vector<Charge> charges(10);
      for (Charge& charge : charges) {
        charge = {{pick(kQuestions), pick(kQuestions), pick(kQuestions)}, pick(2) == 0, pick(20)};
        charge.questions.resize(1 + pick(3));
        choices.charge_if_any(charge.questions, charge.answer, charge.cost);
      }
      const auto cost_of = [&](const std::function<bool(int)>& answer) {
        int total = 0;
        for (const Charge& charge : charges) {
          total += std::ranges::count(charge.questions, charge.answer, answer) > 0 ? charge.cost : 0;
        }
        return total;
      };
      const std::vector<bool> best = choices.cheapest();
      const int least = cost_of([&](int question) { return best[question]; });
      for (int bits = 0; bits < 1 << kQuestions; ++bits) {
        QVERIFY(least <= cost_of([&](int question) { return (bits >> question & 1) != 0; }));
      }
    }
  }

  void keeps_a_gelu_apart_for_tflite_micro() {
    Net n(Format::Tflite, DataType::Float32);
    const TensorId x = n.input();
    const TensorId cubic = n.math(Mul, n.math(Mul, n.math(Mul, x, x), x), n.scalar(0.044715F));
    const TensorId gate = n.op(Kind::Tanh, {n.math(Mul, n.math(Add, x, cubic), n.scalar(0.7978846F))});
    const Model model = n.finish({n.math(Mul, n.math(Mul, n.math(Add, gate, n.scalar(1)), n.scalar(0.5F)), x)});
    QCOMPARE(types_of(*run(model, "recover-gelu").last().model), "GELU");
    const History history = run_default(model);
    const Step& step = *history.steps[history.find_step("recover-gelu")];
    QVERIFY(step.rewrites.empty() && step.declined.at(0).reason.find("TFLite Micro") != std::string::npos);
  }

  void repairs_only_what_is_wrong() {
    Net n(Format::Tflite, DataType::Int8);
    const TensorId x = n.input();
    const TensorId vector = n.constant({4}, {1, 2, 3, 4});
    const TensorId inner = n.math(Add, x, vector);
    const TensorId y = n.clamp(inner);
    Model model = n.finish({y});
    model.signatures = {{"main", 0, {{"x", x}}, {{"y", y}}}};
    QVERIFY(run(model, "repair-model").last().rewrites.empty());

    auto graph = std::make_shared<Graph>(model.main());
    Tensor stale = n[inner];
    stale.stored_signature = {-1, 5, 8, 4};
    graph->put(std::make_shared<const Tensor>(stale));
    Tensor misread = n[vector];
    misread.quantization.axis = 3;
    graph->put(std::make_shared<const Tensor>(misread));
    model.graphs = {graph};
    model.signatures[0].outputs[0].tensor = inner;
    const Snapshot repaired = run(model, "repair-model").last().model;
    QVERIFY(repaired->main()[inner].stored_signature.empty());
    QCOMPARE(repaired->main()[vector].quantization.axis, 0);
    QCOMPARE(repaired->signatures[0].outputs[0].tensor, y);
  }
};

PASSLENS_TEST(PortablePipelineTest)

}  // namespace passlens::test

#include "portable_pipeline_test.moc"
