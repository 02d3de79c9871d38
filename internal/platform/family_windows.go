package platform

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Lives reports whether any member still runs.
func (f *Family) Lives() bool {
	defer runtime.KeepAlive(f.job)
	// This is JOBOBJECT_BASIC_PROCESS_ID_LIST with room for one id. The call fails if there are more.
	var list struct {
		assigned, listed uint32
		first            uintptr
	}
	err := windows.QueryInformationJobObject(*f.job, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	return err != nil || list.assigned > 0
}
