package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/core/buildinfo"
	"github.com/fraudd/fraudd/plugins/kestrel"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and the kernels that this processor runs",
		Example: "  fraudd version",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "fraudd %s (%s, %s/%s, %s kernels)\n",
				version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, kestrel.Kernels())
			return err
		},
	}
}

func version() string { return buildinfo.Version() }
