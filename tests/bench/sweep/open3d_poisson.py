#!/usr/bin/env python3
"""Meshes a cloud with Open3D's screened Poisson, for comparison with rangeline's mesh.

    pip install open3d
    tests/bench/sweep/open3d_poisson.py CLOUD.ply MESH.stl [--depth 8]

The cloud is one that `rangeline-sweep-bench` or `rangeline sweep` has saved, with the table at
z = 0. The mesh is written in millimetres, for `rangeline-sweep-bench grade MESH.stl`.
"""

import argparse
import importlib
import resource
import sys
import time

MM_PER_M = 1000.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cloud")
    parser.add_argument("mesh")
    parser.add_argument("--depth", type=int, default=8, help="of the octree; 8 is Open3D's default")
    arguments = parser.parse_args()
    try:
        open3d = importlib.import_module("open3d")
    except ImportError as error:
        sys.exit(f"This comparison needs Open3D ({error}). Run: pip install open3d")

    cloud = open3d.io.read_point_cloud(arguments.cloud)
    if not cloud.has_normals():
        sys.exit(f"{arguments.cloud} is not a cloud with normals")
    cloud.scale(MM_PER_M, center=(0, 0, 0))
    start_s, start_processor_s = time.perf_counter(), time.process_time()
    mesh, _ = open3d.geometry.TriangleMesh.create_from_point_cloud_poisson(
        cloud, depth=arguments.depth
    )
    print(
        f"{time.perf_counter() - start_s:.1f} s"
        f" ({time.process_time() - start_processor_s:.1f} s of processor time)"
        f" and {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB,"
        f" {len(mesh.triangles)} triangles,"
        f" {'closed' if mesh.is_edge_manifold(allow_boundary_edges=False) else 'not closed'}"
    )
    if not open3d.io.write_triangle_mesh(arguments.mesh, mesh.compute_triangle_normals()):
        sys.exit(f"cannot write {arguments.mesh}")


if __name__ == "__main__":
    main()
