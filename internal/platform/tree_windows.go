package platform

import (
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a Job object, which its members' children join and cannot leave.
type group struct{ job *windows.Handle }

// resumeProcess stands in for ResumeThread, whose handle os/exec does not keep.
var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func newGroup() (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, fmt.Errorf("create a job object: %w", err)
	}
	g := group{new(job)}
	runtime.AddCleanup(g.job, func(job windows.Handle) { _ = windows.CloseHandle(job) }, job)
	return g, nil
}

func (g group) limit(flags uint32) error {
	defer runtime.KeepAlive(g.job)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, err := windows.SetInformationJobObject(*g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

func (g group) add(process windows.Handle) error {
	defer runtime.KeepAlive(g.job)
	return windows.AssignProcessToJobObject(*g.job, process)
}

// Kill ends every member. It is safe at any time, from any goroutine, and after Wait.
func (g group) Kill() {
	defer runtime.KeepAlive(g.job)
	_ = windows.TerminateJobObject(*g.job, 1)
}

var suspendProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtSuspendProcess")

// Suspend freezes every member, or with false lets them go on. Windows counts, so the two must come in pairs.
func (g group) Suspend(frozen bool) {
	change := resumeProcess
	if frozen {
		change = suspendProcess
	}
	// A member can start another until it is frozen itself.
	changed := map[uintptr]bool{}
	for found := true; found; {
		found = false
		members, _ := g.members()
		for _, pid := range members {
			if changed[pid] {
				continue
			}
			changed[pid], found = true, frozen
			if process, err := windows.OpenProcess(windows.PROCESS_SUSPEND_RESUME, false, uint32(pid)); err == nil {
				_, _, _ = change.Call(uintptr(process))
				_ = windows.CloseHandle(process)
			}
		}
	}
}

// Lives reports whether any member still runs.
func (f *Family) Lives() bool {
	members, err := f.members()
	return err != nil || len(members) > 0
}

func (g group) members() ([]uintptr, error) {
	defer runtime.KeepAlive(g.job)
	// This is JOBOBJECT_BASIC_PROCESS_ID_LIST.
	list := new(struct {
		assigned, listed uint32
		ids              [1 << 14]uintptr
	})
	err := windows.QueryInformationJobObject(*g.job, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(list)), uint32(unsafe.Sizeof(*list)), nil)
	return list.ids[:list.listed], err
}

// start holds the command suspended until it is in its jobs, so that no child can slip out first.
func (t *Tree) start(family *Family) error {
	if t.cmd.SysProcAttr == nil {
		t.cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	t.cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW
	if err := t.cmd.Start(); err != nil {
		return err
	}
	if err := t.enrol(family); err != nil {
		_ = t.cmd.Process.Kill()
		_ = t.cmd.Wait()
		return fmt.Errorf("put the command in a job object: %w", err)
	}
	return nil
}

func (t *Tree) enrol(family *Family) error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(access, false, uint32(t.cmd.Process.Pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if family != nil {
		if err := family.add(process); err != nil {
			return err
		}
	}
	// If Bridge dies, the tree goes with it.
	if err := t.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err != nil {
		return err
	}
	if err := t.add(process); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// Wait is the command's Wait. What the command leaves running goes on until Kill.
func (t *Tree) Wait() error {
	defer func() { _ = t.limit(0) }()
	return t.cmd.Wait()
}

// Terminate is Kill, since Windows cannot ask a process without a window to end.
func (t *Tree) Terminate() { t.Kill() }
