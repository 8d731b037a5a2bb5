// A squad in DetourCrowd, with the settings of Recast's demo and its best avoidance.
#pragma once

#include <DetourCommon.h>
#include <DetourCrowd.h>

#include "recast_stages.h"

constexpr float SQUAD_TICK = 1.0f / 60;

// Sends agents to one goal, and gives how many come within `range` of it in `seconds`.
inline int sendSquad(dtNavMesh& navMesh, const Body& body, const std::vector<float>& starts, const float* goal,
                     float speed, float range, float seconds) {
  const int count = static_cast<int>(starts.size() / 3);
  dtCrowd crowd;
  require(crowd.init(count, body.width / 2, &navMesh), "no crowd");
  dtObstacleAvoidanceParams sampling = *crowd.getObstacleAvoidanceParams(0);
  sampling.velBias = 0.5f;
  sampling.adaptiveDivs = 7;
  sampling.adaptiveRings = 3;
  sampling.adaptiveDepth = 3;
  crowd.setObstacleAvoidanceParams(0, &sampling);

  dtCrowdAgentParams agent{};
  agent.radius = body.width / 2;
  agent.height = body.height;
  agent.maxSpeed = speed;
  agent.maxAcceleration = 8 * speed;
  agent.collisionQueryRange = 12 * agent.radius;
  agent.pathOptimizationRange = 30 * agent.radius;
  agent.updateFlags =
      DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
  dtPolyRef polygon = 0;
  float target[3];
  crowd.getNavMeshQuery()->findNearestPoly(goal, crowd.getQueryExtents(), crowd.getFilter(0), &polygon, target);
  for (int index = 0; index < count; ++index) {
    crowd.requestMoveTarget(crowd.addAgent(&starts[3 * index], &agent), polygon, target);
  }

  std::vector<bool> hasArrived(count);
  int arrived = 0;
  for (int tick = 0; tick * SQUAD_TICK < seconds && arrived < count; ++tick) {
    crowd.update(SQUAD_TICK, nullptr);
    for (int index = 0; index < count; ++index) {
      if (!hasArrived[index] && dtVdist(crowd.getAgent(index)->npos, target) <= range) {
        hasArrived[index] = true;
        ++arrived;
      }
    }
  }
  return arrived;
}
