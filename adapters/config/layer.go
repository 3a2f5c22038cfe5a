package config

import (
	"errors"
	"maps"
	"strings"

	koanfmaps "github.com/knadh/koanf/maps"
	"github.com/knadh/koanf/v2"
)

// A key leads to a value, as in "server.http" or "scorer.house.config.limit".
const delimiter = "."

func join(steps ...string) string { return strings.Join(steps, delimiter) }

// places holds where each key was written.
type places map[string]Place

// of returns the place of a key, or else of the nearest one that encloses it.
func (p places) of(steps ...string) Place {
	key := join(steps...)
	for {
		at, ok := p[key]
		end := strings.LastIndex(key, delimiter)
		if ok || end < 0 {
			return at
		}
		key = key[:end]
	}
}

// layer is a koanf provider that remembers where each of its keys was written.
type layer struct {
	values map[string]any
	places places
	// flawed marks the blocks and attributes in which a mistake was found.
	flawed map[string]bool
}

func newLayer() layer {
	return layer{values: map[string]any{}, places: places{}, flawed: map[string]bool{}}
}

// Read implements [koanf.Provider].
func (l layer) Read() (map[string]any, error) {
	return koanfmaps.Unflatten(l.values, delimiter), nil
}

// ReadBytes implements [koanf.Provider]. A layer is already parsed.
func (layer) ReadBytes() ([]byte, error) { return nil, errors.ErrUnsupported }

// merge lays each layer over those before it. Objects merge key by key, and any
// other value is replaced.
func merge(layers []layer) (*koanf.Koanf, places, error) {
	values, where := koanf.New(delimiter), places{}
	for _, l := range layers {
		if err := values.Load(l, nil); err != nil {
			return nil, nil, err
		}
		maps.Copy(where, l.places)
	}
	return values, where, nil
}
