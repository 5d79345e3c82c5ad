// Non-maximum suppression, alone and as the last step of an SSD.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <limits>
#include <optional>
#include <tuple>
#include <vector>

#include "eval/fixed_point.h"
#include "eval/kernel.h"
#include "formats/decode.h"

namespace passlens::eval {
namespace {

/// Top, left, bottom, right.
using Box = std::array<float, 4>;

struct Candidate {
  int box = 0;
  int label = 0;
  float score = 0;
};
using Candidates = std::vector<Candidate>;

void sort_by_score(Candidates& candidates) {
  std::ranges::sort(candidates, {},
                    [](const Candidate& each) { return std::tuple(-each.score, each.label, each.box); });
}

/// The intersection over the union.
float overlap(const Box& a, const Box& b) {
  const auto area = [](const Box& box) { return std::max(box[2] - box[0], 0.0F) * std::max(box[3] - box[1], 0.0F); };
  if (area(a) <= 0 || area(b) <= 0) return 0;
  const float shared = area({std::max(a[0], b[0]), std::max(a[1], b[1]), std::min(a[2], b[2]), std::min(a[3], b[3])});
  return shared / (area(a) + area(b) - shared);
}

/// The best candidates, at most `most`, none of which overlaps a better one by more than `threshold`.
Candidates suppress(const Call& call, Candidates candidates, std::span<const Box> boxes, float threshold, int most) {
  sort_by_score(candidates);
  Candidates kept;
  for (const Candidate& candidate : candidates) {
    if (std::ssize(kept) >= most) break;
    call.budget().spend(static_cast<double>(kept.size() + 1) * 8 * Budget::kElementWork);
    const auto hides = [&](const Candidate& better) {
      return overlap(boxes[better.box], boxes[candidate.box]) > threshold;
    };
    if (std::ranges::none_of(kept, hides)) kept.push_back(candidate);
  }
  return kept;
}

/// Writes the values, followed by zeros.
template <typename T>
void write_padded(Call& call, std::size_t output, const Shape& shape, const std::vector<T>& values) {
  call.set_shape(output, shape);
  const Array<T> all = call.make<T>(shape.elements());
  std::fill(std::ranges::copy(values, all.begin()).out, all.end(), T());
  call.write(all, output);
}

void non_max_suppression(Call& call) {
  const int count = call.shape(0, 2)[0];
  call.expect_elements(0, std::int64_t{4} * count);
  call.expect_elements(1, count);
  const auto scalar = [&](std::size_t index) {
    call.expect_elements(index, 1);
    return call.read<float>(index)[0];
  };
  const bool has_scores = call.kind() == Kind::NonMaxSuppressionV5;
  if (has_scores && scalar(5) > 0) throw Unsupported("there is no kernel for soft suppression");
  const Array<const float> corners = call.read<float>(0);
  const Array<const float> scores = call.read<float>(1);
  const Array<Box> boxes = call.make<Box>(count);
  const float least = scalar(4);
  Candidates candidates;
  for (int box = 0; box < count; ++box) {
    const auto [top, bottom] = std::minmax(corners[4UL * box], corners[4UL * box + 2]);
    const auto [left, right] = std::minmax(corners[4UL * box + 1], corners[4UL * box + 3]);
    boxes[box] = {top, left, bottom, right};
    if (scores[box] > least) candidates.push_back({box, 0, scores[box]});
  }
  // Here an overlap that equals the threshold suppresses too.
  const float threshold = std::nextafter(scalar(3), -1.0F);
  Ints indices;
  std::vector<float> kept_scores;
  for (const Candidate& kept : suppress(call, candidates, boxes, threshold, call.integer(2))) {
    indices.push_back(kept.box);
    kept_scores.push_back(kept.score);
  }
  write_padded(call, 0, {call.integer(2)}, indices);
  if (has_scores) write_padded(call, 1, {call.integer(2)}, kept_scores);
  write_padded(call, has_scores ? 2 : 1, Shape(), Ints{static_cast<int>(indices.size())});
}

/// TFLite_Detection_PostProcess.
class Detector {
 public:
  explicit Detector(Call& call)
      : call_(call),
        options_(flexbuffer_members(call.op().custom_options.bytes())),
        anchors_(call.shape(0, 3)[1]),
        classes_(count("num_classes")),
        most_(count("max_detections")),
        classes_each_(count("max_classes_per_detection")),
        least_score_(number("nms_score_threshold")),
        threshold_(number("nms_iou_threshold")),
        scores_(call.read_real(1)) {
    call.expect_elements(2, std::int64_t{4} * anchors_);
    if (call.shape(0)[0] != 1 || call.shape(0)[2] < 4 || call.shape(1, 3)[0] != 1 || call.shape(1)[1] != anchors_ ||
        call.shape(1)[2] < classes_ || classes_ < 1 || classes_each_ < 1) {
      fail("its boxes, scores and options do not match");
    }
    decode_boxes();
  }

