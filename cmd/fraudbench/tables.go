package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// printer measures and prints one of a command's tables.
type printer struct {
	table string
	run   func(context.Context, seedRange) error
}

// printsTables makes cmd print each table in turn, or the one that --only names.
func (l *lab) printsTables(cmd *cobra.Command, printers ...printer) {
	var tables []string
	for _, p := range printers {
		tables = append(tables, p.table)
	}
	last := len(tables) - 1
	choices := strings.Join(tables[:last], ", ") + " or " + tables[last]

	var seeds seedRange
	seeds.addFlags(cmd.Flags())
	only := cmd.Flags().String("only", "", "print only this `TABLE`: "+choices)
	cmd.RunE = l.runs(func(ctx context.Context) error {
		if *only != "" && !slices.Contains(tables, *only) {
			return fmt.Errorf("--only is %q; make it %s", *only, choices)
		}
		err := l.checkSplits(seeds)
		for _, p := range printers {
			if err == nil && (*only == "" || *only == p.table) {
				err = p.run(ctx, seeds)
			}
		}
		return err
	})
}
