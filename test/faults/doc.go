// Package faults takes one issue from its delegation to its merge while the poller and the
// engine are killed and replies are lost, and checks that nothing is lost or done twice.
package faults
