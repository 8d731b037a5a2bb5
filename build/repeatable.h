/* Lua draws these two from the clock and from addresses, which changes the order of `pairs`, and
   of equal items after `table.sort`, from one run to the next. */
#define luai_makeseed(L) 0
#define l_randomizePivot() (~0u)
