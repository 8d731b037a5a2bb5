// Recast and Detour, driven by navmesh.rs.
//
// Reads a mesh, a body and trips. Then it answers each word that it reads with a number:
//   erode   builds the eroded heightfield afresh, and gives how many of its spans are walkable
//   route   finds every trip's straight path, and gives how many reach their goals
//   length  followed by a trip's index, gives the length of its path as seen from above, or -1

#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>

#include "detour_tile.h"

namespace {

constexpr int LONGEST_PATH = 256;
constexpr int MOST_CORNERS = 6;

struct Body {
  float cell, width, height, step, slope;

  // Recast's manual advises cells that are half as high as they are wide.
  float cellHeight() const { return cell / 2; }
  int heightInCells() const { return static_cast<int>(std::ceil(height / cellHeight())); }
  int stepInCells() const { return static_cast<int>(step / cellHeight()); }
};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

rcContext context(false);

Owned<rcCompactHeightfield> eroded(const Mesh& mesh, const Body& body) {
  float low[3], high[3];
  int across = 0, along = 0;
  rcCalcBounds(mesh.corners.data(), mesh.cornerCount(), low, high);
  rcCalcGridSize(low, high, body.cell, &across, &along);
  const int height = body.heightInCells(), step = body.stepInCells();
  rcHeightfield solid;
  require(rcCreateHeightfield(&context, solid, across, along, low, high, body.cell, body.cellHeight()), "no field");
  std::vector<unsigned char> areas(mesh.triangleCount(), 0);
  rcMarkWalkableTriangles(&context, body.slope, mesh.corners.data(), mesh.cornerCount(), mesh.indices.data(),
                          mesh.triangleCount(), areas.data());
  rcRasterizeTriangles(&context, mesh.corners.data(), areas.data(), mesh.triangleCount(), solid, step);
  rcFilterLowHangingWalkableObstacles(&context, step, solid);
  rcFilterLedgeSpans(&context, height, step, solid);
  rcFilterWalkableLowHeightSpans(&context, height, solid);
  Owned<rcCompactHeightfield> open(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  require(rcBuildCompactHeightfield(&context, height, step, solid, *open), "no compact field");
  require(rcErodeWalkableArea(&context, static_cast<int>(std::ceil(body.width / 2 / body.cell)), *open), "no erosion");
  return open;
}

// The lengths are those of Recast's demo, in metres.
void buildNavMesh(dtNavMesh& navMesh, rcCompactHeightfield& open, const Body& body) {
  const auto cells = [&](float length) { return static_cast<int>(length / body.cell); };
  Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
  Owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
  Owned<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
  require(rcBuildDistanceField(&context, open) &&
              rcBuildRegions(&context, open, 0, rcSqr(cells(2.4f)), rcSqr(cells(6))) &&
              rcBuildContours(&context, open, 1.3f, cells(12), *contours) &&
              rcBuildPolyMesh(&context, *contours, MOST_CORNERS, *polygons) &&
              rcBuildPolyMeshDetail(&context, *polygons, open, 1.8f, 0.2f, *detail),
          "no polygons");
  std::fill_n(polygons->flags, polygons->npolys, 1);
  dtNavMeshCreateParams params{};
  params.verts = polygons->verts;
  params.vertCount = polygons->nverts;
  params.polys = polygons->polys;
  params.polyAreas = polygons->areas;
  params.polyFlags = polygons->flags;
  params.polyCount = polygons->npolys;
  params.nvp = MOST_CORNERS;
  params.detailMeshes = detail->meshes;
  params.detailVerts = detail->verts;
  params.detailVertsCount = detail->nverts;
  params.detailTris = detail->tris;
  params.detailTriCount = detail->ntris;
  params.walkableHeight = body.height;
  params.walkableRadius = body.width / 2;
  params.walkableClimb = body.step;
  dtVcopy(params.bmin, polygons->bmin);
  dtVcopy(params.bmax, polygons->bmax);
  params.cs = body.cell;
  params.ch = body.cellHeight();
  params.buildBvTree = true;
  loadTile(navMesh, params);
}

float lengthOfPath(const dtNavMeshQuery& query, const float* from, const float* to) {
  static const dtQueryFilter filter;
  const float reach[3] = {1, 2, 1};
  dtPolyRef first = 0, last = 0, path[LONGEST_PATH];
  float start[3], goal[3], corners[3 * LONGEST_PATH], length = 0;
  int polygonCount = 0, cornerCount = 0;
  query.findNearestPoly(from, reach, &filter, &first, start);
  query.findNearestPoly(to, reach, &filter, &last, goal);
  query.findPath(first, last, start, goal, &filter, path, &polygonCount, LONGEST_PATH);
  if (polygonCount == 0 || path[polygonCount - 1] != last) return -1;
  query.findStraightPath(start, goal, path, polygonCount, corners, nullptr, nullptr, &cornerCount, LONGEST_PATH);
  for (int corner = 1; corner < cornerCount; ++corner) length += dtVdist2D(&corners[3 * corner - 3], &corners[3 * corner]);
  return length + dtVdist2D(from, start) + dtVdist2D(goal, to);
}

}  // namespace

void serve() {
  const Mesh mesh;
  Body body{};
  std::cin >> body.cell >> body.width >> body.height >> body.step >> body.slope;
  const std::vector<float> ends = readNumbers();
  dtNavMesh navMesh;
  dtNavMeshQuery query;
  buildNavMesh(navMesh, *eroded(mesh, body), body);
  require(dtStatusSucceed(query.init(&navMesh, 2048)), "no query");
  const auto length = [&](size_t trip) { return lengthOfPath(query, &ends[6 * trip], &ends[6 * trip + 3]); };
  for (std::string word; std::cin >> word;) {
    size_t trip = 0;
    if (word == "erode") {
      const auto open = eroded(mesh, body);
      std::cout << open->spanCount - std::count(open->areas, open->areas + open->spanCount, RC_NULL_AREA);
    } else if (word == "route") {
      int reached = 0;
      for (; trip < ends.size() / 6; ++trip) reached += length(trip) >= 0;
      std::cout << reached;
    } else if (std::cin >> trip) {
      std::cout << length(trip);
    }
    std::cout << std::endl;
  }
}
