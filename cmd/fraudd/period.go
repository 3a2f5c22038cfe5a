package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/fraudd/fraudd/core/scoring"
)

// periodFlags are --from and --until, which wait for the config to name their zone.
type periodFlags struct{ from, until string }

func (p *periodFlags) add(flags *pflag.FlagSet, verb string) {
	flags.StringVar(&p.from, "from", "", verb+" a log's rows from this `DATE` on; earlier ones still feed the features")
	flags.StringVar(&p.until, "until", "", verb+" a log's rows before this `DATE`")
}

func (p *periodFlags) in(zone *time.Location) (scoring.Period, error) {
	from, fromErr := parseDate("--from", p.from, zone)
	until, untilErr := parseDate("--until", p.until, zone)
	if !until.IsZero() && !from.Before(until) {
		untilErr = errors.New("--until must be later than --from")
	}
	return scoring.Period{From: from, Until: until}, errors.Join(fromErr, untilErr)
}

func parseDate(flag, value string, zone *time.Location) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, value, zone); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%s: %q is not a date such as 2025-03-31 or 2025-03-31T14:00:00Z", flag, value)
}
