#include <array>
#include <random>
#include <set>

#include "formats/details.h"
#include "formats/model_file.h"
#include "ir/workload.h"
#include "memory/micro_estimate.h"
#include "memory/plan_check.h"
#include "passes/micro/draft.h"
#include "passes/micro/split.h"
#include "passes/micro/tradeoff.h"
#include "rewrite/export.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

namespace {

using namespace passlens;
using Mode = Window::Mode;

const std::string kSplitAndPlan = "widen-kernels,split-channels,split-rows,plan-memory,alias-rows";

Window window(int kernel, int stride = 1, Mode mode = Mode::Same, int dilation = 1) {
  return {.kernel = {kernel, kernel}, .stride = {stride, stride}, .dilation = {dilation, dilation}, .mode = mode};
}

class Net : public GraphBuilder {
 public:
  TensorId input(const Shape& shape, DataType type = DataType::Int8) { return test::add_signal(*this, shape, type); }
  TensorId conv(TensorId x, int channels, const Window& with = {}) {
    return test::add_layer(*this, {.input = x, .window = with}, channels);
  }
  TensorId depthwise(TensorId x, const Window& with, int multiplier = 1) {
    const Convolution layer{.form = Convolution::Form::Depthwise, .input = x, .window = with};
    return test::add_layer(*this, layer, graph()[x].shape[3] * multiplier);
  }
  TensorId pad(TensorId x, Margin margin, int offset = 0) {
    const auto fill = static_cast<double>(graph()[x].quantization.zero_point() + offset);
    return emit(Padding{.input = x, .margins = {{}, margin, margin, {}}, .fill = fill});
  }
};

/// An inverted residual block, whose wide middle holds the peak.
Model bottleneck(int stride, const Shape& shape = {1, 32, 32, 4}, DataType type = DataType::Int8) {
  Net net;
  return net.finish({net.conv(net.depthwise(net.conv(net.input(shape, type), 32), window(3, stride)), 8)});
}

Model padded_layer(DataType type = DataType::Int8, int fill_offset = 0) {
  Net net;
  const TensorId padded = net.pad(net.input({1, 32, 32, 8}, type), {1, 1}, fill_offset);
  return net.finish({net.conv(net.depthwise(padded, window(3, 2, Mode::Valid)), 16, window(3))});
}

/// Both wide tensors are made before either is narrowed, unless `lean`.
Model branches(bool lean) {
  Net net;
  const TensorId x = net.input({1, 8, 8, 4});
  const TensorId wide = net.conv(x, 64);
  TensorId narrow = lean ? net.conv(wide, 4) : TensorId::None;
  const TensorId other = net.conv(x, 64);
  if (!lean) narrow = net.conv(wide, 4);
  return net.finish({net.emit(Arithmetic{.left = narrow, .right = net.conv(other, 4)})});
}

TensorId add_random_layer(Net& net, TensorId x, std::mt19937& random) {
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const Shape shape = net.graph()[x].shape;
  const int stride = shape[1] > 12 ? 1 + below(3) : 1;
  const Window any = window(1 + below(4), stride, below(3) == 0 && shape[1] > 12 ? Mode::Valid : Mode::Same);
  switch (below(9)) {
    case 0: return net.conv(x, 8, any);
    case 1: return net.depthwise(x, any, 1 + below(2));
    case 2:
      return net.emit(Pool{.form = below(2) == 0 ? Pool::Form::Max : Pool::Form::Average, .input = x, .window = any});
    case 3: return net.pad(x, {below(6), below(6)}, below(2));
    case 4: return net.emit(Arithmetic{.left = x, .right = net.depthwise(x, window(3, 1, Mode::Same, 1 + below(2)))});
    case 5:
      return net.emit(
          Arithmetic{Arithmetic::Form::Mul, x,
                     test::add_random(net, {below(2) == 0 ? shape[1] : 1, 1, shape[3]}, net.graph()[x].type)});
    case 6: return net.emit(Permutation{.input = x, .order = {0, 2, 1, 3}});
    case 7:
      return net.emit(
          {.kind = Kind::ResizeNearestNeighbor, .inputs = {x, net.add_indices({2 * shape[1], shape[2]}, "size")}});
    default: return net.emit(Slice{x, TensorId::None, {0, 1, 0, 0}, shape.with(1, shape[1] / 2).sizes(), {1, 2, 1, 1}});
  }
}

std::int64_t arena_of(const Model& model) {
  return memory::micro_arena(model).needed();
}

/// The result of the passes, after the checks of every rewrite and of the export.
Model optimized(const Model& model, const std::string& passes, const Context& context = {}) {
  const History history = test::run(model, passes, context);
  for (const auto& step : history.steps) {
    if (step->unchecked() > 0) fail("{} was not checked: {}", step->name(), step->verdict().reason);
  }
  return *prepare_export(history, static_cast<int>(history.steps.size()) - 1).model;
}

bool leaves_alone(const Model& model, const std::string& passes, const Context& context = {}) {
  const History history = test::run(model, passes, context);
  return history.last().model == history.steps.front()->model;
}

std::set<std::string> groups_of(const Model& model) {
  std::set<std::string> groups;
  for (const Operator* op : model.main().operators()) groups.insert(op->group);
  groups.erase("");
  return groups;
}

class MicroTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void any_split_of_any_region_is_exact() {
    int tried = 0;
    for (unsigned seed = 0; seed < 150; ++seed) {
      std::mt19937 random(seed);
      Net net;
      const DataType type = std::array{DataType::Int8, DataType::Int8, DataType::Float32}[seed % 3];
      TensorIds values{net.input({1, 20 + static_cast<int>(random() % 9), 21, 8}, type)};
      for (int layer = 0; layer < 3; ++layer) values.push_back(add_random_layer(net, values.back(), random));
      const Model model = net.finish(seed % 4 == 0 ? TensorIds{values[3], values[1]} : TensorIds{values[3]});

      for (const int axis : {1, 2, 3}) {
        const auto region = std::make_shared<passes::Region>(model.main(), *model.main().operators().back(), axis);
        while (region->grow()) {
        }
        if (region->stages().empty()) continue;
        const int count = std::min(region->rows() / 2, seed % 5 == 0 ? 12 : 3);
        passes::Split split{region, {0}, seed % 2 == 0};
        passes::Region::Part part;
        bool is_feasible = count > 1;
        for (int index = 1; index <= count; ++index) split.edges.push_back(region->rows() * index / count);
        for (int turn = 0; turn < count; ++turn) is_feasible = is_feasible && region->trace(split.rows(turn), part);
        if (!is_feasible) continue;

        passes::Draft draft(model);
        passes::IndexConstants constants;
        draft.apply(split, constants);
        const Model result = draft.finish();
        QVERIFY2(test::same_outputs(model, result), fmt::format("seed {}, axis {}", seed, axis).c_str());
        QVERIFY(memory::micro_runs(result));
        ++tried;
      }
    }
    QVERIFY(tried > 350);
  }

