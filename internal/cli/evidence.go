package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"bridge/internal/browser/evidence"
)

func (a *app) evidence() *cobra.Command {
	return a.dataCommand("evidence FILE", "Check a benchmark evidence file", func(_ *cobra.Command, args []string) error {
		stream, err := os.Open(args[0])
		if err != nil {
			return fmt.Errorf(`%w; name a file such as the one that "make bench" writes`, err)
		}
		defer func() { _ = stream.Close() }()
		file, err := evidence.Read(stream)
		if err != nil {
			return fmt.Errorf("%s is rejected: %w; correct it", args[0], err)
		}
		faults := append([]string{}, file.Faults()...)
		err = a.show(map[string]any{"valid": len(faults) == 0, "faults": faults, "runs": file.Runs}, func(out *page) {
			out.row("SCENARIO", "PROVIDER", "SUCCESS", "MS", "TOKENS IN", "TOKENS OUT", "USD", "INTERVENTIONS", "APPROVALS", "DUPLICATES")
			for _, r := range file.Runs {
				out.row(r.Scenario, r.Provider, r.Success, fmt.Sprintf("%.0f", r.LatencyMS), int64(r.InputTokens), int64(r.OutputTokens),
					r.DirectCostUSD, r.Interventions, r.Approvals, r.DuplicateSideEffects)
			}
		})
		if len(faults) == 0 {
			tell("The evidence is complete and valid.")
			return err
		}
		for _, fault := range faults {
			tell("- %s", fault)
		}
		return fmt.Errorf("%s is rejected; add the missing runs or correct the faults above", args[0])
	})
}
