/* On Windows, C takes a path in the system's code page. Scripts' paths are UTF-8, as everywhere else. */
#ifdef _WIN32
#include <stdio.h>
#include <wchar.h>

/* Declared here, since <windows.h> clashes with Lua's own names. */
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned int, unsigned long, const char *, int, wchar_t *, int);
__declspec(dllimport) int __stdcall MoveFileExW(const wchar_t *, const wchar_t *, unsigned long);

#define REPLACE_EXISTING 1
#define WIDE_LENGTH 4096
#define UTF8_CODE_PAGE 65001

static __inline const wchar_t *widen(const char *text, wchar_t *room) {
  /* No file has an empty name, so a path that is too long fails as one that is missing. */
  return MultiByteToWideChar(UTF8_CODE_PAGE, 0, text, -1, room, WIDE_LENGTH) ? room : L"";
}

#define WIDE(text) widen(text, (wchar_t[WIDE_LENGTH]){0})
#define fopen(path, mode) _wfopen(WIDE(path), WIDE(mode))
#define remove(path) _wremove(WIDE(path))
/* Elsewhere a rename replaces a file. If that fails, the second call says why in `errno`. */
#define rename(from, to) (MoveFileExW(WIDE(from), WIDE(to), REPLACE_EXISTING) ? 0 : _wrename(WIDE(from), WIDE(to)))
#endif
