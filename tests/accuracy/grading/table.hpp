#pragma once

#include <map>
#include <string>
#include <vector>

/// How well the detector does on pictures whose stripe is known. docs/measurements.md defines the
/// figures.
namespace rangeline::accuracy {

/// A picture's figures by name. Shares are in percent.
using Figures = std::map<std::string, double>;

struct Table {
  std::vector<std::pair<std::string, Figures>> rows;

  /// Over the rows that have the figure. Throws if none has.
  [[nodiscard]] double mean(const std::string& figure) const;
  /// The same. It is 0 if any of the values is.
  [[nodiscard]] double geometric_mean(const std::string& figure) const;
  [[nodiscard]] double least(const std::string& figure) const;
  [[nodiscard]] double most(const std::string& figure) const;

  /// As Markdown: the rows, and then the means and the extremes.
  [[nodiscard]] std::string text() const;
};

}  // namespace rangeline::accuracy
