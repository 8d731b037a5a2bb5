// A game with a Lua of its own, of another version than Waypost's.

#include <lua5.1/lauxlib.h>
#include <lua5.1/lualib.h>
#include <stdio.h>

#include "waypost.h"

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  waypost_world *world = waypost_open("maps/depot.gltf", NULL, NULL);
  char *reply = waypost_call(world, "eval", "{\"source\": \"_VERSION, select(2, pcall(error, 7 // 2))\"}");
  puts(reply);
  waypost_free(reply);
  waypost_close(world);
  int status = luaL_dostring(lua, "print(_VERSION, unpack({ 'of the game' }))");
  lua_close(lua);
  return status;
}
