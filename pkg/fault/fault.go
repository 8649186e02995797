//go:build !faults

// Package fault marks the places at which a test may kill a process. Without the build tag
// "faults" a mark is an empty function, so no shipped executable holds one.
package fault

// Point marks the moment before or after an outward effect or a state write.
func Point(string) {}
