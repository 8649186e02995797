package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// contender is one thing to time. race fills in its median.
type contender struct {
	do     func() error
	median time.Duration
	busy   []time.Duration // the CPU time of each turn, if it is a program's
}

// race times contenders in turns, in changing order, so that load falls on all alike.
// The first round warms the caches and is not counted.
func race(rounds int, contenders ...*contender) error {
	times := make([][]time.Duration, len(contenders))
	for range rounds + 1 {
		for _, i := range rand.Perm(len(contenders)) {
			start := time.Now()
			if err := contenders[i].do(); err != nil {
				return err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	for i, c := range contenders {
		c.median = median(times[i][1:])
	}
	return nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// onCPU is c by its CPU time, which leaves out the time that a stand-in took to answer.
func (c *contender) onCPU() *contender { return &contender{median: median(c.busy[1:])} }

// over is how many times as long c takes as other.
func (c *contender) over(other *contender) float64 { return float64(c.median) / float64(other.median) }

func (c *contender) String() string {
	if c.median >= time.Second {
		return fmt.Sprintf("%.2f s", c.median.Seconds())
	}
	return fmt.Sprintf("%.2f ms", c.median.Seconds()*1000)
}

// atMost spells a ratio, marked if it is above its target.
func atMost(ratio, target float64) string {
	return marked(fmt.Sprintf("%.2fx", ratio), ratio <= target)
}

// atLeast spells a ratio, marked if it is below its target.
func atLeast(ratio, target float64) string {
	return marked(fmt.Sprintf("%.2fx", ratio), ratio >= target)
}

// exactly spells a count, marked if it is not its target.
func exactly(count, target int) string { return marked(fmt.Sprint(count), count == target) }

func marked(figure string, met bool) string {
	if met {
		return figure
	}
	return figure + " MISSED"
}
