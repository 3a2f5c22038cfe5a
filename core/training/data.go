// Package training is the use case of making a model and judging it: choose the
// inputs, split, fit, calibrate, set thresholds and evaluate.
package training

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
)

// Data is rows to learn from: a table as it was read, or the features of a log.
type Data struct {
	Table *fraud.Table
	// History is nil for a table.
	History *History
}

// History is what a log knows of its rows besides their features.
type History struct {
	Times []time.Time
	// Accounts numbers each row's account.
	Accounts   []int
	LabelDelay time.Duration
	// Fields names those of [feature.OptionalFields] that the log has.
	Fields []string
}

// FromLog replays a log into features. If some of its payments have no label, the
// old ones count as legitimate, and all that are younger than the delay count as
// unlabelled: among those, the labels that came early are a biased few.
func FromLog(ctx context.Context, log fraud.Log, labelDelay time.Duration) (Data, error) {
	table, err := feature.Replay(ctx, log, labelDelay)
	if err != nil {
		return Data{}, err
	}
	h := &History{Times: make([]time.Time, log.Len()), Accounts: make([]int, log.Len()), LabelDelay: labelDelay}
	labels := &fraud.Labels{Classes: fraud.ThreeClasses(), Of: make([]int32, log.Len())}
	accounts := make(map[string]int)
	var latest time.Time
	for i := range log.Len() {
		entry := log.At(i)
		account, seen := accounts[entry.Account]
		if !seen {
			account = len(accounts)
			accounts[entry.Account] = account
		}
		h.Times[i], h.Accounts[i] = entry.Time, account
		labels.Of[i] = int32(slices.Index(labels.Classes, string(entry.Label)))
		if entry.Time.After(latest) {
			latest = entry.Time
		}
	}
	if slices.Contains(labels.Of, fraud.Unlabelled) {
		for i, t := range h.Times {
			if labels.Of[i] = max(labels.Of[i], legitimate); latest.Sub(t) < labelDelay {
				labels.Of[i] = fraud.Unlabelled
			}
		}
	}
	if !slices.Contains(labels.Of, review) {
		labels = recode(labels, fraud.TwoClasses())
	}
	table.Labels = labels
	return Data{Table: table, History: h}, nil
}

// The indices of [fraud.ThreeClasses] that do not depend on the number of classes.
const (
	legitimate = 0
	review     = 1
)

// recode expresses labels in other classes about fraud. Where those have no review
// class, such a row is legitimate, since it was no fraud.
func recode(labels *fraud.Labels, classes fraud.Classes) *fraud.Labels {
	if slices.Equal(labels.Classes, classes) {
		return labels
	}
	recoded := &fraud.Labels{Column: labels.Column, Classes: classes, Of: slices.Clone(labels.Of)}
	for i, class := range labels.Of {
		if class != fraud.Unlabelled {
			recoded.Of[i] = int32(max(slices.Index(classes, labels.Classes[class]), legitimate))
		}
	}
	return recoded
}

// digest recognises data by its encoded rows and labels, so that neither the
// file's format nor the size of the batches matters.
type digest struct{ numbers, labels hash.Hash }

func newDigest() digest { return digest{numbers: sha256.New(), labels: sha256.New()} }

func (d digest) add(rows fraud.Rows, labels []int32) {
	// Writing slices of fixed-size values to a hash cannot fail.
	for chunk := range slices.Chunk(rows.Numbers, 1<<14) {
		_ = binary.Write(d.numbers, binary.LittleEndian, chunk)
	}
	_ = binary.Write(d.labels, binary.LittleEndian, labels)
}

func (d digest) String() string {
	sum := sha256.Sum256(d.labels.Sum(d.numbers.Sum(nil)))
	return "sha256:" + hex.EncodeToString(sum[:])
}

func digestOf(rows fraud.Rows, labels []int32) string {
	d := newDigest()
	d.add(rows, labels)
	return d.String()
}
