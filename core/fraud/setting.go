package fraud

import "strings"

// SettingError is a plugin's objection to one of its settings.
type SettingError struct {
	// Path leads to the setting inside the config block, with dots between the
	// steps, as in "hidden.1". It is "" for the block as a whole.
	Path string
	// Message names the setting, what is wrong with it and the remedy.
	Message string
}

func (e SettingError) Error() string { return e.Message }

// SettingErrors are all the objections to one config block.
type SettingErrors []SettingError

func (e SettingErrors) Error() string {
	messages := make([]string, len(e))
	for i, problem := range e {
		messages[i] = problem.Message
	}
	return strings.Join(messages, "\n")
}
