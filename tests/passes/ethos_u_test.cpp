#include "ir/values.h"
#include "npu/estimate.h"
#include "rewrite/export.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;

namespace {

constexpr DataType kInt8 = DataType::Int8;
using Build = std::function<TensorId(GraphBuilder&)>;

Context on(const std::string& target) {
  return {.runtime = Runtime::EthosU,
          .npu = std::make_shared<npu::Target>(npu::make_target({.name = target, .memory_mode = "Shared_Sram"}))};
}

Model built(const Build& build) {
  GraphBuilder builder;
  return builder.finish({build(builder)});
}

TensorId image(GraphBuilder& builder, const Shape& shape) {
  return test::add_signal(builder, shape, kInt8);
}

/// ShuffleNet's pick of every second channel, as a PyTorch export spells it. With `rows` it picks every second row.
Build shuffle(bool rows) {
  return [=](GraphBuilder& b) {
    TensorId x = b.emit(Permutation{.input = image(b, {1, 8, 8, 16}), .order = {0, 3, 1, 2}});
    x = b.emit(ReshapeTo{x, rows ? Shape{64, 2, 8} : Shape{8, 2, 64}});
    x = b.emit(Operator{
        .kind = Kind::Gather, .inputs = {x, b.add(reshaped(make_ints({1}), {}))}, .attributes = {{"axis", 1}}});
    x = b.emit(Permutation{.input = b.emit(ReshapeTo{x, {1, 8, 8, 8}}), .order = {0, 2, 3, 1}});
    return test::add_layer(b, {.input = x}, 8);
  };
}

Build cast(DataType type) {
  return [=](GraphBuilder& b) {
    const TensorId x = b.quantize_as(
        b.emit(Operator{.kind = Kind::Cast, .inputs = {b.add_input("x", {1, 8, 8, 3}, type)}}), DataType::Float32, {});
    return b.quantize_as(b.emit(Operator{.kind = Kind::Quantize, .inputs = {x}}), kInt8,
                         Quantization::uniform(1, -128));
  };
}

Build matmul(bool per_channel) {
  return [=](GraphBuilder& b) {
    Tensor matrix = b.graph()[test::add_random(b, {16, 4}, kInt8)];
    if (per_channel) matrix.quantization = {{0.01F, 0.002F, 0.003F, 0.004F}, {0, 0, 0, 0}, 1};
    return b.emit(Operator{.kind = Kind::BatchMatMul, .inputs = {image(b, {20, 16}), b.add(matrix)}});
  };
}

Build mean(const Ints& axes) {
  return [=](GraphBuilder& b) {
    return b.emit(Reduction{.input = image(b, {1, 6, 5, 7}), .axes = axes, .keeps_dimensions = false});
  };
}

Build layer(Convolution::Form form, const Shape& input, const Window& window, int channels) {
  return [=](GraphBuilder& b) {
    return test::add_layer(b, {.form = form, .input = image(b, input), .window = window}, channels);
  };
}

Build pool(Pool::Form form, const Window& window) {
  return
      [=](GraphBuilder& b) { return b.emit(Pool{.form = form, .input = image(b, {1, 22, 22, 16}), .window = window}); };
}

Build resize(Kind kind, int size) {
  return [=](GraphBuilder& b) {
    return b.emit(Operator{.kind = kind, .inputs = {image(b, {1, 3, 3, 4}), b.add_indices({size, size}, "size")}});
  };
}

Build scaled(Kind kind, const Shape& factors) {
  return [=](GraphBuilder& b) {
    Tensor constant = b.graph()[test::add_random(b, factors, kInt8)];
    // Vela has a quick way with slopes below 1, so these reach 2.
    constant.quantization = Quantization::uniform(1.0F / 64, 0);
    return b.emit(Operator{.kind = kind, .inputs = {image(b, {1, 32, 32, 16}), b.add(constant)}});
  };
}

Build padded(Margin rows) {
  return [=](GraphBuilder& b) {
    return test::add_layer(
        b,
        {.input = b.emit(Padding{.input = test::add_layer(b, {.input = image(b, {1, 32, 32, 16})}, 16),
                                 .margins = {{}, rows, {}, {0, 16}},
                                 .fill = 3})},
        16);
  };
}

Build unrolled(bool shares_weights) {
  return [=](GraphBuilder& b) {
    const TensorId sequence = image(b, {6, 1, 32});
    TensorIds steps(6);
    for (TensorId& step : steps) step = b.add_like(sequence, {1, 32}, "/step");
    b.add(Operator{
        .kind = Kind::Unpack, .inputs = {sequence}, .outputs = steps, .attributes = {{"num", 6}, {"axis", 0}}});
    TensorId sum = test::add_layer(b, {.form = Convolution::Form::Dense, .input = steps[0]}, 64);
    Convolution shared = as_convolution(b.graph(), b.graph().producer(sum)).value();
    shared.output = TensorId::None;
    for (int step = 1; step < 6; ++step) {
      shared.input = steps[step];
      sum = b.emit(Arithmetic{Arithmetic::Form::Maximum, sum,
                              shares_weights ? b.emit(shared, sum) : test::add_layer(b, shared, 64)});
    }
    return sum;
  };
}

}  // namespace

class EthosUTest : public QObject {
  Q_OBJECT

