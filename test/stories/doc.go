// Package stories tests cycler as its user meets it: the real executables, in the world of package rig.
package stories
