package sbm

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
)

// axis is the name and the label of a parameter.
type axis struct{ param, symbol string }

// control is a parameter along which the information grows, so that the fixed points at all
// of its values lie on one curve. A row of a sweep along it shares that curve and its thresholds.
type control struct {
	axis
	// given and when must both hold for the lines to be stated in this parameter.
	given, when kernel.Condition
	// path returns the models that differ from m in this parameter alone, if the inputs allow that.
	path func(in *inputs, m *model) (path, bool)
}

// path is a line of models through a point. Nothing in it but u may depend on where the point lies along it, even by rounding.
type path struct {
	// along is the control parameter, and slot its position among the kernel's controls.
	along axis
	slot  int
	// unit is the model at u = 1. Either t or delta is in proportion to u.
	unit model
	by   population.Control
	u    float64
	// scalesRates says that the control multiplies c and delta, and not t. That changes only the constant in the free energy.
	scalesRates bool
	// value converts u to the control parameter.
	value func(u float64) float64
}

func identity(u float64) float64 { return u }

var timeAxis, contrastAxis = axis{"t", "observations t"}, axis{"contrast", "contrast"}

var (
	timeControl = control{
		// At a given snr, t also changes Δ.
		axis: timeAxis, given: kernel.Condition{{Param: "snr", Absent: true}},
		path: func(in *inputs, m *model) (path, bool) { return m.timePath(), !in.snr.Set && in.poisson() },
	}
	contrastControl = control{
		axis: contrastAxis,
		path: func(_ *inputs, m *model) (path, bool) {
			sign := math.Copysign(1, m.delta)
			p := path{unit: *m, by: population.BySignal, u: math.Abs(m.delta), value: func(u float64) float64 { return sign * u }}
			p.unit.delta = sign
			return p, true
		},
	}
)

// where returns the control for the points at which a condition holds.
func (c control) where(when kernel.Condition) control {
	c.when = when
	return c
}

func (m *model) timePath() path {
	p := path{along: timeAxis, unit: *m, by: population.ByDegree, u: m.t, value: identity}
	p.unit.t = 1
	return p
}

// defaultPath is for a point whose lines no control states. It scales the degree if that is free to change, and otherwise the contrast.
func (m *model) defaultPath() path {
	if len(m.degrees) == 0 {
		return m.timePath()
	}
	return path{along: contrastAxis, unit: *m, by: population.BySignal, u: 1, value: identity}
}

// at returns the model at u, apart from its Kesten–Stigum ratio.
func (p *path) at(u float64) *model {
	m := p.unit
	if p.by == population.ByDegree {
		m.t *= u
	} else {
		m.delta *= u
	}
	return &m
}

func (p *path) family() *population.Family {
	return &population.Family{Model: p.unit.rateMatrix(), Control: p.by}
}

func (p path) kestenStigum() float64 { return p.family().KestenStigum(p.u) }

// convert turns an estimate of u into one of the control parameter.
func (p *path) convert(u estimate) estimate {
	if math.IsNaN(u.Value) {
		return missing
	}
	value := p.value(u.Value)
	return estimate{Value: value, Error: math.Abs(value - p.value(u.Value-u.Error))}
}

// thresholds returns t in the control parameter.
func (p *path) thresholds(t population.Thresholds) *population.Thresholds {
	for _, line := range thresholdLines {
		*line.field(&t) = p.convert(*line.field(&t))
	}
	return &t
}

// wantedPaths returns the paths through the point in the controls whose thresholds the call will read.
func (s *solver) wantedPaths(in *inputs, call *kernel.Call) (paths []path) {
	for i, c := range s.controls {
		if !slices.ContainsFunc(s.lineNames[i], call.Wants) {
			continue
		}
		if p, ok := c.path(in, &s.model); ok {
			p.along, p.slot = c.axis, i
			paths = append(paths, p)
		}
	}
	return paths
}
