package faults

import (
	"context"
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

var (
	killCount = flag.Int("kills", 20, "how many kills TestKills makes")
	killSeed  = flag.Uint64("seed", 1, "the seed of TestKills")
)

type victim string

const (
	service    victim = "service"
	host       victim = "host"
	worker     victim = "worker"
	browser    victim = "browser"
	supervisor victim = "supervisor"
)

var (
	victims = []victim{service, host, worker, browser, supervisor}
	phases  = []phase{waiting, approved, underWay, replying}
)

// aim is a kill as planned.
type aim struct {
	victim victim
	moment
	// into is how far into the phase, as a share of its length. That spreads the kills on a slow machine as on a quick one.
	into float64
}

// kill is one as it happened.
type kill struct {
	victim   victim
	request  *request
	phase    phase
	recovery time.Duration
}

// plan makes rounds in which each victim dies once in each phase. The first round strikes as a phase begins.
func plan(count int, random *rand.Rand) (aims []aim) {
	for len(aims) < count {
		var round []aim
		for _, who := range victims {
			for _, when := range phases {
				kinds := map[victim][]kind{service: {submit, write, step}, supervisor: {step}}[who]
				if kinds == nil {
					kinds = []kind{submit}
				} else if when == approved && len(aims) > 0 {
					kinds = append(kinds, job)
				}
				next := aim{victim: who, moment: moment{kinds[random.IntN(len(kinds))], when}}
				if len(aims) > 0 && random.IntN(5) > 0 {
					next.into = random.Float64()
				}
				round = append(round, next)
			}
		}
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		aims = append(aims, round...)
	}
	return aims[:count]
}

// arena is the stream and the programs that serve it.
type arena struct {
	*stream
	service *rig.Process
	browser *rig.Browser
}

func TestKills(t *testing.T) {
	t.Parallel()
	a := &arena{stream: &stream{Sandbox: rig.NewSandbox(t), ledger: newLedger(), t: t}}
	installAgent(t, a.Sandbox, askingAgent)
	rig.WriteFile(t, a.Home.SettingsPath(), `approval_timeout = "2s"`)
	a.site = watchSite(t, a.ledger)
	finishWatching := watchFolder(t, a.ledger, a.effect(""))
	a.service, a.browser = a.Serve(t), a.StartBrowser(t, rig.BrowserOptions{})
	stop := a.start(*killSeed)
	a.awaitNewLease(nil)

	began := time.Now()
	var kills []kill
	for i, next := range plan(*killCount, rand.New(rand.NewPCG(*killSeed, 0))) {
		if kills = append(kills, a.strike(next)); (i+1)%50 == 0 {
			t.Logf("%d kills in %v", i+1, time.Since(began).Round(time.Second))
		}
	}
	took := time.Since(began)

	stop()
	person := a.DialOwner(t)
	rig.Eventually(t, "the last jobs to end", func() bool {
		listed, err := person.API.Jobs(t.Context())
		return err == nil && !slices.ContainsFunc(listed, func(j jobs.Job) bool { return !j.State.Ended() })
	})
	if hosts := running(a.Sandbox, rig.Host); len(hosts) != 1 {
		t.Errorf("%d native hosts run, want one", len(hosts))
	}
	a.browser.Close()
	for _, caller := range a.agents {
		caller.Close()
	}
	record := wholeRecord(t, person)
	a.service.Stop(t)
	awaitNone(t, a.Sandbox, func(process) bool { return true })
	finishWatching()
	a.locked(func() {
		a.judge(record, kills)
		t.Logf("seed %d, %d kills in %v\n%s", *killSeed, len(kills), took.Round(time.Second), a.report(record, kills))
	})
}

// strike makes one kill, and returns once Bridge has recovered from it.
func (a *arena) strike(next aim) kill {
	const mostMisses = 100
	for misses := 0; ; misses++ {
		if misses == mostMisses {
			a.t.Fatalf("%d blows have missed the %v while a %s is %s", misses, next.victim, next.kind, next.phase)
		}
		blow, recovery := a.prepare(next.victim)
		var (
			made   = kill{victim: next.victim}
			at     time.Time
			landed = make(chan bool, 1)
		)
		a.locked(func() {
			delay := time.Duration(next.into * float64(min(a.lengths[next.moment], time.Second))).Truncate(time.Microsecond)
			a.trap = &trap{next.moment, func(r *request) {
				land := func() {
					a.locked(func() { made.request, made.phase, at = r, r.phase, time.Now() })
					landed <- blow(r)
				}
				if delay == 0 {
					land()
				} else {
					time.AfterFunc(delay, land)
				}
			}}
		})
		select {
		case hit := <-landed:
			if hit {
				recovery()
				made.recovery = time.Since(at)
				return made
			}
			// The victim had finished by then, and on a quick machine always will have.
			next.into /= 4
		case <-time.After(rig.Patience):
			a.t.Fatalf("the stream has stalled: no %s is %s", next.kind, next.phase)
		}
	}
}

// prepare finds the victim beforehand, so that the blow is quick. A blow misses only a supervisor that has finished.
func (a *arena) prepare(who victim) (blow func(*request) bool, recovery func()) {
	t, lease := a.t, a.lease.Load()
	signal := func(p process) func(*request) bool { return func(*request) bool { return p.kill() } }
	switch who {
	case service:
		return signal(process{pid: a.service.Cmd.Process.Pid}), func() {
			a.service.Wait(t)
			a.service = a.Serve(t)
			a.awaitNewLease(lease)
			a.DialOwner(t).Await(t, "every agent to be back", func(state owner.State) bool {
				back := 0
				for _, caller := range state.Callers {
					if caller.Door == "mcp" {
						back++
					}
				}
				return back == len(a.agents)
			})
		}
	case host:
		hosts := running(a.Sandbox, rig.Host)
		if len(hosts) != 1 {
			t.Fatalf("%d native hosts run, want one", len(hosts))
		}
		return signal(hosts[0]), func() { a.awaitNewLease(lease) }
	case worker:
		end := a.browser.WorkerStopper(t)
		return func(*request) bool { return end() == nil }, func() { a.awaitNewLease(lease) }
	case browser:
		return signal(process{pid: chromedp.FromContext(a.browser.Context).Browser.Process().Pid}), func() {
			a.browser.Close()
			a.browser = a.StartBrowser(t, rig.BrowserOptions{Unregistered: true})
			a.awaitNewLease(lease)
		}
	}
	var id string
	blow = func(r *request) bool {
		p, found := a.supervisorOf(r)
		if found {
			_, id, _ = strings.Cut(strings.TrimSpace(p.command), superviseCommand)
		}
		return found && p.kill()
	}
	return blow, func() { awaitGone(t, a.Sandbox, id) }
}

const superviseCommand = " job " + jobs.SuperviseCommand + " "

// supervisorOf looks for that of a job that is being started, and else asks the step's agent.
func (a *arena) supervisorOf(r *request) (process, bool) {
	if r.kind == job {
		ctx, cancel := context.WithTimeout(a.t.Context(), time.Second)
		defer cancel()
		for ctx.Err() == nil {
			if found := running(a.Sandbox, superviseCommand); len(found) > 0 {
				return found[0], true
			}
		}
		return process{}, false
	}
	pid, _ := strconv.Atoi(strings.TrimSpace(read(a.jobFolder(r.mark) + ".supervisor")))
	p, ours := lookUp(a.Sandbox, pid)
	return p, ours && strings.Contains(p.command, superviseCommand)
}

// awaitNewLease waits until the agent has asked for the tab again, got it, and read the form.
func (a *arena) awaitNewLease(old any) {
	rig.Eventually(a.t, "the agent to read the page again", func() bool { return a.lease.Load() != old })
}