  void run() {
    const bool is_regular = number("use_regular_nms", 0) != 0;
    const Candidates found = is_regular ? suppress_each_class() : suppress_all_classes();
    std::vector<float> corners;
    std::vector<float> labels;
    std::vector<float> scores;
    for (const Candidate& candidate : found) {
      corners.insert(corners.end(), boxes_[candidate.box].begin(), boxes_[candidate.box].end());
      labels.push_back(static_cast<float>(candidate.label));
      scores.push_back(candidate.score);
    }
    const int places = shape_of({{std::int64_t{most_} * classes_each_}})[0];
    write_padded(call_, 0, {1, places, 4}, corners);
    write_padded(call_, 1, {1, places}, labels);
    write_padded(call_, 2, {1, places}, scores);
    const std::size_t detections = found.size() / (is_regular ? 1 : std::min(classes_each_, classes_));
    write_padded(call_, 3, {1}, std::vector{static_cast<float>(detections)});
  }

 private:
  float number(std::string_view name, std::optional<float> value = std::nullopt) const {
    for (const auto& [key, text] : options_) {
      if (key == name) std::from_chars(text.data(), text.data() + text.size(), value.emplace(text == "true" ? 1 : 0));
    }
    if (!value) fail("its option {} is missing", name);
    return *value;
  }
  int count(std::string_view name, std::optional<float> fallback = std::nullopt) const {
    return saturated(rounded(number(name, fallback)), {0, INT32_MAX});
  }

  /// The scores of a box may start with one for the background.
  float score(int box, int label) const {
    const float value = scores_[(box + 1UL) * call_.shape(1)[2] - classes_ + label];
    return std::isnan(value) ? -std::numeric_limits<float>::infinity() : value;
  }

  void decode_boxes() {
    const Array<const float> codes = call_.read_real(0);
    const Array<const float> anchors = call_.read_real(2);
    const std::array<double, 4> scales{number("y_scale"), number("x_scale"), number("h_scale"), number("w_scale")};
    boxes_ = call_.make<Box>(anchors_);
    for (std::size_t box = 0; box < boxes_.size(); ++box) {
      const float* code = &codes[box * call_.shape(0)[2]];
      const float* anchor = &anchors[box * 4];
      for (const std::size_t axis : {0, 1}) {
        const auto centre = static_cast<float>(code[axis] / scales.at(axis) * anchor[axis + 2] + anchor[axis]);
        const auto half = static_cast<float>(0.5 * std::exp(code[axis + 2] / scales.at(axis + 2)) * anchor[axis + 2]);
        boxes_[box].at(axis) = centre - half;
        boxes_[box].at(axis + 2) = centre + half;
      }
    }
  }

  Candidates suppress_each_class() const {
    const int most_each = std::min(count("detections_per_class", 100), most_);
    Candidates found;
    for (int label = 0; label < classes_; ++label) {
      Candidates candidates;
      for (int box = 0; box < anchors_; ++box) {
        if (score(box, label) >= least_score_) candidates.push_back({box, label, score(box, label)});
      }
      std::ranges::copy(suppress(call_, candidates, boxes_, threshold_, most_each), std::back_inserter(found));
    }
    sort_by_score(found);
    found.resize(std::min<std::size_t>(found.size(), most_));
    return found;
  }

  /// Boxes compete with their best score, and each winner is listed with its best classes.
  Candidates suppress_all_classes() const {
    Candidates candidates;
    for (int box = 0; box < anchors_; ++box) {
      float best = score(box, 0);
      for (int label = 1; label < classes_; ++label) best = std::max(best, score(box, label));
      if (best >= least_score_) candidates.push_back({box, 0, best});
    }
    Candidates found;
    for (const Candidate& winner : suppress(call_, candidates, boxes_, threshold_, most_)) {
      Candidates classes;
      for (int label = 0; label < classes_; ++label) classes.push_back({winner.box, label, score(winner.box, label)});
      sort_by_score(classes);
      found.insert(found.end(), classes.begin(), classes.begin() + std::min(classes_each_, classes_));
    }
    return found;
  }

  Call& call_;
  Notes options_;
  int anchors_;
  int classes_;
  int most_;
  int classes_each_;
  float least_score_;
  float threshold_;
  Array<const float> scores_;
  Array<Box> boxes_;
};

const Kernels kKernels{{Kind::NonMaxSuppressionV4, non_max_suppression},
                       {Kind::NonMaxSuppressionV5, non_max_suppression}};
const Kernels kDetector("TFLite_Detection_PostProcess", [](Call& call) { Detector(call).run(); });

}  // namespace
}  // namespace passlens::eval
