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
		c.median = slices.Sorted(slices.Values(times[i][1:]))[rounds/2]
	}
	return nil
}

// over is how many times as long c takes as other.
func (c *contender) over(other *contender) float64 { return float64(c.median) / float64(other.median) }

func (c *contender) String() string { return fmt.Sprintf("%.2f ms", c.median.Seconds()*1000) }

// atMost spells a ratio, marked if it is above its target.
func atMost(ratio, target float64) string { return marked(ratio, ratio <= target) }

// atLeast spells a ratio, marked if it is below its target.
func atLeast(ratio, target float64) string { return marked(ratio, ratio >= target) }

func marked(ratio float64, met bool) string {
	if met {
		return fmt.Sprintf("%.2fx", ratio)
	}
	return fmt.Sprintf("%.2fx MISSED", ratio)
}
