package sweepfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// Format returns s as a sweep file that gives s again, with its defaults spelled
// out and with the versions of its kernel and of the program.
func Format(s *grid.Sweep, programVersion string) []byte {
	out := fmt.Appendf(nil, "kernel: %s\nparameters:\n", s.Kernel.Name)
	for i := range s.Axes {
		a := &s.Axes[i]
		text := a.String()
		if len(a.Values) > 0 {
			items := make([]string, len(a.Values))
			for j, v := range a.Values {
				items[j] = yamlValue(v, 0)
			}
			text = "[" + strings.Join(items, ", ") + "]"
		}
		out = fmt.Appendf(out, "  %s: %s\n", a.Name, text)
	}
	written := s.Spec
	for i, v := range s.Fixed {
		if !v.Set {
			continue
		}
		p, prefix := &s.Kernel.Params[i], ""
		if !slices.ContainsFunc(written.Fixed, func(f grid.Setting) bool { return f.Name == p.Name }) {
			// A default may be one that cannot be given, for want of a parameter that it needs.
			spec := written
			spec.Fixed = append(slices.Clip(spec.Fixed), grid.Setting{Name: p.Name, Value: v})
			if same, err := grid.New(s.Kernel, spec); err == nil && same.ID() == s.ID() {
				written = spec
			} else {
				prefix = "# "
			}
		}
		out = fmt.Appendf(out, "  %s%s: %s\n", prefix, p.Name, yamlValue(v, p.Width))
	}
	if len(s.Spec.With) > 0 {
		out = fmt.Appendf(out, "with: [%s]\n", strings.Join(s.Spec.With, ", "))
	}
	return fmt.Appendf(out, "versions:\n  kernel: %q\n  phasescan: %q\n", s.Kernel.Version, programVersion)
}

var plainWord = regexp.MustCompile(`^\w+$`)

func yamlValue(v kernel.Value, width int) string {
	if v.Word != "" && !plainWord.MatchString(v.Word) {
		return strconv.Quote(v.Word)
	}
	return grid.FormatValue(v, width)
}
