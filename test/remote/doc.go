// Package remote tests sweeps and the Telegram commands end to end, on the rig.
package remote
