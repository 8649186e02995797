// Package doctor tests /cycler:doctor on whole worlds: healthy, and broken in one way each.
package doctor
