package modelfile

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/scoring"
)

// safetensors allows only strings in its metadata. The plugin's name and version
// stand as they are, and each field of described is a string of JSON.
const (
	keyPlugin        = "plugin"
	keyPluginVersion = "plugin_version"
)

type described struct {
	Settings    *json.RawMessage     `json:"settings"`
	Inputs      *[]scoring.Input     `json:"inputs"`
	Unused      *[]string            `json:"unused"`
	Classes     *fraud.Classes       `json:"classes"`
	Parameters  *int                 `json:"parameters"`
	Rules       **rule.Book          `json:"rules"`
	Calibration *scoring.Calibration `json:"calibration"`
	Thresholds  *policy.ByMode       `json:"thresholds"`
	Routing     **scoring.Routing    `json:"chain"`
	Origin      *scoring.Origin      `json:"training"`
	Baseline    **scoring.Baseline   `json:"baseline"`
}

func describe(m *scoring.Model) *described {
	return &described{&m.Settings, &m.Inputs, &m.Unused, &m.Classes, &m.Parameters, &m.Rules, &m.Calibration, &m.Thresholds, &m.Routing, &m.Origin, &m.Baseline}
}

func marshalMetadata(model *scoring.Model) (map[string]string, error) {
	object, err := json.Marshal(describe(model))
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(object, &fields); err != nil {
		return nil, err
	}
	metadata := map[string]string{keyPlugin: model.Plugin, keyPluginVersion: model.PluginVersion}
	for key, value := range fields {
		if string(value) != "null" {
			metadata[key] = string(value)
		}
	}
	return metadata, nil
}

func unmarshalMetadata(metadata map[string]string) (*scoring.Model, error) {
	model := &scoring.Model{Plugin: metadata[keyPlugin], PluginVersion: metadata[keyPluginVersion]}
	fields := make(map[string]json.RawMessage)
	for key, value := range metadata {
		if json.Valid([]byte(value)) {
			fields[key] = json.RawMessage(value)
		}
	}
	object, err := json.Marshal(fields)
	if err == nil {
		err = json.Unmarshal(object, describe(model))
	}
	if err != nil {
		return nil, fmt.Errorf("the metadata is not that of a model: %w", err)
	}
	return model, nil
}

// check refuses a model that could decide wrongly or not at all.
func check(m *scoring.Model) error {
	if err := errors.Join(m.Layout().Check(), m.Fit().Check()); err != nil {
		return err
	}
	if m.Baseline != nil {
		if err := m.Baseline.Check(); err != nil {
			return fmt.Errorf("the metadata has %w", err)
		}
	}
	switch {
	case m.Plugin == "" || len(m.Inputs) == 0:
		return errors.New("the metadata must name a plugin and its inputs")
	case !m.Classes.AboutFraud():
		if m.Calibration != nil || m.Thresholds != nil {
			return errors.New("the metadata gives a plain classifier a calibration or thresholds")
		}
		return nil
	}
	err := m.Calibration.Check(m.Classes)
	if err == nil && m.Routing != nil {
		err = m.Routing.Check(m.Classes)
	}
	if err != nil {
		return fmt.Errorf("the metadata has %w", err)
	}
	for _, mode := range policy.Modes() {
		if t, ok := m.Thresholds[mode]; !ok || min(t.Review, t.Fraudulent) < 0 || max(t.Review, t.Fraudulent) > 1 {
			return fmt.Errorf("the metadata lacks thresholds from 0 to 1 for mode %q", mode)
		}
	}
	return nil
}
