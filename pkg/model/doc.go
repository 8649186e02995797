// Package model holds the types that cycler's packages share. It does no I/O.
//
// Start with [Run], the one record of a piece of work, and [Message], the only way to reach
// a run from outside. What has JSON tags is stored, and later versions must go on reading it.
package model
