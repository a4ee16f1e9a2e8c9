#pragma once

#include <map>
#include <string>
#include <vector>

/// Measures how well the detector does on pictures whose stripe is known. docs/measurements.md
/// defines the figures.
namespace rangeline::accuracy {

/// The figures of one picture or scene, by name. Shares are in percent.
using Figures = std::map<std::string, double>;

/// The result of a grading: a named row of figures for each picture or scene. The rows need not all
/// have the same figures.
struct Table {
  std::vector<std::pair<std::string, Figures>> rows;

  /// This and the next three functions use the rows that have the figure. They throw an Error if no
  /// row has it.
  [[nodiscard]] double mean(const std::string& figure) const;
  /// The geometric mean is 0 if any of the values is.
  [[nodiscard]] double geometric_mean(const std::string& figure) const;
  [[nodiscard]] double least(const std::string& figure) const;
  [[nodiscard]] double most(const std::string& figure) const;

  /// The table as Markdown, followed by rows with each figure's means and extremes.
  [[nodiscard]] std::string text() const;
};

}  // namespace rangeline::accuracy
