// Waypost's C API: routes and Lua-scripted bots for a game that keeps its own physics.
// Start at waypost_open, waypost_tick and waypost_call. docs/c.md says how to link it.
// This file is made from src/ffi/, so change that instead.
//
// Errors    A function with an `error` argument returns false, null, 0 or -1 if it fails, as its comment says.
//           Unless `error` is null, *error is set to a message, or to null if there is none. A null pointer, a
//           closed world, a stale id and a number out of range are all such errors. Nothing unwinds into the game.
//
// Memory    A `char *` that Waypost gives, whether returned or in *error, is the caller's: free it with waypost_free.
//           A `const char *` in an intent or a route is the world's, and lasts until that is closed. The same name
//           is always at the same address. All arrays are the caller's, and Waypost keeps no pointer to them. An
//           array may be null if its count is 0.
//
// Text      All text is UTF-8 and ends in a zero, paths on Windows too. An argument named *_json is a JSON object, or
//           null for an empty one.
//
// Threads   Any thread may call any function, so a world may be opened on one thread and ticked on another. Calls of
//           one world take turns, and different worlds run at once. Waypost has threads of its own, which last as
//           long as the process, so do not unload the library.

#ifndef WAYPOST_H
#define WAYPOST_H

#include <stdbool.h>
#include <stdint.h>

// In a body's flags: its velocity is given.
#define WAYPOST_HAS_VELOCITY 1

// Its facing is given.
#define WAYPOST_HAS_FACING 2

// It stands on something. With neither this nor the next, that is judged by its height.
#define WAYPOST_GROUNDED 4

#define WAYPOST_AIRBORNE 8

// It is crouched. With neither this nor the next, it is wherever it has no room to stand.
#define WAYPOST_CROUCHED 16

#define WAYPOST_UPRIGHT 32

// In an intent's flags: jump now.
#define WAYPOST_JUMP 1

// Crouch.
#define WAYPOST_CROUCH 2

// The bot is on a ladder or in water, and wants the upward speed `rise`.
#define WAYPOST_RISE 4

// Put the body at `pos`: a script has moved it, or the game has never said where it is.
#define WAYPOST_WARP 8

// How a bot's last order stands.
typedef enum waypost_status {
  WAYPOST_IDLE,
  WAYPOST_MOVING,
  WAYPOST_ARRIVED,
  WAYPOST_NO_ROUTE,
  WAYPOST_STUCK,
  WAYPOST_DIED,
  WAYPOST_CANCELLED,
} waypost_status;

// A level with its waypoints, its bots and its script.
typedef struct waypost_world waypost_world;

// A function of the game's. `args_json` is a JSON list, which lasts until the function returns.
//
// It returns true, with *reply the JSON of its result or left null for nil; or false, with *reply the message of an
// error to raise in the script. *reply stays the game's, and has to outlive the function: Waypost copies it straight after.
// The function must not throw, and its calls into the same world are refused, but for waypost_close.
typedef bool (*waypost_function)(void *user_data, const char *args_json, const char **reply);

// A position at the feet, a velocity or a direction, in the level's own axes and units.
typedef struct waypost_vec {
  double x;
  double y;
  double z;
} waypost_vec;

// One point of a route.
typedef struct waypost_route_point {
  struct waypost_vec pos;
  // How the point is left for the next: "walk", "jump" and so on. Null at the goal.
  const char *link;
} waypost_route_point;

// Where the game has a bot's body. With no flags, only `id` and `pos` count.
typedef struct waypost_body {
  uint64_t id;
  struct waypost_vec pos;
  struct waypost_vec velocity;
  struct waypost_vec facing;
  uint32_t flags;
} waypost_body;

// Where the game has a door, a lift or another mover. Waypost no longer moves that one itself.
typedef struct waypost_fixture {
  // The fixture's name; or in a BSP, the entity's model, as in "*3".
  const char *name;
  // In a BSP, the entity's origin. Elsewhere, the offset from where the level's file has the fixture.
  struct waypost_vec origin;
  // Pitch, yaw and roll, in degrees.
  struct waypost_vec angles;
  // Not 0 if it has been broken.
  uint32_t broken;
} waypost_fixture;

// What a bot asks of its body for the coming step.
typedef struct waypost_intent {
  uint64_t id;
  // Across the ground.
  struct waypost_vec velocity;
  // Where to look, as a unit vector.
  struct waypost_vec facing;
  // With WAYPOST_WARP.
  struct waypost_vec pos;
  // With WAYPOST_RISE.
  double rise;
  // The kind of the leg that the bot is on, or null.
  const char *link;
  // The name of a fixture to press, shoot or break, or null.
  const char *uses;
  enum waypost_status status;
  uint32_t flags;
} waypost_intent;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Calls any method of the protocol, and returns {"result": ...} or {"error": {"code": ..., "message": ...}}, never null.
// The caller frees that with waypost_free.
//
// Every answer comes at once. So "generate" holds the caller up, where "start_generating" does not; and "eval" gives
// the output up to the entry's first wait.
char *waypost_call(struct waypost_world *world,
                   const char *method,
                   const char *params_json);

// Frees a string that Waypost has given the caller to free. Any other pointer is passed over.
void waypost_free(char *text);

