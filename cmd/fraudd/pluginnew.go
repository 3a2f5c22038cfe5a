package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	module "github.com/fraudd/fraudd"
	"github.com/fraudd/fraudd/adapters/scaffold"
)

func newPluginNew() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working plugin to start from",
		Long: "New makes the folder NAME, with a small plugin, its test, a fraudd.hcl that runs it, and a copy of the SDK.\n" +
			"It needs nothing from fraudd's source tree, and never overwrites anything.",
		Example: "  fraudd plugin new house\n  fraudd plugin new house --language python --kind trainer",
	}
	var plugin scaffold.Plugin
	cmd.Flags().StringVar(&plugin.Language, "language", "go", "the `LANGUAGE`: go or python")
	cmd.Flags().StringVar(&plugin.Kind, "kind", "scorer", "the `KIND`: scorer, trainer (a scorer that learns) or augmenter")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return withHelp(cmd, errors.New("give the plugin one NAME"))
		}
		plugin.Name = args[0]
		if slices.Contains(builtinNames(), plugin.Name) {
			return fmt.Errorf("%q is a built-in plugin; choose another name", plugin.Name)
		}
		if err := plugin.Write(".", module.Sources); err != nil {
			return err
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "wrote %s; next:\n\n  cd %[1]s\n  %s\n", plugin.Name, strings.Join(plugin.Steps(), "\n  "))
		return err
	}
	return cmd
}
