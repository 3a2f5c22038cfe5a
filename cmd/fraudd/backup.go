package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fraudd/fraudd/adapters/backup"
	"github.com/fraudd/fraudd/adapters/control"
	"github.com/fraudd/fraudd/adapters/pebblestore"
)

func newBackup() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the whole store to one file",
		Long: "Backup writes every payment, decision and label, and the key that hashes card numbers, to a new FILE, or to standard output for -.\n" +
			"Daemons may be running. The file is not encrypted, so keep it as private as the store.",
		Example: "  fraudd backup monday.backup\n  fraudd backup - | fraudd restore - --valkey valkey://127.0.0.1:6379",
		Args:    oneBackupFile,
	}
	cmd.RunE = newSettings(cmd).withState(keepsState).runs(func(a *app, args []string) error {
		if args[0] != "-" {
			err := backup.CreateFile(args[0], a.backUp)
			if err == nil {
				cmd.PrintErrf("wrote %s\n", args[0])
			}
			return err
		}
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("a backup is not for a terminal; name a FILE, or redirect the output")
		}
		return a.backUp(cmd.OutOrStdout())
	})
	return cmd
}

func newRestore() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill an empty store from a backup",
		Long: "Restore reads a FILE that backup wrote, or standard input for -, into a state folder or a Valkey that has no payments.\n" +
			"No daemon may be using that. If it is interrupted, run it again.",
		Example: "  fraudd restore monday.backup --state-dir /var/lib/fraudd",
		Args:    oneBackupFile,
	}
	cmd.RunE = newSettings(cmd).withState(keepsState).runs(func(a *app, args []string) error {
		if args[0] == "-" {
			return a.restore("standard input", cmd.InOrStdin())
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		if err := verifyBackup(file); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		return a.restore(file.Name(), file)
	})
	return cmd
}

func (a *app) backUp(w io.Writer) error {
	store, err := a.openStore(toRead)
	if errors.Is(err, pebblestore.ErrInUse) {
		dir, _ := a.stateDir()
		return control.Backup(a.cmd.Context(), dir, w)
	} else if err != nil {
		return err
	}
	return errors.Join(backupFrom(store)(a.cmd.Context(), w), store.Close())
}

func backupFrom(store store) control.Copier {
	return func(ctx context.Context, w io.Writer) error { return backup.Write(ctx, w, store) }
}

// verifyBackup spares the store a bad file, unless that is a pipe and can be read only once.
func verifyBackup(file *os.File) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	reader, err := backup.NewReader(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return err
	}
	return reader.Verify()
}

func (a *app) restore(name string, from io.Reader) error {
	reader, err := backup.NewReader(from)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	store, err := a.openStore(toRestore)
	if err != nil {
		return err
	}
	payments, err := reader.Restore(a.cmd.Context(), store)
	if err := errors.Join(err, store.Close()); err != nil {
		return fmt.Errorf("cannot restore %s into %s: %w", name, store, err)
	}
	fmt.Fprintf(a.cmd.OutOrStdout(), "restored %d payments into %s\n", payments, store)
	return nil
}
