// Opens the level and the options that are its arguments. Each line of its input is then a method, a space and the
// parameters, and is answered by the notifications and then the reply.

#include <stdio.h>
#include <string.h>

#include "waypost.h"

static void print(char *text) {
  puts(text);
  fflush(stdout);
  waypost_free(text);
}

int main(int argc, char **argv) {
  char line[4096], *text = NULL;
  waypost_world *world = waypost_open(argv[1], argc > 2 ? argv[2] : NULL, &text);
  if (!world) return print(text), 1;
  while (fgets(line, sizeof line, stdin)) {
    const char *method = strtok(line, " \n"), *params = strtok(NULL, "\n");
    char *reply = waypost_call(world, method, params);
    while ((text = waypost_next_notification(world, NULL))) print(text);
    print(reply);
  }
  waypost_close(world);
}