// Returns the oldest notification that has not been taken, or null if there is none or on an error. The caller
// frees it with waypost_free. The latest 10,000 are kept.
//
// This is how a game learns of a script's errors, so take them all after each tick. They are the protocol's:
//   {"jsonrpc": "2.0", "method": "output", "params": {"kind": "error", "text": "bots.lua:3: ..."}}
//   {"jsonrpc": "2.0", "method": "event", "params": {"event": "arrived", "args": [{"bot": 1}]}}, after "subscribe"
//   {"jsonrpc": "2.0", "method": "quit", "params": {"status": 0}}, after sim.quit. No Lua runs until the next level
char *waypost_next_notification(struct waypost_world *world,
                                char **error);

// Gives scripts a global function, on this level and the next. It runs on the thread that has called into the world.
bool waypost_add_function(struct waypost_world *world,
                          const char *name,
                          waypost_function function,
                          void *user_data,
                          char **error);

// The library's version, such as "0.2.0". Do not free it.
const char *waypost_version(void);

// Sets how many threads the worlds share for their work. It has to come before the first world is opened.
// By default there is one for each core.
bool waypost_set_thread_count(int32_t count, char **error);

// Opens a level's file, and builds all that its bots will need. Returns null on an error.
//
// The options, each of which may be left out:
//   class      The body, such as "human"
//   config     A file of settings
//   waypoints  The graph's file. With none, bots go by the navmesh
//   script     A Lua file. It starts with the first call other than waypost_add_function
//   args       An object, which is the script's sim.args
//   seed       Of everything random
//   frozen     True in a game that is shipped: no file is watched or written, and there is no prompt or viewer
//   project    A folder that supplies config/waypost.toml, waypoints/LEVEL.toml and Lua modules
//   trace      A file in which to record the run
//   lazy       True to build each part only when it is first needed
//
// No other files are read but those that these lead to. Unless the world is frozen, they are reloaded as they are saved.
struct waypost_world *waypost_open(const char *level,
                                   const char *options_json,
                                   char **error);

// As waypost_open, on a level of solid triangles, which are copied. `name` stands for the level's file name.
//
// `vertices` has x, y and z for each of `vertex_count` vertices. Y is up, unless the config says otherwise.
// `indices` has three for each of `triangle_count` triangles, which go anticlockwise as seen from outside.
struct waypost_world *waypost_open_triangles(const char *name,
                                             const float *vertices,
                                             int32_t vertex_count,
                                             const uint32_t *indices,
                                             int32_t triangle_count,
                                             const char *options_json,
                                             char **error);

// As the method "load_level", with triangles as for waypost_open_triangles. The options are `waypoints` and `class`.
bool waypost_load_triangles(struct waypost_world *world,
                            const char *name,
                            const float *vertices,
                            int32_t vertex_count,
                            const uint32_t *indices,
                            int32_t triangle_count,
                            const char *options_json,
                            char **error);

// Closes a world, once any other thread's call of it has returned. A recording that is under way is saved.
// A pointer that is not an open world is passed over.
void waypost_close(struct waypost_world *world);

// Adds a bot, and returns its id, or 0 on an error. The options are those of the method "add_bot".
uint64_t waypost_add_bot(struct waypost_world *world,
                         struct waypost_vec pos,
                         const char *options_json,
                         char **error);

// Sends a bot to a goal. It may be given the same goal in every frame. The options are those of the method "head_for".
bool waypost_head_for(struct waypost_world *world,
                      uint64_t bot,
                      struct waypost_vec goal,
                      const char *options_json,
                      char **error);

// Puts up an obstruction, and returns its id, or 0 on an error. The options are those of the method
// "add_obstruction", such as {"radius": 1} or {"width": 4, "depth": 2}.
uint64_t waypost_add_obstruction(struct waypost_world *world,
                                 struct waypost_vec pos,
                                 const char *options_json,
                                 char **error);

// Moves an obstruction or a paint. A rectangle is turned to `angle` degrees, anticlockwise as seen from above.
bool waypost_move_obstruction(struct waypost_world *world,
                              uint64_t obstruction,
                              struct waypost_vec pos,
                              double angle,
                              char **error);

// Finds a route, and writes as many of its points as fit. The options are those of the method "route".
//
// Returns how many points it has, which may be more than `capacity`; 0 if there is no route, and *error then
// says why; or -1 on an error.
int32_t waypost_route(struct waypost_world *world,
                      struct waypost_vec from,
                      struct waypost_vec to,
                      const char *options_json,
                      struct waypost_route_point *points,
                      int32_t capacity,
                      char **error);

// Sets visible[i] to whether bodies that stood at from[i] and to[i] would see each other, eye to eye.
bool waypost_sees(struct waypost_world *world,
                  const struct waypost_vec *from,
                  const struct waypost_vec *to,
                  bool *visible,
                  int32_t count,
                  char **error);

// Takes the bodies and the movers as the game has them, and runs the bots and the script for the next `dt` seconds,
// which may be up to 10. A body whose bot has gone is passed over.
//
// Writes as many intents as fit, in order of id. Returns how many bots there are, or -1 on an error. If that is more
// than `capacity`, as when a script has added some, waypost_last_intents gives them all.
int32_t waypost_tick(struct waypost_world *world,
                     double dt,
                     const struct waypost_body *bodies,
                     int32_t body_count,
                     const struct waypost_fixture *fixtures,
                     int32_t fixture_count,
                     struct waypost_intent *intents,
                     int32_t capacity,
                     char **error);

// Gives the intents of the last waypost_tick again, in the same way.
int32_t waypost_last_intents(struct waypost_world *world,
                             struct waypost_intent *intents,
                             int32_t capacity,
                             char **error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WAYPOST_H */
