//go:build faults

// Package fault marks the places at which a test may kill a process.
package fault

// Point marks the moment before or after an outward effect or a state write.
func Point(string) {}
