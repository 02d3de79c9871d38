//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"bridge/internal/e2e/rig"
)

// doorCall is a request, and a text that its reply must hold.
type doorCall struct {
	path string
	body rig.Args
	want string
}

func (c doorCall) make(t *testing.T, door *rig.Door) {
	door.Do(t.Context(), c.path, c.body).Want(t, 200, c.want)
}

// TestMachine measures the HTTP door under the grants that prompts offer, with the record on.
func TestMachine(t *testing.T) {
	box := rig.NewSandbox(t)
	service := box.Serve(t)
	owner, door := box.DialOwner(t), box.OpenDoor(t)
	rig.Run(t, box.Command("sh", "-ec", "mkdir work; yes 'a line of text.' | head -c 4096 > work/small; yes 'a line of text.' | head -c 1M > work/large; truncate -s 1G work/large")).OK(t)
	run := doorCall{"/run", rig.Args{"cmd": "true"}, `"exit_code":0`}
	read := doorCall{"/read?path=" + filepath.Join(box.Dir, "work", "small"), nil, "a line of text."}
	large := doorCall{"/read?path=work/large", nil, `"truncated":true`}
	endless := doorCall{"/run", rig.Args{"cmd": "yes"}, "4 MiB"}
	for _, grant := range []struct {
		doorCall
		offer string
	}{{run, "exact"}, {endless, "exact"}, {read, "hour"}} {
		reply := door.Go(t.Context(), grant.path, grant.body)
		if err := owner.API.Approve(t.Context(), owner.Prompt(t).ID, grant.offer); err != nil {
			t.Fatal(err)
		}
		(<-reply).Want(t, 200, grant.want)
	}

	bare := startBare(t, box)
	printTable([]string{"Median, µs", "Bridge", "Bare Go handler", "Ratio"},
		compareDoors(t, "`/run true`", run, door, bare), compareDoors(t, "`/read`, 4 kB", read, door, bare))

	rows := [][]string{{"Service's peak memory, MB", "Before", "After"}}
	for _, load := range []struct {
		name string
		doorCall
	}{{"100 reads of a 1 GB file", large}, {"100 commands with endless output", endless}} {
		before := residentPeak(t, service)
		for range 100 {
			load.make(t, door)
		}
		rows = append(rows, []string{load.name, figure(before), figure(residentPeak(t, service))})
	}
	printTable(rows...)
	printTable([]string{"64 clients at once", "Requests", "Errors", "Requests a second"},
		crowdDoor(t, "`/run true`", run, door), crowdDoor(t, "`/read`, 4 kB", read, door))
}

func startBare(t *testing.T, box *rig.Sandbox) *rig.Door {
	program := filepath.Join(box.Dir, "bare")
	build := exec.Command("go", "build", "-o", program, "./testdata/bare")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	rig.Run(t, build).OK(t)
	return rig.AwaitDoor(t, rig.Start(t, box.Command(program)))
}

// compareDoors takes turns in short runs, so that a noisy moment costs both alike.
func compareDoors(t *testing.T, name string, call doorCall, doors ...*rig.Door) []string {
	times := make([][]float64, len(doors))
	for range 20 {
		for i, door := range doors {
			for range 100 {
				times[i] = append(times[i], 1000*timed(func() { call.make(t, door) }))
			}
		}
	}
	ours, bare := median(times[0]), median(times[1])
	return []string{name, figure(ours), figure(bare), fmt.Sprintf("%.2f", ours/bare)}
}

func crowdDoor(t *testing.T, name string, call doorCall, door *rig.Door) []string {
	const clients, each = 64, 50
	var failures atomic.Int64
	took := timed(func() {
		var crowd sync.WaitGroup
		for range clients {
			crowd.Go(func() {
				for range each {
					if reply := door.Do(t.Context(), call.path, call.body); !strings.Contains(reply.Body, call.want) {
						failures.Add(1)
						t.Errorf("%d %.200s", reply.Status, reply.Body)
					}
				}
			})
		}
		crowd.Wait()
	})
	return []string{name, fmt.Sprint(clients * each), fmt.Sprint(failures.Load()), figure(clients * each * 1000 / took)}
}

func residentPeak(t *testing.T, process *rig.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Cmd.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	kilobytes, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return kilobytes / 1000
}
