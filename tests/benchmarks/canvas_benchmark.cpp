// Frame times of the canvas at 1920x1080 with software rendering, while panning and zooming.
//
//   build/canvas_benchmark [MODEL...]
//
// Without a model it makes four graphs of 100,000 operators. Times are the process's CPU time, so that other work on
// the machine does not count. It exits with 1 if one frame in twenty, or more, takes over a sixtieth of a second.

#include <fmt/core.h>

#include <QApplication>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <functional>
#include <string>
#include <vector>

#include "base/text.h"
#include "formats/model_file.h"
#include "tests/diagram/graphs.h"
#include "views/canvas/canvas.h"
#include "views/canvas/fonts.h"

namespace passlens {
namespace {

constexpr double kFrameMilliseconds = 1000.0 / 60;
constexpr int kFrames = 120;

double milliseconds_of(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

class Benchmark {
 public:
  Benchmark() {
    canvas_.resize(1920, 1080);
    canvas_.show();
    QApplication::processEvents();
  }

  void run(const std::string& name, const std::shared_ptr<const Graph>& graph) {
    canvas_.set_scene(nullptr);
    diagram::ScenePointer scene;
    const double building = milliseconds_of([&] { scene = diagram::build_scene(graph, views::text_metrics()); });
    const double showing = milliseconds_of([&] {
      canvas_.set_scene(scene);
      canvas_.repaint();
    });
    std::vector<std::string> row{name, with_commas(graph->operator_count()), fmt::format("{:.0f}", building),
                                 fmt::format("{:.1f}", showing)};
    canvas_.fit();
    const double fitted = canvas_.zoom();
    const diagram::Point middle = scene->cards[scene->cards.size() / 2].box.centre();
    for (const double zoom : {1.0, 0.4, 0.15, fitted}) {
      canvas_.set_zoom(zoom);
      canvas_.centre_on(zoom == fitted ? scene->bounds.centre() : middle);
      row.push_back(frames([&](int frame) {
        const double turn = frame / 10.0;
        canvas_.centre_on(
            {canvas_.centre().x + 30 * std::cos(turn) / zoom, canvas_.centre().y + 30 * std::sin(turn) / zoom});
      }));
    }
    canvas_.centre_on(middle);
    row.push_back(
        frames([&](int frame) { canvas_.set_zoom(2 * std::pow(fitted / 2, std::abs(2.0 * frame / kFrames - 1))); }));
    rows_.push_back(row);
  }

  int report() const {
    fmt::print("{}\nMilliseconds; for frames, the median and the 95th percentile.\n", text_table(rows_, "lrrrrrrrr"));
    return worst_ <= kFrameMilliseconds ? 0 : 1;
  }

 private:
  std::string frames(const std::function<void(int)>& move) {
    std::vector<double> times;
    times.reserve(kFrames);
    for (int frame = 0; frame < kFrames; ++frame) {
      times.push_back(milliseconds_of([&] {
        move(frame);
        QApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
      }));
    }
    std::ranges::sort(times);
    const double slow = times[kFrames * 95 / 100];
    worst_ = std::max(worst_, slow);
    return fmt::format("{:.1f} / {:.1f}", times[kFrames / 2], slow);
  }

  views::Canvas canvas_;
  std::vector<std::vector<std::string>> rows_{
      {"graph", "operators", "layout", "first paint", "pan at 100%", "at 40%", "at 15%", "at fit", "zoom"}};
  double worst_ = 0;
};

int run_benchmark(const QStringList& models) {
  Benchmark benchmark;
  for (const QString& model : models) {
    const Path path = model.toStdString();
    benchmark.run(path.stem().string(), load_model(path)->graphs.front());
  }
  if (models.empty()) {
    benchmark.run("residual", test::residual_graph(25'000));
    benchmark.run("unrolled", test::unrolled_graph(16'667));
    benchmark.run("tangled", test::tangled_graph(100'000, 24, 1));
    benchmark.run("wide", test::wide_graph(400, 250));
  }
  return benchmark.report();
}

}  // namespace
}  // namespace passlens

int main(int argc, char** argv) {
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  try {
    return passlens::run_benchmark(QApplication::arguments().mid(1));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