 private slots:
  void firesOnlyWhereItShould_data() {
    using enum Convolution::Form;
    constexpr auto kSame = Window::Mode::Same;
    QTest::addColumn<Build>("fires");
    QTest::addColumn<Build>("stays");
    const auto row = [](const char* pass, const Build& fires, const Build& stays) {
      QTest::newRow(pass) << fires << stays;
    };
    row("fold-channel-shuffle", shuffle(false), shuffle(true));
    row("remove-cast-before-quantize", cast(DataType::UInt8), cast(DataType::Int32));
    row("convert-matmul-to-fully-connected", matmul(true), matmul(false));
    row("move-mean-off-depth", mean({3}), mean({1, 2}));
    row("convert-strided-transpose-conv",
        layer(Transposed, {1, 4, 5, 8}, {.kernel = {4, 5}, .stride = {3, 3}, .mode = kSame}, 8),
        layer(Transposed, {1, 2, 2, 8}, {.kernel = {2, 2}, .stride = {16, 16}}, 8));
    row("make-padding-explicit", pool(Pool::Form::Max, {.kernel = {5, 5}, .stride = {4, 4}, .mode = kSame}),
        pool(Pool::Form::Average, {.kernel = {5, 5}, .stride = {4, 4}, .mode = kSame}));
    row("split-large-pool", pool(Pool::Form::Max, {.kernel = {13, 13}, .mode = kSame}),
        pool(Pool::Form::Average, {.kernel = {13, 13}, .mode = kSame}));
    row("batch-shared-layers", unrolled(true), unrolled(false));
    row("split-large-resize", resize(Kind::ResizeNearestNeighbor, 48), resize(Kind::ResizeBilinear, 48));
    row("convert-scaling-to-depthwise", scaled(Kind::Mul, {16}), scaled(Kind::Mul, {32, 1}));
    row("convert-channel-pad-to-convolution", padded({}), padded({1, 1}));
    row("expand-broadcast-constant", scaled(Kind::Sub, {32, 32, 1}), scaled(Kind::Sub, {1}));
    row("fold-width-into-channels",
        layer(Plain, {1, 48, 48, 1}, {.kernel = {5, 5}, .stride = {2, 2}, .mode = kSame}, 8),
        layer(Plain, {1, 48, 47, 1}, {.kernel = {5, 5}, .stride = {2, 2}, .mode = kSame}, 8));
  }

  void firesOnlyWhereItShould() {
    QFETCH(Build, fires);
    QFETCH(Build, stays);
    const Context context = on("ethos-u55-128");
    const History history = test::run(built(fires), QTest::currentDataTag(), context);
    QVERIFY2(!history.last().rewrites.empty(),
             history.last().declined.empty() ? "no match" : history.last().declined[0].reason.c_str());
    QCOMPARE(prepare_export(history, 1).verdict.outcome, Verdict::Outcome::Identical);
    const npu::Estimate before = npu::estimate(built(fires), *context.npu);
    const npu::Estimate after = npu::estimate(*history.last().model, *context.npu);
    QVERIFY(std::pair(after.cpu_operators, after.cycles) < std::pair(before.cpu_operators, before.cycles));
    QVERIFY(test::run(built(stays), QTest::currentDataTag(), context).last().rewrites.empty());
  }

  void aPreluBecomesTwoDepthwiseLayers() {
    const Model model = built(scaled(Kind::Prelu, {16}));
    QCOMPARE(test::types_of(*test::run(model, "convert-scaling-to-depthwise", on("ethos-u55-128")).last().model),
             "DEPTHWISE_CONV_2D MINIMUM DEPTHWISE_CONV_2D ADD");
  }

  void aRewriteThatLosesOnThisNpuIsDeclinedWithItsCost() {
    const Model model = built(scaled(Kind::Mul, {16}));
    for (const Context& context : {on("ethos-u85-256"), Context()}) {
      QVERIFY(
          test::run(model, "convert-scaling-to-depthwise", context).last().declined.at(0).reason.find("more cycles") !=
          std::string::npos);
    }
  }

  void stripsMeetABudgetThatCascadingCannot() {
    const Model model = built([](GraphBuilder& b) {
      const Window window{.kernel = {3, 3}, .mode = Window::Mode::Same};
      const TensorId wide = test::add_layer(b, {.input = image(b, {1, 64, 32, 2}), .window = window}, 32);
      const TensorId sum =
          b.emit(Arithmetic{Arithmetic::Form::Add, wide, test::add_layer(b, {.input = wide, .window = window}, 32)});
      return test::add_layer(b, {.input = sum}, 2);
    });
    Context context = on("ethos-u55-128");
    QVERIFY(test::run(model, "split-early-layers", context).last().rewrites.empty());
    context.budget = 60'000;
    context.npu =
        std::make_shared<npu::Target>(npu::make_target({.name = "ethos-u55-128", .arena_cache_size = "60000"}));
    const Export exported = prepare_export(test::run(model, "split-early-layers", context), 1);
    QVERIFY(npu::estimate(model, *context.npu).sram_bytes > 60'000);
    QVERIFY(npu::estimate(*exported.model, *context.npu).sram_bytes <= 60'000);
    QCOMPARE(exported.verdict.outcome, Verdict::Outcome::Identical);
  }
};

PASSLENS_TEST(EthosUTest)
#include "ethos_u_test.moc"