  void strips_halve_the_arena_for_little_work() {
    for (const DataType type : {DataType::Int8, DataType::Int16, DataType::Float32}) {
      const Model model = bottleneck(1, {1, 64, 32, 4}, type);
      const Model result = optimized(model, "split-rows,plan-memory,alias-rows");
      QVERIFY(2 * arena_of(result) < arena_of(model));
      QVERIFY(workload_of(result).macs <= workload_of(model).macs * 11 / 10);
      QVERIFY(groups_of(result).size() >= 2);
      QVERIFY(memory::micro_runs(result));
      QVERIFY(!memory::find_plan_fault(*parse_model(serialize_model(result))));
    }
  }

  void channel_groups_add_no_work() {
    const Model model = bottleneck(2);
    const Model result = optimized(model, "split-channels");
    QVERIFY(arena_of(result) < arena_of(model) * 3 / 4);
    QCOMPARE(workload_of(result).macs, workload_of(model).macs);
    QVERIFY(groups_of(result).begin()->starts_with("channel group 1 of"));
  }

  void splits_nothing_that_would_not_pay_or_not_run() {
    const std::string splits = "split-channels,split-rows";
    QVERIFY(leaves_alone(bottleneck(1, {1, 2, 2, 4}), splits));
    QVERIFY(leaves_alone(bottleneck(2, {1, 32, 32, 4}, DataType::UInt8), splits));
    QVERIFY(leaves_alone(bottleneck(2, Shape{1, 32, 32, 4}.with(0, 1, true)), splits));
  }

  void does_not_split_a_hybrid_layer() {
    Net net;
    const TensorId x = net.input({1, 16, 16, 4}, DataType::Float32);
    const TensorId weights = test::add_random(net, {32, 1, 1, 4}, DataType::Int8);
    const Model model = net.finish({net.emit(Convolution{.input = x, .weights = weights})});
    const Operator& layer = *model.main().operators().front();
    QVERIFY(!passes::even_strips(model.main(), layer, layer, 2));
  }

  void a_budget_takes_the_least_work_that_fits() {
    const Model model = bottleneck(1);
    QVERIFY(leaves_alone(model, "widen-kernels,split-channels,split-rows", {.budget = arena_of(model)}));
    const std::vector<passes::TradeoffPoint> curve = passes::memory_tradeoff(model);
    QVERIFY(curve.size() >= 3);
    QCOMPARE(curve.front().extra_macs, 0);
    for (const passes::TradeoffPoint& point : curve) {
      const Model result = optimized(model, kSplitAndPlan, {.budget = point.arena_bytes});
      QVERIFY(arena_of(result) <= point.arena_bytes);
      QVERIFY(workload_of(result).macs <= workload_of(model).macs + point.extra_macs);
    }
    const Model smallest = optimized(model, kSplitAndPlan, {.budget = 1000});
    QVERIFY(arena_of(smallest) <= curve.back().arena_bytes);
    QVERIFY(passes::explain_arena(smallest).find("Live memory peaks at") != std::string::npos);
  }

