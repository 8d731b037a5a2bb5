// What a game may get wrong. Each mistake has to give a message, and leave the world whole.

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "waypost.h"

static char *error;
static int failures;

static void expect(int line, bool has_failed, char *text, const char *part) {
  if (!has_failed || !text || !strstr(text, part)) failures += printf("line %d: %s\n", line, text ? text : "null");
  waypost_free(text);
}
#define FAILS(call, part) \
  do { \
    bool has_failed = (call); \
    expect(__LINE__, has_failed, error, part); \
  } while (0)
#define SAYS(world, method, params, part) expect(__LINE__, true, waypost_call(world, method, params), part)

static const waypost_vec YARD = {9, 0, 23}, NOWHERE = {NAN, 0, 0};

static bool call_back(void *world, const char *args_json, const char **reply) {
  (void)args_json;
  SAYS(world, "bots", NULL, "cannot call into");
  *reply = "{oops";
  return true;
}

static bool close_world(void *world, const char *args_json, const char **reply) {
  (void)args_json, (void)reply;
  waypost_close(world);
  return true;
}

static void *tick_often(void *world) {
  for (int frame = 0; frame < 300; frame++)
    if (waypost_tick(world, 1.0 / 60, NULL, 0, NULL, 0, NULL, 0, NULL) != 1) abort();
  return NULL;
}

static void *nest_deeply(void *world) {
  SAYS(world, "eval", "{\"source\": \"function dive() task(dive) end dive()\"}", "\"failed\":true");
  SAYS(world, "eval", "{\"source\": \"on('a', function() emit('a') end) emit('a')\"}", "\"failed\":true");
  SAYS(world, "eval", "{\"source\": \"function sub() return ('x'):gsub('x', sub) end sub()\"}", "\"failed\":true");
  return NULL;
}

static void fail_to_open(void) {
  const float vertices[] = {0, 0, 0, 0, 0, 9, 9, 0, NAN};
  const uint32_t sound[] = {0, 1, 2}, past_the_end[] = {0, 1, 3};
  FAILS(!waypost_open(NULL, NULL, &error), "`level` is null");
  FAILS(!waypost_open("\xff.obj", NULL, &error), "not UTF-8");
  FAILS(!waypost_open("missing.obj", "null", &error), "missing.obj");
  FAILS(!waypost_open("maps/depot.gltf", "{\"seed\":", &error), "not JSON");
  FAILS(!waypost_open("maps/depot.gltf", "{\"sead\": 1}", &error), "sead");
  FAILS(!waypost_open("maps/depot.gltf", "{\"frozen\": 1}", &error), "frozen");
  FAILS(!waypost_open("maps/depot.gltf", "{\"class\": \"humna\"}", &error), "human");
  FAILS(!waypost_open("maps/depot.gltf", "{\"script\": \"missing.lua\"}", &error), "missing.lua");
  FAILS(!waypost_open("maps/depot.gltf", "{\"script\": \"waypoints/depot.toml\"}", &error), "depot.toml:");
  FAILS(!waypost_open("maps/depot.gltf", "{\"frozen\": true, \"trace\": \"a.trace\"}", &error), "frozen");
  FAILS(!waypost_open_triangles("a", NULL, 3, sound, 1, NULL, &error), "`vertices` is null");
  FAILS(!waypost_open_triangles("a", vertices, 3, sound, -1, NULL, &error), "below 0");
  FAILS(!waypost_open_triangles("a", vertices, 3, past_the_end, 1, NULL, &error), "triangle 0");
  FAILS(!waypost_open_triangles("a", vertices, 3, sound, 1, NULL, &error), "a: ");
  FAILS(!waypost_open_triangles("a", NULL, 0, NULL, 0, NULL, &error), "a: ");
  FAILS(!waypost_set_thread_count(0, &error), "from 1");
  failures += waypost_open(NULL, NULL, NULL) != NULL;
}

