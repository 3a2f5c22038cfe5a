package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/access"
)

func newKey() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "key",
		Short:   "Make API keys",
		Example: "  fraudd key new analyst --roles read,label >> fraudd.hcl",
	}
	cmd.AddCommand(newKeyNew())
	return group(cmd)
}

func newKeyNew() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Make a secret, and the block that lets it in",
		Long: "New prints a key block, which holds only a digest, to standard output. It prints the secret to standard error,\n" +
			"once, and saves it nowhere. Once a daemon has any key, all but its probes need one.",
		Example: "  fraudd key new checkout --roles decide,label >> fraudd.hcl",
	}
	words := cmd.Flags().StringSlice("roles", []string{string(access.Decide)}, "what the key allows: a `LIST` of decide, label, read and admin")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return withHelp(cmd, errors.New("give the key one NAME, such as that of the program that will use it"))
		}
		var roles []access.Role
		for _, word := range *words {
			role, err := access.ParseRole(word)
			if err != nil {
				return fmt.Errorf("--roles: %w", err)
			}
			roles = append(roles, role)
		}
		key, secret := access.NewKey(args[0], roles)
		block, err := config.MarshalKey(key)
		if err != nil {
			return err
		}
		// The first newline is for a file that does not end in one.
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "\n%s", block); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "\nAdd the block to the daemon's config, or else give the daemon this variable:\n\n  FRAUDD_SERVER_KEYS=%s\n\n"+
			"Callers send this header. Its secret is saved nowhere, so copy it now:\n\n  Authorization: Bearer %s\n", config.FormatKey(key), secret)
		return nil
	}
	return cmd
}
