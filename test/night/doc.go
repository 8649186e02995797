// Package night runs the real executables through a night of troubles, on a clock that the
// test moves, and looks at the board in the morning.
package night