static void misuse(waypost_world *world, uint64_t bot) {
  waypost_body lost = {.id = bot, .pos = NOWHERE}, torn = {.id = bot, .flags = WAYPOST_GROUNDED | WAYPOST_AIRBORNE};
  waypost_fixture nameless = {0};
  bool visible;
  SAYS(NULL, "bots", NULL, "`world` is null");
  SAYS((waypost_world *)&lost, "bots", NULL, "did not come from");
  SAYS(world, NULL, NULL, "`method` is null");
  SAYS(world, "tock", NULL, "`tick`");
  SAYS(world, "tick", "{", "-32700");
  SAYS(world, "tick", "3", "-32602");
  SAYS(world, "load_level", "{\"path\": \"missing.obj\"}", "missing.obj");
  SAYS(world, "call", "{\"name\": \"tostring\", \"args\": [\"a\\u0000b\"]}", "a\\u0000b");
  FAILS(waypost_tick(world, NAN, NULL, 0, NULL, 0, NULL, 0, &error) == -1, "dt");
  FAILS(waypost_tick(world, 0.1, NULL, 1, NULL, 0, NULL, 0, &error) == -1, "`bodies` is null");
  FAILS(waypost_tick(world, 0.1, &lost, 1, NULL, 0, NULL, 0, &error) == -1, "pos");
  FAILS(waypost_tick(world, 0.1, &torn, 1, NULL, 0, NULL, 0, &error) == -1, "flags");
  FAILS(waypost_tick(world, 0.1, NULL, 0, &nameless, 1, NULL, 0, &error) == -1, "name");
  FAILS(waypost_tick(world, 0.1, NULL, 0, NULL, 0, NULL, 5, &error) == -1, "`intents` is null");
  FAILS(waypost_route(world, YARD, NOWHERE, NULL, NULL, 0, &error) == -1, "finite");
  FAILS(waypost_route(world, YARD, YARD, "{\"via\": \"air\"}", NULL, 0, &error) == -1, "via");
  FAILS(!waypost_sees(world, &YARD, &NOWHERE, &visible, 1, &error), "finite");
  FAILS(!waypost_sees(world, &YARD, &YARD, NULL, 1, &error), "`visible` is null");
  FAILS(!waypost_add_bot(world, NOWHERE, NULL, &error), "finite");
  FAILS(!waypost_head_for(world, bot + 1, YARD, NULL, &error), "no bot");
  FAILS(!waypost_add_obstruction(world, YARD, NULL, &error), "radius");
  FAILS(!waypost_move_obstruction(world, 9, YARD, 0, &error), "no obstruction 9");
  FAILS(!waypost_add_function(world, "f", NULL, NULL, &error), "`function` is null");
  waypost_add_function(world, "call_back", call_back, world, NULL);
  SAYS(world, "call", "{\"name\": \"call_back\"}", "not JSON");
  SAYS(world, "call", "{\"name\": \"sim.time\"}", "{\"result\":[0.0]}");
}

int main(void) {
  fail_to_open();
  waypost_world *world = waypost_open("maps/depot.gltf", "", &error);
  misuse(world, waypost_add_bot(world, YARD, NULL, NULL));

  pthread_t threads[2];
  for (int index = 0; index < 2; index++) pthread_create(&threads[index], NULL, tick_often, world);
  for (int index = 0; index < 2; index++) pthread_join(threads[index], NULL);
  SAYS(world, "call", "{\"name\": \"sim.time\"}", "{\"result\":[10.0]}");

  // As large as a thread's stack is on Windows.
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  pthread_attr_setstacksize(&small_stack, 1 << 20);
  pthread_create(&threads[0], &small_stack, nest_deeply, world);
  pthread_join(threads[0], NULL);

  waypost_add_function(world, "close_world", close_world, world, NULL);
  SAYS(world, "call", "{\"name\": \"close_world\"}", "result");
  waypost_world *next = waypost_open("maps/depot.gltf", NULL, NULL);
  SAYS(world, "bots", NULL, "has been closed");
  FAILS(waypost_tick(world, 0.1, NULL, 0, NULL, 0, NULL, 0, &error) == -1, "has been closed");
  waypost_close(world);
  waypost_close(NULL);
  SAYS(next, "bots", NULL, "{\"result\":[]}");
  waypost_close(next);
  waypost_free(error);
  waypost_free(NULL);
  return failures != 0;
}