  void searches_a_model_that_no_file_can_hold() {
    const History history = test::run(padded_layer(), "merge-padding-with-depthwise-convolution," + kSplitAndPlan);
    QCOMPARE(history.steps.at(1)->stage(), Stage::Lowering);
    QVERIFY(!memory::find_plan_fault(*history.last().model));
  }

  void the_search_can_be_cancelled() {
    const Progress progress;
    progress.cancel();
    QVERIFY_THROWS_EXCEPTION(Cancelled, passes::memory_tradeoff(bottleneck(1), progress));
  }

  void widens_only_integer_kernels_after_zero_padding() {
    const Model result = optimized(padded_layer(), "widen-kernels");
    QCOMPARE(test::types_of(result), "DEPTHWISE_CONV_2D CONV_2D");
    QCOMPARE(result.main()[result.main().operators().front()->input(1)].shape.text(), "1x4x4x8");
    QVERIFY(leaves_alone(padded_layer(DataType::Float32), "widen-kernels"));
    QVERIFY(leaves_alone(padded_layer(DataType::Int8, 1), "widen-kernels"));
    QVERIFY(leaves_alone(padded_layer(), "widen-kernels", {.budget = 1 << 20}));
  }

  void reorders_only_for_a_smaller_arena() {
    QCOMPARE(arena_of(optimized(branches(false), "reorder-operators")), arena_of(branches(true)));
    QVERIFY(arena_of(branches(true)) < arena_of(branches(false)));
    QVERIFY(leaves_alone(branches(true), "reorder-operators"));
  }

  void plans_in_place_and_rows_separately() {
    Net net;
    const TensorId x = net.input({1, 8, 8, 8}, DataType::Float32);
    const Model activation = net.finish({net.emit({.kind = Kind::Tanh, .inputs = {x}})});
    QCOMPARE(memory::micro_arena(optimized(activation, "plan-memory")).head, 2048);

    Net joining;
    const TensorIds halves{joining.input({1, 8, 8, 8}), joining.input({1, 8, 8, 8})};
    const Model joined = joining.finish({joining.emit(Concatenation{.inputs = halves, .axis = 1})});
    QVERIFY(leaves_alone(joined, "plan-memory"));
    QCOMPARE(memory::micro_arena(optimized(joined, "alias-rows")).head, 1024);
    QVERIFY(leaves_alone(bottleneck(1), "plan-memory,alias-rows"));
  }

  void restores_a_plan_that_an_edit_dropped() {
    Net net;
    const TensorId x = net.input({1, 8, 8, 8}, DataType::Float32);
    const TensorId same = net.emit(ReshapeTo{x, {1, 8, 8, 8}});
    const Model plain = net.finish({net.emit({.kind = Kind::Tanh, .inputs = {same}})});
    const std::string passes = "remove-identity-reshape,restore-memory-plan";
    QVERIFY(!optimized(plain, passes).memory_plan);

    const Model planned = optimized(plain, "plan-memory");
    const Model result = optimized(planned, passes);
    QCOMPARE(test::types_of(result), "TANH");
    QVERIFY(result.memory_plan);
    QVERIFY(arena_of(result) <= arena_of(planned));
    QVERIFY(leaves_alone(result, passes));
  }

  void brings_weights_to_where_the_runtime_looks() {
    Model model = bottleneck(1);
    const auto details = std::make_shared<formats::ModelDetails>();
    details->stores_by_offset = true;
    model.details = details;
    QCOMPARE(memory::estimate_micro(model).unsupported.size(), 3U);
    QVERIFY(memory::estimate_micro(*parse_model(serialize_model(optimized(model, "plan-memory")))).unsupported.empty());
  }

  void replaces_an_unsafe_plan() {
    Model model = bottleneck(1);
    model.memory_plan = MemoryPlan{{Ints(model.main().tensor_slots(), 0)}};
    QVERIFY(memory::estimate_micro(model).plan_fault);
    QVERIFY(prepare_export(test::run(model, ""), 0).messages.at(0).find("unsafe") != std::string::npos);
    for (const char* pass : {"restore-memory-plan", "plan-memory"}) {
      const History history = test::run(model, pass);
      QVERIFY(!memory::find_plan_fault(*history.last().model));
      QVERIFY(history.last().messages.at(0).find("unsafe") != std::string::npos);
    }
  }
};

PASSLENS_TEST(MicroTest)

}  // namespace

#include "micro_test.moc"
