#pragma once

#include <string>

#include "ir/model.h"
#include "npu/estimate.h"

namespace passlens::app {

/// An Ethos-U estimate in each form that `passlens estimate` prints.
struct EstimateReport {
  const Model& model;
  const npu::Target& target;
  const npu::Estimate& estimate;

  std::string text(bool every_operator) const;
  std::string json() const;
  std::string csv() const;
};

}  // namespace passlens::app
