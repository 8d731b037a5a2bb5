// Recast and Detour, driven by navmesh.rs.
//
// Reads a mesh and a body. Then it answers each word that it reads with a number:
//   erode     builds the eroded heightfield afresh, and gives how many of its spans are walkable
//   build     builds the whole mesh afresh, and gives its number of polygons
//   trip      followed by two ends, gives the length of their path as seen from above and keeps the trip; or gives -1
//   route     finds every trip's straight path, and gives how many reach their goals
//   floor     finds the floor at every trip's start, and gives how many have one
//   walk      casts a ray along every trip, and gives how many arrive
//   obstruct  followed by a count and a side, puts a box at the next trip's start for so many trips and takes it
//             away, with a route after each change. Gives how many reach their goals with no box
//   squad     followed by starts, a goal, a speed, a range and a time, gives how many of a DetourCrowd arrive

#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "detour_tile.h"
#include "squad.h"
#include "tile_cache.h"

namespace {

constexpr int LONGEST_PATH = 1024;
constexpr int MOST_NODES = 16384;
constexpr int MOST_CORNERS = 6;

using Trip = std::array<float, 6>;

Owned<rcCompactHeightfield> erodedWhole(const Mesh& mesh, const Body& body) {
  float low[3], high[3];
  rcCalcBounds(mesh.corners.data(), mesh.cornerCount(), low, high);
  return eroded(mesh.corners, body, low, high);
}

// The lengths are those of Recast's demo. Gives the number of polygons.
int buildNavMesh(dtNavMesh& navMesh, rcCompactHeightfield& open, const Body& body) {
  const auto cells = [&](float length) { return static_cast<int>(body.scaled(length) / body.cell); };
  Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
  Owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
  Owned<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
  require(rcBuildDistanceField(&context, open) &&
              rcBuildRegions(&context, open, 0, rcSqr(cells(2.4f)), rcSqr(cells(6))) &&
              rcBuildContours(&context, open, 1.3f, cells(12), *contours) &&
              rcBuildPolyMesh(&context, *contours, MOST_CORNERS, *polygons) &&
              rcBuildPolyMeshDetail(&context, *polygons, open, body.scaled(1.8f), body.scaled(0.2f), *detail),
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
  return polygons->npolys;
}

class Query {
 public:
  Query(const dtNavMesh& navMesh, const Body& body) : reach{body.scaled(1), body.scaled(2), body.scaled(1)} {
    require(dtStatusSucceed(query.init(&navMesh, MOST_NODES)), "no query");
  }

  dtPolyRef floor(const float* point, float* nearest) const {
    dtPolyRef polygon = 0;
    query.findNearestPoly(point, reach, &filter, &polygon, nearest);
    return polygon;
  }

  bool isStraightWalk(const Trip& trip) const {
    float start[3], normal[3], fraction = 0;
    int count = 0;
    query.raycast(floor(&trip[0], start), start, &trip[3], &filter, &fraction, normal, nullptr, &count, 0);
    return fraction > 1;
  }

  float lengthOfPath(const Trip& trip) const {
    const float *from = &trip[0], *to = &trip[3];
    float start[3], goal[3], corners[3 * LONGEST_PATH], length = 0;
    dtPolyRef path[LONGEST_PATH];
    const dtPolyRef first = floor(from, start), last = floor(to, goal);
    int polygonCount = 0, cornerCount = 0;
    query.findPath(first, last, start, goal, &filter, path, &polygonCount, LONGEST_PATH);
    // An end that has moved to another floor makes another trip.
    const bool isLevel = std::max(dtVdist(from, start), dtVdist(to, goal)) < reach[0];
    if (polygonCount == 0 || path[polygonCount - 1] != last || !isLevel) return -1;
    query.findStraightPath(start, goal, path, polygonCount, corners, nullptr, nullptr, &cornerCount, LONGEST_PATH);
    for (int corner = 1; corner < cornerCount; ++corner) length += dtVdist2D(&corners[3 * corner - 3], &corners[3 * corner]);
    return length + dtVdist2D(from, start) + dtVdist2D(goal, to);
  }

 private:
  dtNavMeshQuery query;
  dtQueryFilter filter;
  float reach[3];
};

int obstruct(TileCache& cache, const Query& query, const std::vector<Trip>& trips, const Body& body) {
  size_t count = 0;
  float side = 0;
  std::cin >> count >> side;
  const float half = (side + body.width) / 2;
  int reached = 0;
  for (size_t trip = 0; trip < count; ++trip) {
    const float* site = trips[trip + 1].data();
    const float low[3] = {site[0] - half, site[1] - body.step, site[2] - half};
    const float high[3] = {site[0] + half, site[1] + body.height, site[2] + half};
    const dtObstacleRef obstacle = cache.add(low, high);
    query.lengthOfPath(trips[trip]);
    cache.remove(obstacle);
    reached += query.lengthOfPath(trips[trip]) >= 0;
  }
  return reached;
}

}  // namespace

void serve() {
  const Mesh mesh;
  Body body{};
  std::cin >> body.cell >> body.width >> body.height >> body.step >> body.slope;
  dtNavMesh navMesh;
  buildNavMesh(navMesh, *erodedWhole(mesh, body), body);
  const Query query(navMesh, body);
  std::optional<TileCache> cache;
  std::optional<Query> tiledQuery;

  std::vector<Trip> trips;
  const auto count = [&](auto holds) { return std::count_if(trips.begin(), trips.end(), holds); };
  for (std::string word; std::cin >> word;) {
    if (word == "erode") {
      const auto open = erodedWhole(mesh, body);
      std::cout << open->spanCount - std::count(open->areas, open->areas + open->spanCount, RC_NULL_AREA);
    } else if (word == "build") {
      dtNavMesh fresh;
      std::cout << buildNavMesh(fresh, *erodedWhole(mesh, body), body);
    } else if (word == "trip") {
      Trip trip{};
      for (float& number : trip) std::cin >> number;
      const float length = query.lengthOfPath(trip);
      if (length >= 0) trips.push_back(trip);
      std::cout << length;
    } else if (word == "route") {
      std::cout << count([&](const Trip& trip) { return query.lengthOfPath(trip) >= 0; });
    } else if (word == "floor") {
      float nearest[3];
      std::cout << count([&](const Trip& trip) { return query.floor(trip.data(), nearest) != 0; });
    } else if (word == "walk") {
      std::cout << count([&](const Trip& trip) { return query.isStraightWalk(trip); });
    } else if (word == "obstruct") {
      if (!cache) tiledQuery.emplace(cache.emplace(mesh, body).navMesh, body);
      std::cout << obstruct(*cache, *tiledQuery, trips, body);
    } else if (word == "squad") {
      const std::vector<float> starts = readNumbers();
      float goal[3] = {}, speed = 0, range = 0, seconds = 0;
      std::cin >> goal[0] >> goal[1] >> goal[2] >> speed >> range >> seconds;
      std::cout << sendSquad(navMesh, body, starts, goal, speed, range, seconds);
    }
    std::cout << std::endl;
  }
}
