package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"bridge/internal/agent/jobs"
	"bridge/internal/agent/runs"
	"bridge/internal/door/httpapi"
	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/store"
	"bridge/internal/textfile"
	"bridge/internal/wire"
)

// errorsAsJSON is the annotation of a command whose errors are read by programs.
const errorsAsJSON = "errors as JSON"

func (a *app) job() *cobra.Command {
	commands := []*cobra.Command{
		a.jobStart(),
		a.jobList(),
		a.onJob("status ID", "Print a job's state, and its answer once it has ended", func(table jobs.Table, id string) (any, error) {
			job, err := table.Get(id)
			return struct {
				httpapi.Status
				Folder    string `json:"diagnostics_directory"`
				Available bool   `json:"diagnostics_available"`
			}{httpapi.StatusOf(job.Status()), table.Diagnostics(job.ID), store.Exists(table.Diagnostics(job.ID))}, err
		}),
		a.onJob("cancel ID", "End a job and all of its processes", func(table jobs.Table, id string) (any, error) {
			job, err := table.Cancel(id)
			return httpapi.StatusOf(job.Status()).Cancellation(), err
		}),
	}
	for _, command := range commands {
		command.Annotations = map[string]string{errorsAsJSON: "yes"}
		command.Flags().Bool("json", true, "print JSON, as this command always does")
	}
	return group("job", "Run a coding agent in the background", append(commands, a.jobSupervise())...)
}

func (a *app) jobList() *cobra.Command {
	return newCommand("list", "Print the jobs under way, then the latest that have ended", func(*cobra.Command, []string) error {
		return a.printFromJobs(func(table jobs.Table) (any, error) {
			recent, err := table.Recent()
			receipts := make([]httpapi.Receipt, len(recent))
			for i, job := range recent {
				receipts[i] = httpapi.StatusOf(job.Status()).Receipt
			}
			return receipts, err
		})
	})
}

func (a *app) jobStart() *cobra.Command {
	var (
		options    jobs.Options
		promptFile string
		seconds    int
	)
	command := &cobra.Command{
		Use: "start --prompt-file FILE", Short: "Start a job, which outlives this command", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch longest := int(jobs.LongestTimeout.Seconds()); {
			case promptFile == "":
				return misused(cmd, errors.New("--prompt-file is needed"))
			case seconds < 1 || seconds > longest:
				return misused(cmd, fmt.Errorf("--timeout-seconds must be from 1 to %d", longest))
			}
			options.Timeout = time.Duration(seconds) * time.Second
			if options.Prompt, err = readPromptFile(promptFile); err != nil {
				return fmt.Errorf("read the prompt: %w", err)
			}
			if options.Folder, err = filepath.Abs(fsguard.Expand(options.Folder)); err != nil {
				return err
			}
			return a.printFromJobs(func(table jobs.Table) (any, error) { return a.startJob(cmd.Context(), table, options) })
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&promptFile, "prompt-file", "", "read the task from `FILE`, or with - from standard input")
	flags.StringVar(&options.Folder, "cwd", ".", "the `folder` to work in")
	flags.StringVar(&options.Agent, "agent", "auto", "the `id` of the agent, from \"bridge harnesses\"; auto is the default agent")
	flags.BoolVar(&options.Write, "workspace-write", false, "let it edit files there; not in a primary Git checkout")
	flags.BoolVar(&options.Interactive, "interactive", false, "let it ask for more, through Bridge's inbox")
	flags.BoolVar(&options.WantsTab, "browser", false, "ask for a tab first, and give it browser tools")
	flags.BoolVar(&options.TrustFolder, "trust-folder", false, "let it load the folder's hooks and tool settings")
	flags.IntVar(&seconds, "timeout-seconds", int(jobs.DefaultTimeout.Seconds()), "end the job after this many `seconds`")
	return command
}

func (a *app) startJob(ctx context.Context, table jobs.Table, options jobs.Options) (any, error) {
	plan, err := jobs.NewPlan(ctx, a.resolver(table.DB), options)
	if err != nil {
		return nil, err
	}
	if gate.PausedAt(table.Home) {
		return nil, gate.ErrPaused
	}
	job, err := table.Start(plan, jobs.Starter{Name: "the command line"}, func() {})
	// A Stop that came during the start may have missed the job.
	if err == nil && gate.PausedAt(table.Home) {
		_, err = table.Cancel(job.ID)
		return nil, errors.Join(gate.ErrPaused, err)
	}
	return httpapi.StatusOf(job.Status()).Receipt, err
}

func readPromptFile(name string) (string, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
	}
	prompt, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), jobs.MaxPrompt+1))
	return string(prompt), err
}

func (a *app) onJob(use, short string, do func(table jobs.Table, id string) (any, error)) *cobra.Command {
	return newCommand(use, short, func(_ *cobra.Command, args []string) error {
		return a.printFromJobs(func(table jobs.Table) (any, error) { return do(table, table.WholeID(args[0])) })
	})
}

func (a *app) printFromJobs(do func(jobs.Table) (any, error)) error {
	return a.withJobs(func(table jobs.Table) error {
		reply, err := do(table)
		if err != nil {
			return err
		}
		a.json = true
		return a.show(reply, nil)
	})
}

// withJobs goes to the database itself, so that jobs can be started, read and ended while no service runs.
func (a *app) withJobs(do func(jobs.Table) error) error {
	return store.With(a.home, func(db *store.DB) error { return do(jobs.Table{Home: a.home, DB: db}) })
}

func (a *app) jobSupervise() *cobra.Command {
	return &cobra.Command{Use: jobs.SuperviseCommand + " ID", Hidden: true, Args: takes(1, 1), RunE: func(cmd *cobra.Command, args []string) error {
		return a.withJobs(func(table jobs.Table) error {
			return table.Supervise(untilSignal(cmd), args[0], os.Stdin, a.runner(table.DB, args[0]))
		})
	}}
}

// runner plays a turn in this process. job is empty for a run in a terminal.
func (a *app) runner(db *store.DB, job string) *runs.Runner {
	origin := "in a terminal"
	if job != "" {
		origin = "job " + jobs.Job{ID: job}.Short()
	}
	return &runs.Runner{Home: a.home, DB: db, Origin: origin, Dial: func(ctx context.Context) (*wire.Conn, error) { return owner.Connect(ctx, a.home, wire.RoleRun, job) }}
}
