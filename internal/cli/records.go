package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bridge/internal/audit"
	"bridge/internal/browser/metrics"
	"bridge/internal/owner"
)

func (a *app) logs() *cobra.Command {
	var query audit.Query
	command := a.dataCommand("logs [WORD]...", "Show the audit record, or its entries that hold all the words", func(cmd *cobra.Command, words []string) error {
		if query.Limit < 1 {
			return misused(cmd, errors.New("--limit must be 1 or more"))
		}
		query.Text = strings.Join(words, " ")
		entries, err := owner.Logs(cmd.Context(), a.owner, query)
		if err != nil {
			return err
		}
		slices.Reverse(entries)
		err = showTable(a, entries, "No entries.", []any{"ID", "TIME", "CALLER", "OUTCOME", "ACTION", "WHAT"}, func(e audit.Entry) []any {
			return []any{e.ID, e.Time.Local().Format(time.DateTime), e.CallerName, e.Outcome, e.Action, describeEntry(e)}
		})
		if len(entries) == query.Limit && !a.json {
			tell("For older entries, add --before %d.", entries[0].ID)
		}
		return err
	})
	command.Flags().IntVarP(&query.Limit, "limit", "n", 100, "show the newest `N` entries")
	command.Flags().Int64Var(&query.Before, "before", 0, "show only entries older than this `ID`")
	return command
}

func describeEntry(e audit.Entry) string {
	text := e.Headline()
	if !strings.Contains(text, e.Target) {
		text += " on " + e.Target
	}
	if e.Consent != "" {
		text += " (" + e.Consent + ")"
	}
	if e.Reason != "" && e.Summary != "" {
		text += ": " + e.Reason
	}
	return text
}

func (a *app) metrics() *cobra.Command {
	return a.dataCommand("metrics", "Show how agents fare on each site", func(cmd *cobra.Command, _ []string) error {
		sites, err := owner.Metrics(cmd.Context(), a.owner)
		if err != nil {
			return err
		}
		header := []any{"SITE", "DONE", "FAILED", "MEAN", "TOKENS", "SCREENSHOTS", "INTERVENTIONS", "APPROVALS", "DUPLICATES"}
		return showTable(a, sites, "No agent has worked on a site yet.", header, func(s metrics.Site) []any {
			mean := fmt.Sprintf("%.0f ms", s.MeanLatencyMS())
			return []any{s.Site, s.Successes, s.Failures, mean, s.SnapshotTokens, s.Screenshots, s.Interventions, s.Approvals, s.DuplicateEffects}
		})
	})
}
