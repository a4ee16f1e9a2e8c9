#pragma once

#include <Eigen/Geometry>
#include <optional>

#include "rangeline/sweep.hpp"

namespace rangeline::meshing {

/// Returns the transform to coordinates in which the table is at z = 0 and z is up. It is the
/// identity for a turntable's cloud, and where there is no table.
inline Eigen::Isometry3d upright_from_cloud(const std::optional<TablePlane>& table) {
  Eigen::Isometry3d transform = Eigen::Isometry3d::Identity();
  if (!table) return transform;
  const Eigen::Vector3d up = Eigen::Vector3d(table->up.data()).normalized();
  if (!(up.norm() > 0) || !up.allFinite() || !std::isfinite(table->height_m))
    throw Error("the table's plane is not valid: it needs a direction `up` and a finite height");
  const Eigen::Vector3d level = Eigen::Vector3d::Unit(std::abs(up.x()) < 0.9 ? 0 : 1);
  const Eigen::Vector3d y = up.cross(level).normalized();
  transform.linear().row(0) = y.cross(up);
  transform.linear().row(1) = y;
  transform.linear().row(2) = up;
  transform.translation().z() = -table->height_m / Eigen::Vector3d(table->up.data()).norm();
  return transform;
}

}  // namespace rangeline::meshing
