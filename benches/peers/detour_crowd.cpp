// DetourCrowd, driven by crowds.rs.
//
// Reads a square of open and blocked blocks, and agents with their goals. Then, for each number that
// it reads, it runs so many ticks and prints the agents' mean speed.

#include <DetourCommon.h>
#include <DetourCrowd.h>

#include "detour_tile.h"

namespace {

constexpr unsigned short NO_NEIGHBOUR = 0x800f;
constexpr int LONGEST_CORRIDOR = 255;

// One polygon for each open block.
void readMesh(dtNavMesh& mesh) {
  int side = 0;
  float block = 0;
  std::cin >> side >> block;
  std::vector<unsigned short> ids, vertices, polygons;
  unsigned short count = 0;
  for (int index = 0; index < side * side; ++index) {
    char mark = 0;
    std::cin >> mark;
    ids.push_back(mark == '.' ? count++ : NO_NEIGHBOUR);
  }
  const auto id = [&](int x, int z) {
    return x < 0 || z < 0 || x >= side || z >= side ? NO_NEIGHBOUR : ids[z * side + x];
  };
  const auto corner = [&](int x, int z) { return static_cast<unsigned short>(z * (side + 1) + x); };
  for (unsigned short z = 0; z <= side; ++z) {
    for (unsigned short x = 0; x <= side; ++x) {
      vertices.insert(vertices.end(), {x, 0, z});
      if (id(x, z) == NO_NEIGHBOUR) continue;
      polygons.insert(polygons.end(), {corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)});
      polygons.insert(polygons.end(), {id(x - 1, z), id(x, z + 1), id(x + 1, z), id(x, z - 1)});
    }
  }
  const std::vector<unsigned short> flags(count, 1);
  const std::vector<unsigned char> areas(count, 0);
  dtNavMeshCreateParams params{};
  params.verts = vertices.data();
  params.vertCount = static_cast<int>(vertices.size() / 3);
  params.polys = polygons.data();
  params.polyFlags = flags.data();
  params.polyAreas = areas.data();
  params.polyCount = count;
  params.nvp = 4;
  params.cs = params.ch = block;
  dtVset(params.bmax, side * block, block, side * block);
  params.buildBvTree = true;
  loadTile(mesh, params);
}

// Each agent is handed its whole path, so that no tick pays for planning.
void readAgents(dtCrowd& crowd, dtNavMesh& mesh) {
  int count = 0;
  dtCrowdAgentParams body{};
  std::cin >> count >> body.radius >> body.maxSpeed;
  body.height = 2;
  body.maxAcceleration = 8 * body.maxSpeed;
  body.collisionQueryRange = 4 * body.radius;
  dtNavMeshQuery query;
  require(crowd.init(count, body.radius, &mesh) && dtStatusSucceed(query.init(&mesh, 65535)), "no crowd");
  for (int index = 0; index < count; ++index) {
    float start[3] = {}, goal[3] = {};
    std::cin >> start[0] >> start[2] >> goal[0] >> goal[2];
    dtCrowdAgent& agent = *crowd.getEditableAgent(crowd.addAgent(start, &body));
    query.findNearestPoly(goal, crowd.getQueryExtents(), crowd.getFilter(0), &agent.targetRef, agent.targetPos);
    dtPolyRef path[LONGEST_CORRIDOR];
    int length = 0;
    query.findPath(agent.corridor.getFirstPoly(), agent.targetRef, start, goal, crowd.getFilter(0), path, &length,
                   LONGEST_CORRIDOR);
    require(length > 0, "no path");
    agent.corridor.setCorridor(agent.targetPos, path, length);
    agent.targetState = DT_CROWDAGENT_TARGET_VALID;
  }
}

}  // namespace

void serve() {
  dtNavMesh mesh;
  dtCrowd crowd;
  float tick = 0;
  readMesh(mesh);
  readAgents(crowd, mesh);
  std::cin >> tick;
  for (int ticks = 0; std::cin >> ticks;) {
    while (ticks-- > 0) crowd.update(tick, nullptr);
    float speeds = 0;
    for (int index = 0; index < crowd.getAgentCount(); ++index) speeds += dtVlen(crowd.getAgent(index)->vel);
    std::cout << speeds / crowd.getAgentCount() << std::endl;
  }
}
