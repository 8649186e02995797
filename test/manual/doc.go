// Package manual holds the docs to the tree: their links lead somewhere, and the architecture page names every part.
package manual
