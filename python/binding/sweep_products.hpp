#pragma once

#include "python/binding/binding.hpp"
#include "rangeline/sweep_runs.hpp"

namespace rangeline::python {

/// What Python knows as a Cloud.
struct SweepCloud {
  std::shared_ptr<const Cloud> cloud;
  SweepReport report;
  SweepSettings
      settings;  ///< Those that it was joined with. A mesh takes its resolution from them.
};

/// Binds Cloud, Mesh and SweepReport.
void bind_sweep_products(py::module_& module);

}  // namespace rangeline::python
