// Package odds says how often a random fault must be tried.
package odds

import "math"

// Estimate returns the likely chance of a hit. It is never 0 or 1: three hits in three tries do
// not show that a miss is impossible. This is the mean under Jeffreys' prior.
func Estimate(hits, tries int) float64 {
	return (float64(hits) + 0.5) / (float64(tries) + 1)
}

// AtLeast returns a chance of a hit that the true one exceeds about nine times in ten: the lower
// end of Wilson's interval. It needs a hit.
func AtLeast(hits, tries int) float64 {
	const z = 1.28
	n, p := float64(tries), float64(hits)/float64(tries)
	return (p + z*z/(2*n) - z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))) / (1 + z*z/n)
}

// TriesFor returns the fewest tries, each with this chance of a hit, that all miss with at most the chance miss.
func TriesFor(chance, miss float64) int {
	const rounding = 1e-9
	return max(1, int(math.Ceil(math.Log(miss)/math.Log1p(-chance)-rounding)))
}
