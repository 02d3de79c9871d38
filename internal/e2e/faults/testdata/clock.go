// The clock test adds this file to the bridge program, whose own code stays as it is.
// It points Go's runtime at a clock_gettime that adds the seconds in a file which the test maps too.
package main

/*
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

static volatile int64_t *shifts;

static int shifted(clockid_t clock, struct timespec *now) {
	int result = clock_gettime(clock, now);
	now->tv_sec += shifts[clock == CLOCK_MONOTONIC];
	return result;
}

static uintptr_t shiftedClock(void) {
	shifts = mmap(0, 16, PROT_READ, MAP_SHARED, open(getenv("CLOCK_SHIFTS"), O_RDONLY | O_CLOEXEC), 0);
	return (uintptr_t)shifted;
}
*/
import "C"

import _ "unsafe"

//go:linkname clockGettime runtime.vdsoClockgettimeSym
var clockGettime uintptr

func init() { clockGettime = uintptr(C.shiftedClock()) }
