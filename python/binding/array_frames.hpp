#pragma once

#include <optional>
#include <vector>

#include "python/binding/binding.hpp"

/// Makes frames and their stamps from the arrays and numbers that Python's callers give.
namespace rangeline::python {

/// Wraps an array as a frame. If the kernels cannot read its layout in place, `image` is replaced
/// with a contiguous copy. Either way `image` must outlive the frame.
Frame frame_in(py::array& image);

/// `pose` is None or seven numbers.
Stamp stamp_from(const py::object& pose, const py::object& time_s);

/// Returns the stamps of a stack of `count` frames. Any list must have an entry for each.
std::vector<Stamp> stamps_from(std::size_t count, const std::optional<py::iterable>& poses,
                               const std::optional<py::iterable>& times_s);

}  // namespace rangeline::python
