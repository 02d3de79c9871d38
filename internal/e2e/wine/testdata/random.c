// Go's runtime takes its random bytes from bcryptprimitives.dll, which Wine lacks before version 8.15.
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE into, SIZE_T length) { return RtlGenRandom(into, length); }
