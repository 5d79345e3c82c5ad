#include "formats/model_file.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <random>

#include "formats/attachments.h"
#include "formats/decode.h"
#include "ir/describe.h"
#include "ir/values.h"
#include "samples/samples.h"
#include "tests/support/files.h"
#include "tests/support/models.h"
#include "tests/support/test.h"

using namespace passlens;

namespace {

/// Holds labels.txt and ../../up.txt.
constexpr const char* kZip =
    "UEsDBBQAAAAAAAAAIQAhkCLxCAAAAAgAAAAKAAAAbGFiZWxzLnR4dGNhdApkb2cKUEsDBBQAAAAAAAAAIQCDFtyMAQAAAAEAAAAM"
    "AAAALi4vLi4vdXAudHh0eFBLAQIUAxQAAAAAAAAAIQAhkCLxCAAAAAgAAAAKAAAAAAAAAAAAAACAAQAAAABsYWJlbHMudHh0UEsB"
    "AhQDFAAAAAAAAAAhAIMW3IwBAAAAAQAAAAwAAAAAAAAAAAAAAIABMAAAAC4uLy4uL3VwLnR4dFBLBQYAAAAAAgACAHIAAABbAAAA"
    "AAA=";
constexpr const char* kFlexMap =
    "6d6178006e616d650003610a62007363616c650073697a6573000201020404757365000524211813"
    "090000000800000001000000050000000a000000320000000000003f290000000100000006140e286a192601";

Bytes bytes_of(const QByteArray& text) {
  const auto bytes = std::as_bytes(std::span(text.data(), text.size()));
  return {bytes.begin(), bytes.end()};
}

Model reread(const Model& model) {
  return *parse_model(serialize_model(model));
}

const Metadata* entry_named(const Model& model, std::string_view name) {
  const auto found = std::ranges::find(model.metadata, name, &Metadata::name);
  return found == model.metadata.end() ? nullptr : &*found;
}

Model one_layer(DataType type, Convolution layer = {}) {
  GraphBuilder builder;
  layer.input = test::add_signal(builder, {1, 6, 6, 4}, type);
  return builder.finish({test::add_layer(builder, layer, 4)});
}

void edit_graph(Model& model, const auto& edit) {
  auto graph = std::make_shared<Graph>(model.main());
  edit(*graph);
  model.graphs.front() = graph;
}

Model with_first_operator(Model model, const auto& edit) {
  edit_graph(model, [&](Graph& graph) {
    auto op = std::make_shared<Operator>(*graph.operators().front());
    edit(*op);
    graph.put(op);
  });
  return model;
}

void add_samples() {
  QTest::addColumn<QString>("sample");
  for (const samples::Sample& sample : samples::all()) QTest::newRow(sample.name.data()) << sample.name.data();
}

}  // namespace

class ModelFileTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void says_what_other_files_are_data() {
    QTest::addColumn<QByteArray>("content");
    QTest::addColumn<QString>("words");
    QTest::newRow("empty") << QByteArray() << "is empty";
    QTest::newRow("lfs") << QByteArray("version https://git-lfs.github.com/spec/v1\r\noid sha256:0") << "git lfs pull";
    QTest::newRow("page") << QByteArray("\xef\xbb\xbf\n<!DOCTYPE HTML><HTML>") << "a web page";
    QTest::newRow("onnx") << QByteArray("\x08\x07\x12\x07pytorch") << "an ONNX model";
    QTest::newRow("zip") << QByteArray::fromBase64(kZip) << "a zip archive";
    QTest::newRow("executorch") << QByteArray("\x1c\0\0\0ET12", 8) << "ExecuTorch";
    QTest::newRow("array") << QByteArray("char m[] = {0x1c, 0x00, 0x00, 0x00, 0x54, 0x46, 0x4C, 0x33") << "a C array";
    QTest::newRow("three bytes") << QByteArray("\x1c\0\0", 3) << "cut short";
    QTest::newRow("only a header") << QByteArray("\x1c\0\0\0TFL3", 8) << "cut short";
  }
  void says_what_other_files_are() {
    QFETCH(QByteArray, content);
    QFETCH(QString, words);
    PASSLENS_FAILS_WITH(words, parse_model(bytes_of(content)));
  }

  void names_the_file_that_it_cannot_open() {
    const test::Folder folder;
    PASSLENS_FAILS_WITH("absent.tflite: cannot be opened", load_model(folder / "absent.tflite"));
    PASSLENS_FAILS_WITH("this is a folder", load_model(folder.path()));
  }

  void writing_is_stable_data() { add_samples(); }
  void writing_is_stable() {
    QFETCH(QString, sample);
    const Model model = samples::find(sample.toStdString()).make();
    QVERIFY(serialize_model(reread(model)) == serialize_model(model));
    QCOMPARE(listing(reread(model)), listing(model));
  }

  void damage_gives_a_model_or_an_error_data() { add_samples(); }
  void damage_gives_a_model_or_an_error() {
    QFETCH(QString, sample);
    const Bytes whole = serialize_model(samples::find(sample.toStdString()).make());
    std::mt19937 random(1);
    constexpr std::array kValues{0, 1, 3, 100, 1 << 16, INT32_MAX, -1, -2, INT32_MIN};
    int refused = 0;
    constexpr int kTrials = 400;
    for (int trial = 0; trial < kTrials; ++trial) {
      Bytes bytes = whole;
      // The tables come first, and the weights after them.
      std::memcpy(&bytes[random() % 3000 * 4], &kValues.at(random() % kValues.size()), sizeof(int));
      Snapshot model;
      refused += test::error_of([&] { model = parse_model(bytes); }) != "no error";
      if (model && export_obstacle(*model).empty()) QCOMPARE(listing(reread(*model)), listing(*model));
    }
    QVERIFY2(refused > 0 && refused < kTrials, qPrintable(QString::number(refused)));
    for (std::size_t size = 8; size < whole.size(); size += 997) {
      PASSLENS_FAILS_WITH("cut short",
                          parse_model(Bytes(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(size))));
    }
  }

  void weights_are_aligned_and_stored_once() {
    GraphBuilder builder;
    TensorId x = test::add_signal(builder, {1, 3}, DataType::Int8);
    for (const int value : {1, 2, 1})
      x = builder.emit(Arithmetic{.left = x, .right = builder.add(make_ints({value, 5, 7}, DataType::Int8))});
    const Model model = reread(builder.finish({x}));
    const auto operand = [&](int index) { return model.main()[model.main().operators()[index]->input(1)].data; };
    QVERIFY(operand(0).storage() == operand(2).storage());
    QVERIFY(operand(0).storage() != operand(1).storage());
    QCOMPARE((operand(1).bytes().data() - operand(0).bytes().data()) % 16, 0);
  }

  void new_operators_get_the_version_that_they_need_data() {
    using Form = Convolution::Form;
    QTest::addColumn<int>("version");
    QTest::addColumn<QString>("runtime");
    const auto row = [](const char* name, const Model& made) -> QTestData& {
      models_[name] = made;
      return QTest::newRow(name);
    };
    row("float", one_layer(DataType::Float32)) << 1 << "1.5.0";
    row("int8", one_layer(DataType::Int8)) << 3 << "1.14.0";
    row("int16", one_layer(DataType::Int16)) << 4 << "2.3.0";
    row("grouped", one_layer(DataType::Int8, {.groups = 2})) << 6 << "2.9.0";
    row("dilated", one_layer(DataType::Float32, {.form = Form::Depthwise, .window = {.dilation = {2, 1}}}))
        << 2 << "1.12.0";
    row("dense", one_layer(DataType::Int8, {.form = Form::Dense, .keeps_dimensions = true})) << 5 << "2.0.0";
    row("fused", one_layer(DataType::Float32, {.form = Form::Transposed, .activation = Activation::Relu}))
        << 4 << "2.13.0";
  }
  void new_operators_get_the_version_that_they_need() {
    Model model = models_.at(QTest::currentDataTag());
    model.metadata = {{"min_runtime_version", Constant(bytes_of("1.2.0"))}};
    model = reread(model);
    QTEST(model.main().operators().front()->version, "version");
    QTEST(QString::fromStdString(metadata_summary(model.metadata.front())), "runtime");
  }

  void untouched_operators_keep_their_version() {
    Model model = with_first_operator(one_layer(DataType::Int8), [](Operator& op) { op.version = 1; });
    model.metadata = {{"min_runtime_version", Constant(bytes_of("1.2.0"))}};
    model = reread(model);
    QCOMPARE(model.main().operators().front()->version, 1);
    QCOMPARE(metadata_summary(model.metadata.front()), "1.2.0");
  }

  void refuses_what_no_file_can_hold() {
    const auto write = [](const auto& edit) {
      serialize_model(with_first_operator(one_layer(DataType::Float32), edit));
    };
    PASSLENS_FAILS_WITH("no such operator", write([](Operator& op) { op.kind = Kind::LookUp; }));
    PASSLENS_FAILS_WITH("no such operator", write([](Operator& op) { op.kind = Kind::TosaConv2D; }));
    PASSLENS_FAILS_WITH("no option counts_padding",
                        write([](Operator& op) { op.attributes.set({"counts_padding", true}); }));
    PASSLENS_FAILS_WITH("cannot be EXPLICIT",
                        write([](Operator& op) { op.attributes.set({"padding", Symbol{"EXPLICIT"}}); }));
    PASSLENS_FAILS_WITH("stride_w cannot be",
                        write([](Operator& op) { op.attributes.set({"stride_w", std::int64_t{1} << 40}); }));
    PASSLENS_FAILS_WITH("takes no options", write([](Operator& op) { op.kind = Kind::Relu; }));
    const test::Folder folder;
    PASSLENS_FAILS_WITH("does not convert", save_model(one_layer(DataType::Float32), folder / "model.TOSA"));
  }

  void a_memory_plan_follows_the_tensors() {
    GraphBuilder builder;
    const TensorId unused = test::add_random(builder, {2});
    Model model =
        builder.finish({builder.emit(Operator{.kind = Kind::Abs, .inputs = {test::add_signal(builder, {4})}})});
    model.memory_plan = {{{-1, 0, 16}}};
    edit_graph(model, [&](Graph& graph) { graph.erase(unused); });
    model = reread(model);
    QVERIFY(model.memory_plan == MemoryPlan({{{0, 16}}}));

    const test::Folder folder;
    model.memory_plan.reset();
    QCOMPARE(save_model(model, folder / "model.tflite").size(), 1);
    QVERIFY(!entry_named(*load_model(folder / "model.tflite"), "OfflineMemoryAllocation"));
  }

  void metadata_about_another_interface_is_dropped() {
    const test::Folder folder;
    Model model = one_layer(DataType::Float32);
    model.metadata = {{"TFLITE_METADATA", Constant(Bytes(8))}, {"notes", Constant(bytes_of("one\r\ntwo"))}};
    QVERIFY(entry_named(reread(model), "TFLITE_METADATA"));
    model.interface_changed = true;
    QVERIFY(save_model(model, folder / "model.tflite").at(0).starts_with("TFLITE_METADATA"));
    const Snapshot written = load_model(folder / "model.tflite");
    QCOMPARE(written->metadata.size(), 1);
    QCOMPARE(metadata_text(written->metadata.front()), "one\ntwo");
  }

  void attached_files_survive_and_stay_in_their_folder() {
    const test::Folder folder;
    Model model = one_layer(DataType::Float32);
    const Constant zip(bytes_of(QByteArray::fromBase64(kZip)));
    model.attachments = zip;
    model = reread(model);
    QVERIFY(model.attachments == zip);
    QCOMPARE(attached_files(model).size(), 2);
    QCOMPARE(read_attached_file(model, 0), "cat\ndog\n");
    QCOMPARE(save_attached_file(model, 1, folder.path()), folder / "up.txt");
    QCOMPARE(safe_file_name("C:\\a\\b:c.txt"), "b_c.txt");
    QCOMPARE(safe_file_name("a/.."), "attachment");
    QCOMPARE(safe_file_name(".profile"), "profile");
    QCOMPARE(safe_file_name("NUL.txt"), "_NUL.txt");
  }

  void decodes_flexbuffers() {
    const Bytes map = bytes_of(QByteArray::fromHex(kFlexMap));
    QCOMPARE(flexbuffer_text(map).value_or(""), R"({max: 10, name: "a\nb", scale: 0.5, sizes: [1, 2], use: true})");
    QVERIFY(flexbuffer_members(map).at(2) == Notes::value_type("scale", "0.5"));
    QVERIFY(!flexbuffer_text(bytes_of("not a FlexBuffer")));
    QVERIFY(!flexbuffer_text({}));
  }

  void tosa_constants_are_tensors_with_names_of_their_own() {
    GraphBuilder builder(Format::Tosa);
    const TensorId x = builder.add_input("same", {2, 3});
    TensorId y =
        builder.emit(Arithmetic{.left = x, .right = builder.rename(test::add_random(builder, {1, 3}), "same")});
    y = builder.rename(builder.emit(ReshapeTo{builder.rename(y, "result"), {6}}), "result");
    const Model built = builder.finish({y});
    const Model model = reread(built);
    QCOMPARE(test::types_of(model), "ADD RESHAPE");
    QVERIFY(count_file_types(model.format, model.main()) ==
            (std::map<std::string, int>{{"ADD", 1}, {"CONST", 1}, {"CONST_SHAPE", 1}, {"RESHAPE", 1}}));
    QCOMPARE(model.main()[model.main().inputs.front()].name, "same");
    QCOMPARE(model.main()[model.main().outputs().front()].name, "result");
    QVERIFY(test::same_outputs(built, model));
  }

 private:
  static inline std::map<std::string, Model> models_;
};

PASSLENS_TEST(ModelFileTest)
#include "model_file_test.moc"
