#include "tests/accuracy/grading/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "rangeline/error.hpp"

namespace rangeline::accuracy {
namespace {

std::vector<double> values_of_figure(const Table& table, const std::string& figure) {
  std::vector<double> values;
  for (const auto& [name, figures] : table.rows) {
    if (figures.contains(figure)) values.push_back(figures.at(figure));
  }
  if (values.empty()) throw Error("no picture has the figure " + figure);
  return values;
}

}  // namespace

double Table::mean(const std::string& figure) const {
  const std::vector<double> values = values_of_figure(*this, figure);
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double Table::geometric_mean(const std::string& figure) const {
  const std::vector<double> values = values_of_figure(*this, figure);
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

double Table::least(const std::string& figure) const {
  return std::ranges::min(values_of_figure(*this, figure));
}

double Table::most(const std::string& figure) const {
  return std::ranges::max(values_of_figure(*this, figure));
}

std::string Table::text() const {
  Figures means;
  Figures geometric_means;
  Figures minima;
  Figures maxima;
  for (const auto& [name, figures] : rows) means.insert(figures.begin(), figures.end());
  std::string text = "| |";
  std::string rule = "|---|";
  for (auto& [figure, value] : means) {
    value = mean(figure);
    geometric_means[figure] = geometric_mean(figure);
    minima[figure] = least(figure);
    maxima[figure] = most(figure);
    text += " " + figure + " |";
    rule += "---|";
  }
  text += "\n" + rule + "\n";
  auto shown = rows;
  shown.insert(
      shown.end(),
      {{"mean", means}, {"geometric mean", geometric_means}, {"least", minima}, {"most", maxima}});
  for (const auto& [name, figures] : shown) {
    text += "| " + name + " |";
    for (const auto& [figure, value] : means)
      text += figures.contains(figure) ? fmt::format(" {:.3f} |", figures.at(figure)) : " |";
    text += "\n";
  }
  return text;
}

}  // namespace rangeline::accuracy
