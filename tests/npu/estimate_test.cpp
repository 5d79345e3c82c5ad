#include "npu/estimate.h"

#include <cmath>

#include "formats/model_file.h"
#include "ir/values.h"
#include "npu/box.h"
#include "samples/samples.h"
#include "tests/passes/net.h"
#include "tests/support/command.h"
#include "tests/support/test.h"

using namespace passlens;
using namespace passlens::npu;
using test::Net;

namespace {

using Build = std::function<TensorId(Net&)>;
using Layer = Convolution::Form;

Model model_of(const Build& build, DataType type = DataType::Int8, Format format = Format::Tflite) {
  Net net(format, type);
  return net.finish({build(net)});
}

Target shared_sram(const std::string& name, const std::string& optimise = {}, const std::string& limit = {}) {
  return make_target({.name = name, .memory_mode = "Shared_Sram", .optimise = optimise, .arena_cache_size = limit});
}

Window same(int kernel, int stride = 1) {
  return {.kernel = {kernel, kernel}, .stride = {stride, stride}, .mode = Window::Mode::Same};
}

/// Two inverted bottlenecks, whose wide middles are the peak.
TensorId bottlenecks(Net& net) {
  TensorId x = net.layer(net.input({1, 96, 96, 3}), Layer::Plain, same(3), 16);
  for (const int width : {96, 144}) {
    x = net.clamp(net.layer(x, Layer::Plain, {}, width));
    x = net.layer(net.layer(x, Layer::Depthwise, same(3, 2), width), Layer::Plain, {}, 24);
  }
  return x;
}

struct Fallback {
  const char* name;
  Build build;
  const char* reason;
  const char* fix;
  bool u85_accepts;
  DataType type = DataType::Int8;
  Format format = Format::Tflite;
};

const std::vector<Fallback> kFallbacks{
    {"float", [](Net& net) { return net.layer(net.input()); }, "the input is float32", "", false, DataType::Float32},
    {"stride", [](Net& net) { return net.layer(net.input({1, 16, 16, 4}), Layer::Depthwise, same(3, 4)); },
     "the stride is 4x4", "", true},
    {"tall pool", [](Net& net) { return net.pool(net.input({1, 300, 1, 4}), Pool::Form::Max, {.kernel = {300, 1}}); },
     "300x1", "split-large-pool", false},
    {"transposed stride",
     [](Net& net) { return net.layer(net.input(), Layer::Transposed, {.kernel = {2, 2}, .stride = {2, 1}}); },
     "the stride is 2x1", "convert-strided-transpose-conv", true},
    {"mean", [](Net& net) { return net.emit(Reduction{.input = net.input(), .axes = {2, 3}}); }, "1x6x8x4",
     "move-mean-off-depth", false},
    {"resize", [](Net& net) { return net.op(Kind::ResizeBilinear, {net.input(), net.add(make_ints({96, 128}))}); },
     "scales by 16", "split-large-resize", true},
    {"gather", [](Net& net) { return net.op(Kind::Gather, {net.input({6, 8}), net.add(make_ints({1, 0}))}); },
     "only an Ethos-U85", "", true},
    {"dynamic", [](Net& net) { return net.clamp(net.input(Shape{1, 6, 8, 4}.with(1, 6, true))); }, "1x?x8x4",
     "freeze-shapes", false},
    {"TOSA float", [](Net& net) { return net.clamp(net.input()); }, "float32", "", false, DataType::Float32,
     Format::Tosa},
    {"TOSA extreme",
     [](Net& net) { return net.emit(Reduction{Reduction::Form::Max, net.input(), TensorId::None, {3}}); }, "int32", "",
     true, DataType::Int32, Format::Tosa},
};

void check_consistency(const Model& model, const Target& target) {
  const Estimate result = estimate(model, target);
  const GraphEstimate& graph = result.graphs.front();
  std::int64_t cycles = 0;
  for (const Operator* op : model.main().operators()) {
    cycles += graph[op->id].cycles;
    QVERIFY(graph[op->id].sram_bytes <= result.sram_bytes);
    QCOMPARE(graph[op->id].cycles > 0, graph[op->id].limit != Limit::None);
  }
  QCOMPARE(cycles, result.cycles);
  QVERIFY(result.cycles * target.accelerator.macs >= result.macs / 2);
  QCOMPARE(result.cpu_operators + result.npu_operators, model.operator_count());
  for (int step = 0; step < std::ssize(graph.timeline); ++step) {
    std::int64_t bytes = 0;
    for (const Resident& resident : graph.live_at(step)) {
      bytes += resident.bytes;
      QVERIFY(!label_of(resident, model.main()).empty());
    }
    QCOMPARE(bytes, graph.timeline[static_cast<std::size_t>(step)].sram_bytes);
  }
  QCOMPARE(graph.timeline.at(static_cast<std::size_t>(graph.peak)).sram_bytes, result.sram_bytes);
  if (target.sram_limit) QVERIFY(result.sram_bytes <= target.sram_limit);
}

}  // namespace

class EstimateTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void fallbacksNameTheValueAndTheFix_data() {
    QTest::addColumn<int>("index");
    for (int index = 0; const Fallback& fallback : kFallbacks) QTest::newRow(fallback.name) << index++;
  }

  void fallbacksNameTheValueAndTheFix() {
    QFETCH(int, index);
    const Fallback& expected = kFallbacks.at(static_cast<std::size_t>(index));
    const Model model = model_of(expected.build, expected.type, expected.format);
    const Operator& op = *model.main().operators().back();
    const Placement placement = place(model.main(), op, make_target());
    QCOMPARE(placement.unit, expected.format == Format::Tosa ? Unit::Unsupported : Unit::Cpu);
    QVERIFY2(placement.reason().find(expected.reason) != std::string::npos, placement.reason().c_str());
    QCOMPARE(placement.fix, expected.fix);
    QCOMPARE(place(model.main(), op, shared_sram("ethos-u85-256")).on_npu(), expected.u85_accepts);
  }

  void dilationByBatchesNeedsABareConvolution() {
    for (const Activation activation : {Activation::None, Activation::Relu6}) {
      const Model model = model_of([&](Net& net) {
        const TensorId block = net.add(make_ints({2, 2}));
        const TensorId none = net.add(reshaped(make_ints({0, 0, 0, 0}), {2, 2}));
        const TensorId split = net.op(Kind::SpaceToBatchNd, {net.input({1, 12, 12, 4}), block, none});
        const TensorId x =
            test::add_layer(net, {.input = split, .window = {.kernel = {3, 3}}, .activation = activation}, 4);
        return net.op(Kind::BatchToSpaceNd, {x, block, none});
      });
      QCOMPARE(estimate(model, make_target()).cpu_operators, activation == Activation::None ? 0 : 2);
    }
  }

  void workOnTheCpuIsCountedApart() {
    const Model model = model_of([](Net& net) {
      const TensorId x = net.layer(net.input({1, 16, 16, 4}), Layer::Plain, {}, 4);
      return net.layer(net.layer(x, Layer::Depthwise, same(3, 4)), Layer::Plain, {}, 4);
    });
    const Estimate result = estimate(model, make_target());
    QCOMPARE(result.cpu_operators, 1);
    QCOMPARE(result.cpu_macs, 4 * 4 * 4 * 9);
    QCOMPARE(result.macs, (16 * 16 + 4 * 4) * 4 * 4);
    QCOMPARE(result.hand_overs, 2);
  }

  /// The figures are those that Vela 5.2 prints for these graphs.
  void totalsAgreeWithVela_data() {
    QTest::addColumn<QString>("options");
    QTest::addColumn<double>("cycles");
    QTest::addColumn<double>("sram");
    QTest::newRow("U55") << "ethos-u55-128" << 1019928. << 1110464.;
    QTest::newRow("U55-32") << "ethos-u55-32 --memory-mode Sram_Only" << 4038385. << 1105920.;
    QTest::newRow("size") << "ethos-u55-256 --optimise Size" << 1037184. << 166656.;
    QTest::newRow("U65") << "ethos-u65-512" << 335370. << 371168.;
    QTest::newRow("U85") << "ethos-u85-1024 --memory-mode Shared_Sram" << 486719. << 1111152.;
  }

  void totalsAgreeWithVela() {
    QFETCH(QString, options);
    QFETCH(double, cycles);
    QFETCH(double, sram);
    const test::Shell shell;
    save_model(model_of(bottlenecks), shell.path("model.tflite").toStdString());
    const QJsonObject report = shell.sh("passlens estimate model.tflite --json --target " + options).json();
    QVERIFY2(std::abs(report["cycles"].toDouble() / cycles - 1) < 0.02,
             qPrintable(report["cycles"].toVariant().toString()));
    QVERIFY2(std::abs(report["sram_bytes"].toDouble() / sram - 1) < 0.02,
             qPrintable(report["sram_bytes"].toVariant().toString()));
  }

  void partsAddUpOnEveryTarget() {
    const std::vector models{model_of(bottlenecks), samples::find("int8").make(), samples::find("tosa").make()};
    for (const std::string& name : target_names()) {
      for (const std::string& mode : memory_mode_names({.name = name})) {
        for (const Model& model : models) {
          check_consistency(model, make_target({.name = name, .memory_mode = mode}));
          check_consistency(model, make_target({.name = name, .memory_mode = mode, .optimise = "Size"}));
        }
      }
    }
  }

  void cascadesTradeCyclesForSram() {
    const Model model = model_of(bottlenecks);
    const Estimate fast = estimate(model, shared_sram("ethos-u55-128"));
    const Estimate limited = estimate(model, shared_sram("ethos-u55-128", "", "400KiB"));
    const Estimate small = estimate(model, shared_sram("ethos-u55-128", "Size"));
    QVERIFY(fast.sram_bytes > 96 * 96 * 96);
    QVERIFY(limited.sram_bytes <= 400 * 1024);
    QVERIFY(small.sram_bytes < limited.sram_bytes);
    QVERIFY(small.cycles > fast.cycles);
    QCOMPARE(fast.graphs[0].operators[1].cascade, 0);
    QVERIFY(small.graphs[0].operators[1].cascade > 0);
  }

  void paddingActivationsAndConcatenationCostNothing() {
    const Model model = model_of([](Net& net) {
      const TensorId x = net.input({1, 16, 16, 16});
      const TensorId left = net.clamp(net.layer(net.pad(x, {1, 1}, {1, 1}), Layer::Plain, {.kernel = {3, 3}}, 16));
      const TensorId right =
          net.quantize_as(net.layer(x, Layer::Plain, {}, 16), DataType::Int8, net[left].quantization);
      return net.concat({left, right});
    });
    const GraphEstimate graph = estimate(model, make_target()).graphs.front();
    for (const Operator* op : model.main().operators()) {
      QCOMPARE(graph[op->id].cycles > 0, op->kind == Kind::Conv2D);
      if (op->kind != Kind::Conv2D) QCOMPARE(model.main()[graph[op->id].fused_into].kind, Kind::Conv2D);
    }
  }

  void bricksWasteChannels() {
    const Model model = model_of([](Net& net) {
      return net.layer(net.layer(net.input({1, 10, 10, 8}), Layer::Plain, {}, 17), Layer::Plain, {}, 17);
    });
    const GraphEstimate graph = estimate(model, make_target()).graphs.front();
    QCOMPARE(graph.operators[0].rounding_bytes, 3200 - 1712);
    QCOMPARE(graph.operators[1].rounding_bytes, 0);
  }

  /// A constant operand is read from flash for every element, which only the older NPUs suffer from.
  void aChannelScaleIsCheaperAsDepthwiseOnlyFromFlash() {
    const Model multiplied = model_of([](Net& net) {
      return net.math(Net::Form::Mul, net.input({1, 32, 32, 32}), test::add_random(net, {1, 1, 1, 32}, DataType::Int8));
    });
    const Model convolved =
        model_of([](Net& net) { return net.layer(net.input({1, 32, 32, 32}), Layer::Depthwise, {}, 32); });
    const Target u55 = shared_sram("ethos-u55-128");
    QCOMPARE(estimate(multiplied, u55).graphs[0].operators[0].limit, Limit::External);
    QVERIFY(3 * estimate(convolved, u55).cycles < estimate(multiplied, u55).cycles);
    const Target u85 = shared_sram("ethos-u85-256");
    QVERIFY(estimate(convolved, u85).cycles > estimate(multiplied, u85).cycles);
  }

  void weightsAreMeasuredByTheirContent() {
    const auto flash = [](int every) {
      return estimate(model_of([&](Net& net) {
                        std::vector<float> values(128 * 256);
                        for (std::size_t index = 0; index < values.size(); index += static_cast<std::size_t>(every))
                          values[index] = std::sin(static_cast<float>(index));
                        return net.emit(Convolution{.form = Layer::Dense,
                                                    .input = net.input({1, 256}),
                                                    .weights = net.constant({128, 256}, values)});
                      }),
                      make_target())
          .flash_bytes;
    };
    QVERIFY(flash(1) > 3 * flash(8));
  }

  void loweredGraphsCostWhatTheirSourcesDo() {
    const Target target = shared_sram("ethos-u85-256");
    const std::vector<std::pair<Model, std::string>> cases{
        {samples::find("tosa").make(), "fold-rescale-into-producer,fold-clamp-into-producer,decompose-concatenation"},
        {samples::find("int8").make(), "convert-softmax,add-padding-fields,fixup-conv2d-backprop"}};
    for (const auto& [model, passes] : cases) {
      const History history = test::run(model, passes);
      const Model& lowered = *history.steps.back()->model;
      QVERIFY(test::types_of(lowered) != test::types_of(model));
      check_consistency(lowered, target);
      QCOMPARE(estimate(lowered, target).cpu_operators, estimate(model, target).cpu_operators);
      QVERIFY(std::abs(ratio(estimate(lowered, target).cycles, estimate(model, target).cycles) - 1) < 0.02);
    }
  }

  void aCompiledFileStatesItsNeeds() {
    const auto compiled = [](std::int64_t config, int cache) {
      return model_of([&](Net& net) {
        const std::vector<std::int64_t> words{0x31504F43, 0x100001, config, 0};
        const TensorId input = net.input();
        const TensorIds operands{net.add(make_constant(DataType::Int32, {4}, words)),
                                 test::add_random(net, {1000}, DataType::Int8),
                                 net.add(Tensor{.type = DataType::UInt8, .shape = {4096}}),
                                 net.add(Tensor{.type = DataType::UInt8, .shape = {cache}}), input};
        const TensorId output = net.add_like(input, net[input].shape, "_out");
        net.add(Operator{.kind = Kind::Custom, .inputs = operands, .outputs = {output}, .custom_name = "ethos-u"});
        return output;
      });
    };
    const Estimate shared = estimate(compiled(0x1807, 4096), make_target());
    QCOMPARE(shared.compiled.value_or(Compiled{}).target, "ethos-u55-128");
    QCOMPARE(shared.sram_bytes, 4096);
    QCOMPARE(shared.flash_bytes, 1016);
    QCOMPARE(shared.cpu_operators, 0);
    const Estimate dedicated = estimate(compiled(0x20000118, 512), make_target());
    QCOMPARE(dedicated.compiled.value_or(Compiled{}).target, "ethos-u85-256");
    QCOMPARE(dedicated.sram_bytes, 512);
    QCOMPARE(dedicated.dram_arena_bytes, 4096);
  }

  void theCommandSaysFirstWhatCannotRun() {
    const test::Shell shell;
    QCOMPARE(shell.sh("passlens sample float -o model.tflite").status, 0);
    const test::Reply text = shell.sh("passlens estimate model.tflite");
    QCOMPARE(text.status, 0);
    QVERIFY2(text.out.startsWith("On the CPU"), qPrintable(text.out));
    const int operators = shell.sh("passlens estimate model.tflite --json").json()["cpu_operators"].toInt();
    QCOMPARE(shell.sh("passlens estimate model.tflite --csv").out.count(",cpu,"), operators);
    const test::Reply wrong = shell.sh("passlens estimate model.tflite --target ethos-u55-129");
    QCOMPARE(wrong.status, 2);
    QVERIFY2(wrong.err.contains("did you mean ethos-u55-128"), qPrintable(wrong.err));
  }
};

PASSLENS_TEST(EstimateTest)
#include "estimate_test.moc"
