// A game with a loop and physics of its own. Waypost steers its guards round two walls and a rolling cart.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "waypost.h"

namespace {

// Y is up, and lengths are in metres.
struct Box {
  float west, north, east, south;
};
constexpr Box YARD = {0, 0, 30, 20};
constexpr Box WALLS[] = {{9, 0, 10, 15}, {19, 5, 20, 20}};
constexpr waypost_vec TREASURE = {27, 0, 17};
constexpr double GUARD_RADIUS = 0.3, CART_RADIUS = 1.0, STEP = 1.0 / 60;

using Text = std::unique_ptr<char, decltype(&waypost_free)>;
using World = std::unique_ptr<waypost_world, decltype(&waypost_close)>;

// Calls a function whose last argument is `error`, and throws that error if there is one.
template <typename Function, typename... Arguments> auto checked(Function function, Arguments... arguments) {
  char *error = nullptr;
  auto result = function(arguments..., &error);
  if (const Text message{error, waypost_free}) throw std::runtime_error(message.get());
  return result;
}

std::string call(const World &world, const char *method, const char *params) {
  return Text(waypost_call(world.get(), method, params), waypost_free).get();
}

World open_yard() {
  std::vector<float> vertices;
  std::vector<uint32_t> indices;
  auto add_box = [&](Box box, float bottom, float top) {
    const auto first = static_cast<uint32_t>(vertices.size() / 3);
    for (float y : {bottom, top})
      vertices.insert(vertices.end(), {box.west, y, box.north, box.west, y, box.south, //
                                       box.east, y, box.south, box.east, y, box.north});
    for (uint32_t corner : {4, 5, 6, 4, 6, 7, 0, 2, 1, 0, 3, 2, 0, 1, 5, 0, 5, 4, //
                            1, 2, 6, 1, 6, 5, 2, 3, 7, 2, 7, 6, 3, 0, 4, 3, 4, 7})
      indices.push_back(first + corner);
  };
  add_box(YARD, -1, 0);
  for (Box wall : WALLS) add_box(wall, 0, 3);
  // A game that is shipped adds "frozen": true.
  const char *options = R"({"class": "human", "script": ")" SCRIPT R"("})";
  return {checked(waypost_open_triangles, "yard", vertices.data(), static_cast<int32_t>(vertices.size() / 3),
                  indices.data(), static_cast<int32_t>(indices.size() / 3), options),
          waypost_close};
}

bool give_treasure(void *json, const char *, const char **reply) {
  *reply = static_cast<std::string *>(json)->c_str();
  return true;
}

bool is_in_wall(waypost_vec pos) {
  return std::any_of(std::begin(WALLS), std::end(WALLS), [&](Box wall) {
    return std::hypot(pos.x - std::clamp<double>(pos.x, wall.west, wall.east),
                      pos.z - std::clamp<double>(pos.z, wall.north, wall.south)) < GUARD_RADIUS;
  });
}

// The game's own physics: a body slides along the walls.
void move(waypost_body &body, const waypost_intent &intent) {
  if (intent.flags & WAYPOST_WARP) body.pos = intent.pos;
  for (auto axis : {&waypost_vec::x, &waypost_vec::z}) {
    waypost_vec next = body.pos;
    next.*axis += intent.velocity.*axis * STEP;
    if (!is_in_wall(next)) body.pos = next;
  }
}

void play() {
  std::string treasure = "[" + std::to_string(TREASURE.x) + ", 0, " + std::to_string(TREASURE.z) + "]";
  const World world = open_yard();
  checked(waypost_add_function, world.get(), "treasure", give_treasure, &treasure);

  std::vector<waypost_body> guards;
  for (waypost_vec pos : {waypost_vec{2, 0, 2}, waypost_vec{5, 0, 18}, waypost_vec{15, 0, 12}})
    guards.push_back({checked(waypost_add_bot, world.get(), pos, nullptr), pos, {}, {}, WAYPOST_GROUNDED});
  const std::string cart_shape = R"({"radius": )" + std::to_string(CART_RADIUS) + "}";
  const uint64_t cart = checked(waypost_add_obstruction, world.get(), waypost_vec{15, 0, 8}, cart_shape.c_str());

  const auto count = static_cast<int32_t>(guards.size());
  std::vector<waypost_intent> intents(guards.size());
  for (int frame = 0; frame < 1200; frame++) {
    const waypost_vec cart_pos = {14.5 + 3 * std::sin(frame * STEP / 2), 0, 8};
    checked(waypost_move_obstruction, world.get(), cart, cart_pos, 0.0);
    checked(waypost_tick, world.get(), STEP, guards.data(), count, nullptr, 0, intents.data(), count);
    // Intents come in order of id, which is the order in which the guards were added.
    for (int32_t index = 0; index < count; index++) move(guards[index], intents[index]);
    while (const Text line{checked(waypost_next_notification, world.get()), waypost_free}) std::puts(line.get());
  }

  for (const waypost_body &guard : guards) {
    bool sees = false;
    checked(waypost_sees, world.get(), &guard.pos, &TREASURE, &sees, 1);
    std::printf("a guard stands %.1f m from the treasure, and %s it\n",
                std::hypot(guard.pos.x - TREASURE.x, guard.pos.z - TREASURE.z), sees ? "sees" : "cannot see");
  }
  std::puts(call(world, "call", R"({"name": "guards_on_watch"})").c_str());
}

} // namespace

int main() try {
  play();
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
