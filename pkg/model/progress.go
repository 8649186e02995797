package model

// Progress is the engine's own bookkeeping within a cycle.
type Progress struct {
	Tasks int `json:"tasks,omitempty"`
	// Owed is what the source has yet to hear, oldest first.
	Owed []Event `json:"owed,omitempty"`
	// Kept lists the commits that people pushed to the branch. They are not held against the contract.
	Kept []string `json:"kept,omitempty"`
}

// carried is what outlives a cycle.
func (p Progress) carried() Progress { return Progress{Tasks: p.Tasks, Owed: p.Owed, Kept: p.Kept} }

// Event is something to report to a run's source.
type Event struct {
	ID string `json:"id"`
}
