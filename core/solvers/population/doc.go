// Package population solves block models with any finite set of labels by population dynamics, the Monte Carlo
// form of the cavity equations (Mézard and Parisi, "The Bethe lattice spin glass revisited", cond-mat/0009418).
//
// # The update
//
// Write c for the mean degree, p for the prior, and M for the rates over c. A node whose cavity belief is b sends
// the message m = Mb. A node with label a has neighbours with label a' in proportion to M(a,a')·p(a'), and its belief
// in label ε is in proportion to p(ε)·exp(−c·E m(ε))·Π m(ε). This is belief propagation as in Decelle, Krzakala,
// Moore and Zdeborová, arXiv:1109.3041. Each true label has a group of members, all of one size, so that rare labels
// are sampled well. The Nishimori identity serves as a control variate (listen.go).
//
// # The curve of fixed points
//
// Iteration at a fixed control parameter u is slowest at a threshold, and a finite population leaves a metastable
// branch early. So before each sweep u is chosen to hold the strength w of the messages fixed (family.go). That
// iteration is quick on every branch, the unstable ones too, and each w gives one point of the curve of fixed points
// (curve.go). Spinodals are the turning points of u(w), and the first-order transition follows from Maxwell's
// construction (fit.go, folds.go). Solve needs the curve only near thresholds and between them (solve.go).
package population
