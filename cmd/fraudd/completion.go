package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/policy"
)

// addCompletion says what a shell may offer for each argument and flag of a whole tree of commands.
func addCompletion(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.InitDefaultCompletionCmd()
	completion := group(subcommand(root, "completion"))
	for shell, example := range map[string]string{
		"bash":       "  source <(fraudd completion bash)",
		"zsh":        "  source <(fraudd completion zsh)",
		"fish":       "  fraudd completion fish | source",
		"powershell": "  fraudd completion powershell | Out-String | Invoke-Expression",
	} {
		subcommand(completion, shell).Example = example
	}
	completion.Example = subcommand(completion, "bash").Example
	complete(root)
}

func complete(cmd *cobra.Command) {
	if offer := argumentOffer(cmd); offer != nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 && cmd.Name() != "verify" {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return offer(cmd, args, typed)
		}
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if offer := flagOffer(flag); offer != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, offer) // which fails only for a flag that is unknown or has one
		}
	})
	for _, child := range cmd.Commands() {
		complete(child)
	}
}

func argumentOffer(cmd *cobra.Command) cobra.CompletionFunc {
	switch {
	case cmd.Name() == "check":
		return filesEnding("hcl")
	case cmd.Name() == "verify":
		return pluginsOrPrograms
	case strings.Contains(cmd.Use, "DATA"), strings.Contains(cmd.Use, "LOG"):
		return filesEnding("csv", "tsv", "txt", "json", "jsonl", "ndjson", "parquet", "gz")
	case strings.Contains(cmd.Use, "FILE"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return nil
}

func flagOffer(flag *pflag.Flag) cobra.CompletionFunc {
	switch flag.Name {
	case "config", "against":
		return filesEnding("hcl")
	case "report":
		return filesEnding("html")
	case "out", "state-dir":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "mode":
		return oneOf(policy.Modes()...)
	case "features":
		return oneOf(config.DefaultFeatures, config.CardFeatures, config.NoFeatures)
	case "format":
		return oneOf(slices.Sorted(maps.Keys(report.RuleFormats))...)
	case "plugin":
		return oneOf(slices.Sorted(maps.Keys(builtins))...)
	case "augment", "with":
		return oneOf(slices.Sorted(maps.Keys(builtinAugmenters))...)
	case "time-format":
		return oneOf("unix", "unixms", "days", "hours", "02/01/2006", "01/02/2006")
	case "language":
		return oneOf("go", "python")
	case "kind":
		return oneOf("scorer", "trainer", "augmenter")
	case "scorer":
		return configuredScorers
	case "roles":
		return moreRoles
	}
	return nil
}

func filesEnding(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

func oneOf[Word ~string](words ...Word) cobra.CompletionFunc {
	choices := make([]string, len(words))
	for i, word := range words {
		choices[i] = string(word)
	}
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

func pluginsOrPrograms(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 || strings.ContainsAny(typed, "./") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return builtinNames(), cobra.ShellCompDirectiveNoFileComp
}

func configuredScorers(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	file, _ := cmd.Flags().GetString("config")
	// A config with mistakes may still name some.
	if cfg, _ := config.Load(withBuiltins(config.Sources{File: file})); cfg != nil {
		for _, s := range cfg.Scorers {
			names = append(names, s.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func moreRoles(_ *cobra.Command, _ []string, typed string) (lists []string, _ cobra.ShellCompDirective) {
	chosen := typed[:strings.LastIndex(typed, ",")+1]
	for _, role := range access.Roles() {
		if !strings.Contains(chosen, string(role)) {
			lists = append(lists, chosen+string(role))
		}
	}
	return lists, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
