#pragma once

#include "rangeline/controls.hpp"
#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/pipeline.hpp"
#include "rangeline/ranger.hpp"
#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"
#include "rangeline/settings.hpp"
#include "rangeline/source.hpp"
#include "rangeline/sweep.hpp"
#include "rangeline/sweep_runs.hpp"
